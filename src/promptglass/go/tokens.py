"""The parser's place among the tokens, and its way to fail there."""

from __future__ import annotations

from itertools import islice
from typing import NoReturn

from promptglass.errors import LimitError
from promptglass.go.errors import TemplateError
from promptglass.go.lexer import Token, tokenize
from promptglass.go.nodes import Node
from promptglass.remarks import Remark

MOST_TOKENS = 400_000


class TokenStream:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = list(islice(tokenize(source), MOST_TOKENS + 1))
        if len(self.tokens) > MOST_TOKENS:
            raise LimitError(Remark("go.too-many-tokens", tokens=f"{MOST_TOKENS:,}"))
        self.index = 0
        self.furthest = 0
        """Go's errors give the line of the furthest token that it has looked at."""
        self.opening: Token | None = None
        """The `{{` of the action being read, where Go knows it."""

    def peek(self) -> Token:
        if self.index > self.furthest:
            self.furthest = self.index
        return self.tokens[self.index]

    def take(self) -> Token:
        token = self.peek()
        self.index += 1
        return token

    def peek_past_space(self) -> Token:
        token = self.peek()
        if token.kind == "space":
            self.index += 1
            return self.peek()
        return token

    def take_past_space(self) -> Token:
        token = self.peek_past_space()
        self.index += 1
        return token

    def expect(self, kind: str, context: str) -> Token:
        token = self.take_past_space()
        if token.kind != kind:
            self.unexpected(token, context)
        return token

    def line(self, token: Token) -> int:
        return self.source.count("\n", 0, token.start) + 1

    def fail(self, reason: str, place: Token | Node) -> NoReturn:
        raise TemplateError(f"template: :{self.line(self.tokens[self.furthest])}: ", reason, place.start, place.end)

    def unexpected(self, token: Token, context: str) -> NoReturn:
        if token.kind != "error":
            self.fail(f"unexpected {token} in {context}", token)
        reason = token.text
        if self.opening and self.line(self.opening) != self.line(token):
            reason += f"{'' if reason.endswith(' action') else ' in action'} started at :{self.line(self.opening)}"
        self.fail(reason, self.opening if self.opening and token.start == token.end else token)
