"""The filters and methods of strings. They count bytes, and know only ASCII's letters and white space."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from promptglass.jinja.engine.printing import as_string, to_json
from promptglass.jinja.engine.state import (
    STATE,
    Failure,
    NotImplementedThere,
    PartsNeeded,
    Unknown,
    pay_for_list,
    pay_for_text,
    spend,
)
from promptglass.jinja.engine.text import SPACE, Text, concatenate, derived, fuse, parts_of
from promptglass.jinja.engine.values import UNDEFINED, Undefined, as_integer, exact, expect, is_integer


def _recase(change: Callable[[bytes], bytes], text: str) -> str:
    changed = change(text.encode("latin-1")).decode("latin-1")
    return Text.of(changed, text.pieces) if isinstance(text, Text) else changed


def _recase_parts(change: Callable[[bytes], bytes], text: str) -> str:
    """Each of the strings that were joined to make the text gets a capital of its own."""
    if not STATE.get().traced:
        raise PartsNeeded
    return concatenate([_recase(change, part) for part in parts_of(text)])


def _title(data: bytes) -> bytes:
    spend(len(data))
    return re.sub(rb"\S+", lambda word: word[0].capitalize(), data)


def _strippable(chars: Any) -> str:
    if type(chars) is Undefined:
        return SPACE
    spend(len(as_string(chars)) >> 2)
    return "".join(set(as_string(chars)))


def _split(text: str, separator: Any = " ", limit: Any = -1, /, *, backwards: bool = False) -> list[str]:
    """With no separator it splits at each space, not at runs of white space."""
    separator = as_string(separator)
    if not separator:
        raise Failure("empty separator")
    pay_for_list(text.count(separator))
    parts = (str.rsplit if backwards else str.split)(text, separator, as_integer(limit))
    if not isinstance(text, Text):
        return parts
    remainder = 0 if backwards else len(parts) - 1
    return [
        fuse(part, like=text if index == remainder else None)
        for index, part in enumerate(text.divide(parts, len(separator)))
    ]


def _replace(text: str, old: Any, new: Any, count: Any = -1, /) -> str:
    expect("replace", "String", old, new)
    if as_integer(count) > 0:
        raise NotImplementedThere("String replace with count argument not implemented")
    found = text.count(old)
    pay_for_text(len(text) + found * len(new))
    if not found:
        return fuse(text, like=text)
    if not old or not isinstance(text, Text):
        return derived(text.replace(old, new), text)
    pay_for_list(found)
    parts = text.divide(str.split(text, old), len(old))
    replaced = concatenate([piece for part in parts for piece in (new, part)][1:])
    return fuse(replaced, like=text)


def _format(text: str, /, *values: Any) -> str:
    """Only `{}` is a placeholder: `'%s'|format(x)` gives `%s`."""
    first, *rest = _split(text, "{")
    out = [first]
    for index, part in enumerate(rest):
        if not part.startswith("}"):
            raise NotImplementedThere("format() only supports simple '{}' placeholders")
        if index >= len(values):
            raise Failure(f"Function 'format' expected at least {index + 2} arguments, got {len(values) + 1}")
        out += (as_string(values[index]), part[1:])
    return concatenate(out)


def _indent(text: str, /, width: Any = UNDEFINED, first: Any = False, blank: Any = False) -> str:
    first, blank = bool(first), bool(blank)
    margin = width if isinstance(width, str) else "    "
    if is_integer(width):
        if width < 0:
            raise Unknown(f"indent({width})")
        pay_for_text(width)
        margin = " " * width
    *lines, last = _split(text, "\n")
    spend(8 * len(lines))
    out: list[str] = []
    started = False
    for line in [*lines, last] if last else lines:
        # Blank lines at the start are lost.
        out += ("\n", margin if line or blank else "", line) if started else (margin if first else "", line)
        started = started or bool(line) or bool(first and margin)
    if lines and not last:
        out += ("\n", margin if blank else "")
    return fuse(concatenate(out), like=text)


def _to_int(text: str, /, default: Any = UNDEFINED) -> int:
    digits = re.match(r"\s*([+-]?)0*(\d{1,11})", text, re.ASCII)
    if digits and -(2**31) <= (number := int(digits[1] + digits[2])) < 2**31:
        return number
    return 0 if type(default) is Undefined else as_integer(default)


def _to_float(text: str, /, default: float = 0.0) -> float:
    if re.match(r"\s*[+-]?(0x|inf|nan|[\d.]+e[+-]?\d{3})", text, re.ASCII | re.IGNORECASE):
        raise Unknown("float")
    digits = re.match(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text, re.ASCII)
    return float(exact(float(digits[0]) if digits else default))


def _has_affix(name: str, text: str, affix: Any, /, *_: Any) -> bool:
    expect(name, "String", affix)
    return text.startswith(affix) if name == "startswith" else text.endswith(affix)


def _join(*_: Any, **__: Any) -> str:
    raise NotImplementedThere("String join builtin not implemented")


STRING_METHODS: dict[str, Callable[..., Any]] = {
    "capitalize": partial(_recase_parts, bytes.capitalize),
    "endswith": partial(_has_affix, "endswith"),
    "float": _to_float,
    "format": _format,
    "indent": _indent,
    "int": _to_int,
    "join": _join,
    "length": len,
    "lower": partial(_recase, bytes.lower),
    "lstrip": lambda text, /, chars=UNDEFINED: text.lstrip(_strippable(chars)),
    "replace": _replace,
    "rsplit": lambda text, /, *args: _split(text, *args, backwards=True),
    "rstrip": lambda text, /, chars=UNDEFINED: text.rstrip(_strippable(chars)),
    "safe": lambda text, /: text,
    "split": lambda text, /, *args: _split(text, *args),
    "startswith": partial(_has_affix, "startswith"),
    # A copy, since what is done to it does not count as done to the original.
    "string": lambda text, /: text[:],
    "strip": lambda text, /, chars=UNDEFINED: text.strip(_strippable(chars)),
    "title": partial(_recase_parts, _title),
    "tojson": to_json,
    "upper": partial(_recase, bytes.upper),
}
