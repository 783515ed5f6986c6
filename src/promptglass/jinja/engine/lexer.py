"""Tokens for jinja2's parser, cut as llama.cpp cuts them: its white space rules and escapes are its own."""

from __future__ import annotations

import re

from jinja2.lexer import Token, operators

from promptglass.jinja.engine.state import too_deep
from promptglass.jinja.engine.text import SPACE, encode

_TAG = re.compile(r"\{[{%#]")
_TOKEN = re.compile(
    r"""\s*(?:(?P<name>[A-Za-z_]\w*)
    |(?P<string>'[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+")
    |(?P<block_end>-?%\})|(?P<variable_end>-?\}\})
    |(?P<float>\d+\.\d+)|(?P<integer>\d+)
    |(?P<operator>[<>=!]=|\*\*|//|\{(?![{%\#])|[-+~*/%<>=()\[\]},.:|]))""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\\": "\\", "'": "'", '"': '"'}
# `~` has the precedence of `+`.
_OPERATORS = operators | {"~": operators["+"]}
_LINKS = frozenset(("+", "-", "~", "*", "/", "//", "%", "|", ".", "[", "(", "and", "or", "is", "if"))

CHAIN_LENGTH = 500
"""Operators in one tag. Each deepens the tree, which Python frees recursively: see `State`."""


class Unreadable(Exception):
    """llama.cpp cannot load this template, or reads it in a way that we do not."""

    def __init__(self, start: int, end: int, problem: str | None = None) -> None:
        self.start = start
        self.end = end
        self.problem = problem
        """jinja2's words. Without them, the text in question says enough."""


class Tokens:
    """Each token's `lineno` is its index here, so that a node leads back to its exact place."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.items: list[Token] = []
        self.spans: list[tuple[int, int]] = []
        at = 0
        while tag := _TAG.search(text, at):
            self._add_text(at, tag.start())
            at = self._skip_comment(tag.start()) if tag[0] == "{#" else self._add_tag(tag.start())
        self._add_text(at, len(text))

    def _add(self, kind: str, value: object, start: int, end: int) -> None:
        self.items.append(Token(len(self.items), kind, value))  # type: ignore[arg-type]
        self.spans.append((start, end))

    def _add_text(self, start: int, end: int) -> None:
        text = self.text
        before, after = text[max(start - 3, 0) : start], text[end : end + 3]
        if after[:2] in ("{%", "{#"):
            end = self._without_indentation(start, end)
        if after[2:] == "-":
            end = start + len(text[start:end].rstrip(" \t\n"))
        if before[:1] == "-":
            start = end - len(text[start:end].lstrip(" \t\n"))
        elif before[1:] in ("%}", "#}") and text.startswith("\n", start, end):
            start += 1
        if start < end:
            self._add("data", encode(text[start:end]), start, end)

    def _without_indentation(self, start: int, end: int) -> int:
        kept = self.text[start:end].rstrip(SPACE.replace("\n", ""))
        # A template's first byte counts as indentation, whatever it is.
        if start == 0 and len(kept) <= 1 and kept.isascii():
            return 0
        return start + len(kept) if kept.endswith("\n") else end

    def _skip_comment(self, start: int) -> int:
        end = self.text.find("#}", start + 2)
        if end < 0:
            raise Unreadable(start, start + 2)
        return end + 2

    def _add_tag(self, start: int) -> int:
        text = self.text
        at = start + (3 if text.startswith("-", start + 2) else 2)
        if text.startswith("--", start + 2):
            raise Unreadable(start, at + 1)
        self._add("variable_begin" if text[start + 1] == "{" else "block_begin", text[start:at], start, at)
        braces = links = 0
        while match := _TOKEN.match(text, at):
            kind = match.lastgroup or ""
            word, (start, at) = match[kind], match.span(kind)
            if word == "}}" and braces > 0:
                kind, word, at = "operator", "}", at - 1
            if kind == "operator":
                kind = _OPERATORS[word]
                braces += (word == "{") - (word == "}")
            links += word in _LINKS
            if links > CHAIN_LENGTH:
                raise too_deep()
            self._add(kind, self._value(kind, word, start), start, at)
            if kind in ("block_end", "variable_end"):
                return at
        at = min(len(text) - len(text[at:].lstrip(SPACE)), len(text) - 1)
        raise Unreadable(at, at + 1)

    @staticmethod
    def _value(kind: str, word: str, start: int) -> object:
        def unescape(match: re.Match[str]) -> str:
            if match[1] not in _ESCAPES and len(match[1]) == 1:
                raise Unreadable(start + 1 + match.start(), start + 1 + match.end())
            return _ESCAPES.get(match[1]) or chr(int(match[1][1:], 16))

        if kind == "string":
            return encode(re.sub(r"(?s)\\(x[0-9a-fA-F]{2}|.)", unescape, word[1:-1]) if "\\" in word else word[1:-1])
        if kind not in ("integer", "float"):
            return word
        if len(word) > 100 or float(word) >= 2**63:
            raise Unreadable(start, start + len(word))
        return int(word) if kind == "integer" else float(word)
