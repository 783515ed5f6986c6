"""Splits a template into tokens."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator

from promptglass.go.strings import byte_length, is_print, quote
from promptglass.texts import end_of

KEYWORDS = frozenset(["block", "break", "continue", "define", "else", "end", "if", "nil", "range", "template", "with"])
BLANKS = " \t\r\n"

_WORD = re.compile(r"\w*")
_BLANKS = re.compile(r"[ \t\r\n]*")
_QUOTED = {
    '"': ("string", r'"(?:[^"\\\n]|\\.)*+"', "unterminated quoted string"),
    "`": ("string", r"`[^`]*`", "unterminated raw quoted string"),
    "'": ("char", r"'(?:[^'\\\n]|\\.)*+'", "unterminated character constant"),
}
_NUMBER = (
    r"[-+]?(?:0[xX][0-9a-fA-F_]*(?:\.[0-9a-fA-F_]*)?(?:[pP][-+]?[0-9_]*)?|0[oO][0-7_]*(?:\.[0-7_]*)?"
    r"|0[bB][01_]*(?:\.[01_]*)?|[0-9_]*(?:\.[0-9_]*)?(?:[eE][-+]?[0-9_]*)?)i?"
)


class Token:
    """The kind of a keyword or of punctuation is its own text. The text of an `error` is its message."""

    __slots__ = ("end", "kind", "start", "text")

    def __init__(self, kind: str, text: str, start: int, end: int | None = None) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = start + len(text) if end is None else end

    def __str__(self) -> str:
        if self.kind in KEYWORDS or self.kind == ".":
            return f"<{self.text}>"
        return quote(self.text[:10]) + ("..." if byte_length(self.text) > 10 else "")


def tokenize(source: str) -> Iterator[Token]:
    """The tokens, without comments, up to an `EOF` or an `error`."""
    offset = 0
    while (opening := source.find("{{", offset)) >= 0:
        inside, text = opening + 2, source[offset:opening]
        if source[inside : inside + 2] in ("- ", "-\t", "-\r", "-\n"):
            inside, text = inside + 2, text.rstrip(BLANKS)
        if text:
            yield Token("text", text, offset)
        if source.startswith("/*", inside):
            close = source.find("*/", inside + 2)
            if close < 0 or not _closing_length(source, close + 2):
                reason = "unclosed comment" if close < 0 else "comment ends before closing delimiter"
                yield Token("error", reason, inside, max(inside, close) + 2)
                return
            offset = _after_closing(source, close + 2)
        else:
            yield Token("{{", "{{", opening)
            offset = yield from _action(source, inside)
            if offset < 0:
                return
    if offset < len(source):
        yield Token("text", source[offset:], offset)
    yield Token("EOF", "", len(source))


def _closing_length(source: str, offset: int) -> int:
    if source.startswith("}}", offset):
        return 2
    return 4 if source.startswith("-}}", offset + 1) and source[offset] in BLANKS else 0


def _after_closing(source: str, offset: int) -> int:
    length = _closing_length(source, offset)
    return end_of(_BLANKS, source, offset + length) if length == 4 else offset + length


def _action(source: str, offset: int) -> Generator[Token, None, int]:
    """Yield the rest of an action; return where the text goes on, or -1 after an error."""
    parentheses = 0
    while not (length := _closing_length(source, offset)):
        token = _token(source, offset)
        parentheses += (token.kind == "(") - (token.kind == ")")
        if parentheses < 0:
            token = Token("error", "unexpected right paren", offset, token.end)
        yield token
        if token.kind == "error":
            return -1
        offset = token.end
    if parentheses:
        yield Token("error", "unclosed left paren", offset, offset + length)
        return -1
    yield Token("}}", "}}", offset + length - 2)
    return _after_closing(source, offset)


def _token(source: str, start: int) -> Token:
    char, following = source[start : start + 1], source[start + 1 : start + 2]
    if not char:
        return Token("error", "unclosed action", start, start)
    if char in BLANKS:
        end = end_of(_BLANKS, source, start)
        return Token("space", source[start : end - source.startswith("-}}", end)], start)
    if char == "$" or (char == "." and following and not "0" <= following <= "9"):
        return _word(source, start, start + 1)
    if char in "+-.0123456789":
        return _number(source, start)
    if _is_word_character(char):
        return _word(source, start, start)
    if char in _QUOTED:
        kind, pattern, complaint = _QUOTED[char]
        end = end_of(re.compile(pattern), source, start)
        return Token(kind, source[start:end], start) if end > start else Token("error", complaint, start, start + 1)
    if char == ":":
        return Token(":=", ":=", start) if following == "=" else Token("error", "expected :=", start, start + 1)
    if " " < char < "\x7f":
        return Token(char, char, start)
    return Token("error", f"unrecognized character in action: {_describe(char)}", start, start + 1)


def _is_word_character(char: str) -> bool:
    return char.isalpha() or char.isdecimal() or char == "_"


def _describe(char: str) -> str:
    return f"U+{ord(char):04X}" + (f" '{char}'" if is_print(char) else "")


def _word(source: str, start: int, letters: int) -> Token:
    end = end_of(_WORD, source, letters)
    if not source[letters:end].isascii():
        # To Python, but not to Go, such characters as ² and ½ belong in words.
        end = next((index for index in range(letters, end) if not _is_word_character(source[index])), end)
    if source[end : end + 1] not in BLANKS + ".,|:()" and not source.startswith("}}", end):
        return Token("error", f"bad character {_describe(source[end])}", start, end + 1)
    text = source[start:end]
    if text in KEYWORDS or text == ".":
        return Token(text, text, start)
    if text in ("true", "false"):
        return Token("bool", text, start)
    return Token({".": "field", "$": "variable"}.get(text[0], "identifier"), text, start)


def _number(source: str, start: int) -> Token:
    pattern, kind = re.compile(_NUMBER), "number"
    end = end_of(pattern, source, start)
    if source.startswith(("+", "-"), end):
        kind, end = "complex", end_of(pattern, source, end)
    runs_on = _is_word_character(source[end : end + 1])
    if runs_on or (kind == "complex" and source[end - 1] != "i"):
        return Token("error", f"bad number syntax: {quote(source[start : end + runs_on])}", start, end + runs_on)
    return Token(kind, source[start:end], start)
