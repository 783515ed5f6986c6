"""The values of Go's string, character and number literals. A bad one raises ValueError with Go's message."""

from __future__ import annotations

import math
import re

from promptglass.go.strings import ESCAPES, quote, rejoin

_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{3}|.)"
_HEX_DIGITS = "[0-9a-f]+(?:_[0-9a-f]+)*"
_HEX_FLOAT = rf"[-+]?0x(?:_?{_HEX_DIGITS}(?:\.(?:{_HEX_DIGITS})?)?|\.{_HEX_DIGITS})p[-+]?[0-9]+(?:_[0-9]+)*"


def value_of(kind: str, literal: str) -> str | complex | None:
    """The value of a token of this kind."""
    if kind == "string":
        return _string(literal)
    if kind == "char":
        return _char(literal)
    if kind == "number":
        return _number(literal)
    if kind == "complex":
        return complex(literal.replace("i", "j"))
    return None if kind == "nil" else literal == "true"


def _string(literal: str) -> str:
    inside = literal[1:-1]
    if literal[0] == "`":
        return inside.replace("\r", "")
    return rejoin(re.sub(_ESCAPE, _escaped_text, inside)) if "\\" in inside else inside


def _escaped_text(match: re.Match[str]) -> str:
    code = _escaped_code(match[0], '"')
    is_byte = match[0][1] not in "uU"
    return chr(0xDC00 + code if is_byte and code >= 0x80 else code)


def _escaped_code(escape: str, mark: str) -> int:
    letter = escape[1]
    if letter == mark or letter in ESCAPES:
        return ord(ESCAPES.get(letter, mark))
    if len(escape) > 2:
        code = int(escape[2:], 16) if letter in "xuU" else int(escape[1:], 8)
        if code <= (0x10FFFF if letter in "uU" else 0xFF) and not 0xD800 <= code <= 0xDFFF:
            return code
    raise ValueError("invalid syntax")


def _char(literal: str) -> int:
    first = re.match(_ESCAPE + "|[^']", literal[1:])
    if not first:
        raise ValueError("invalid syntax")
    code = _escaped_code(first[0], "'") if len(first[0]) > 1 else ord(first[0])
    if first.end() != len(literal) - 2:
        raise ValueError(f"malformed character constant: {literal}")
    return code


def _number(literal: str) -> int | float | complex:
    """An int may be too large for Go's int, which is an error only once it is used."""
    if literal.endswith("i") and (imaginary := _float(literal[:-1])) is not None:
        return complex(0, imaginary)
    looks_like_float = any(mark in literal for mark in ".eEpP")
    integer = _integer(literal)
    if integer is not None:
        # With a sign before it, Go takes the hexadecimal digit e for an exponent.
        return float(integer) if looks_like_float and literal[0] in "+-" else integer
    number = _float(literal)
    if number is None:
        raise ValueError(f"illegal number syntax: {quote(literal)}")
    if not looks_like_float:
        raise ValueError(f"integer overflow: {quote(literal)}")
    return number


def _integer(literal: str) -> int | None:
    unsigned = literal.lstrip("+-")
    try:
        number = int(literal, 8 if unsigned[:1] == "0" and not unsigned[1:2].isalpha() else 0)
    except ValueError:
        return None
    return number if -(2**63) <= number < (2**64 if unsigned == literal else 2**63) else None


def _float(literal: str) -> float | None:
    is_hex = "x" in literal.lower() and re.fullmatch(_HEX_FLOAT, literal.lower())
    try:
        number = float.fromhex(literal.replace("_", "")) if is_hex else float(literal)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None
