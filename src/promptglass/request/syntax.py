"""Find the first fault in broken JSON, and word it as Go's decoder does."""

from __future__ import annotations

import re

from promptglass.errors import OllamaError, Position
from promptglass.go.strings import quote_char
from promptglass.remarks import Remark
from promptglass.texts import end_of

BLANK = re.compile(r"[ \t\r\n]*")
_STRING_BODY = re.compile(r'(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
_CUT_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{0,3})?")
_NUMBER = re.compile(r"-?(?:(0|[1-9][0-9]*)(?:(\.[0-9]*))?((?<!\.)[eE][+-]?[0-9]*)?)?")
_WORDS = {"t": "true", "f": "false", "n": "null"}
_CLOSERS = {"{": "}", "[": "]"}


class _Checker:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.open: list[int] = []

    def peek(self) -> str:
        self.at = end_of(BLANK, self.text, self.at)
        return self.text[self.at : self.at + 1]

    def check(self) -> None:
        while True:
            first = self.peek()
            if first in _CLOSERS:
                self.open.append(self.at)
                self.at += 1
                if self.peek() != _CLOSERS[first]:
                    if first == "{":
                        self.key()
                    continue
            else:
                self.scalar(first)
            if not self.advance():
                return

    def advance(self) -> bool:
        """Pass what follows a value, up to the next one; False at the end of the document."""
        while self.open:
            opener, following = self.text[self.open[-1]], self.peek()
            if following not in (",", _CLOSERS[opener]):
                place = "after object key:value pair" if opener == "{" else "after array element"
                raise self.fault(place, Remark("request.comma-missing", closer=_CLOSERS[opener]))
            self.at += 1
            if following == ",":
                if opener == "{":
                    self.key()
                return True
            self.open.pop()
        return False

    def key(self) -> None:
        if self.peek() != '"':
            raise self.fault("looking for beginning of object key string", Remark("request.key-unquoted"))
        self.string()
        if self.peek() != ":":
            raise self.fault("after object key", Remark("request.colon-missing"))
        self.at += 1

    def scalar(self, first: str) -> None:
        if first == '"':
            self.string()
        elif word := _WORDS.get(first):
            for letter in word:
                if not self.text.startswith(letter, self.at):
                    raise self.fault(f"in literal {word} (expecting '{letter}')", Remark("request.value-expected"))
                self.at += 1
        else:
            self.number()

    def string(self) -> None:
        self.at = end_of(_STRING_BODY, self.text, self.at + 1)
        if escape := _CUT_ESCAPE.match(self.text, self.at):
            self.at = escape.end()
            place = "in \\u hexadecimal character escape" if escape[1] else "in string escape code"
            raise self.fault(place, Remark("request.bad-escape"))
        if not self.text.startswith('"', self.at):
            raise self.fault("in string literal", Remark("request.raw-control"))
        self.at += 1

    def number(self) -> None:
        match = _NUMBER.match(self.text, self.at)
        if not match or not match[0]:
            raise self.fault("looking for beginning of value", Remark("request.value-expected"))
        self.at = match.end()
        if not match[0][-1].isdigit():
            part = "in exponent of " if match[3] else "after decimal point in " if match[2] else "in "
            raise self.fault(f"{part}numeric literal", Remark("request.value-expected"))

    def fault(self, place: str, hint: Remark) -> OllamaError:
        text, at = self.text, self.at
        if at >= len(text):
            start = self.open[-1] if self.open else 0
            opener = Position("request", text, start, start + 1)
            end = len(text.rstrip())
            hint = Remark("request.cut-off", opener=text[start], line=opener.line)
            return OllamaError(400, "unexpected EOF", Position("request", text, end, end), hint)
        # Go looks at one byte, and shows it as the character with that number.
        message = f"invalid character {quote_char(chr(text[at].encode()[0]))} {place}"
        if not place.startswith("in "):
            hint = self.habit() or hint
        return OllamaError(400, message, Position("request", text, at, at + 1), hint)

    def habit(self) -> Remark | None:
        """Name the fault where it is a habit from another language or a word processor."""
        found = self.text[self.at]
        if found in "]}" and self.text[: self.at].rstrip().endswith(","):
            return Remark("request.trailing-comma")
        if found in "'‘’“”":
            return Remark("request.wrong-quotes")
        if found in "/#":
            return Remark("request.comment")
        if found.isspace() or not found.isprintable():
            return Remark("request.invisible", code=f"U+{ord(found):04X}")
        return None


def check_syntax(text: str) -> None:
    """Raise Ollama's error for the first fault in the JSON value that `text` starts with, if it has one."""
    if text.strip(" \t\r\n"):
        _Checker(text).check()
