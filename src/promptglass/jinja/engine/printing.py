"""The three ways in which a value becomes text: printed by `{{ }}`, converted to a string, and `tojson`."""

from __future__ import annotations

import json
import math
import re
from json.encoder import encode_basestring
from typing import Any

from promptglass.jinja.engine.state import SHORT_TEXT, STATE, Failure, Unknown, pay_for_text, spend, too_deep
from promptglass.jinja.engine.text import Text, concatenate, decode, derived, fuse, marked
from promptglass.jinja.engine.values import (
    UNDEFINED,
    VALUE_DEPTH,
    Callee,
    Marked,
    Tuple,
    Undefined,
    as_integer,
    is_integer,
    type_name,
)


def write(value: Any, out: list[str], depth: int = 0) -> None:
    """A list prints its items with nothing between them. None, objects and functions print nothing."""
    if isinstance(value, str):
        out.append(value)
    elif isinstance(value, (int, float)):
        out.append(as_string(value))
    elif isinstance(value, list):
        _enter(value, depth)
        STATE.get().printed[id(value)] = value
        for item in value:
            write(item, out, depth + 1)


def as_string(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (Undefined, Callee)):
        raise Failure(f"{type_name(value)} is not a string value")
    out: list[str] = []
    _represent(value, out, 0)
    return fuse(concatenate(out))


def with_mark_of(value: Any, text: str) -> str:
    return marked(text, value.mark) if isinstance(value, Marked) else text


def note_all(value: Any, depth: int = 0) -> None:
    """In a watched run, count a value and all that it holds as used."""
    uses = STATE.get().uses
    if uses is None:
        return
    uses[id(value), "used"] = value
    if isinstance(value, (list, dict)):
        _enter(value, depth)
        for item in value.values() if isinstance(value, dict) else value:
            note_all(item, depth + 1)


def _enter(container: Any, depth: int) -> None:
    if depth > VALUE_DEPTH:
        raise too_deep()
    spend(16 + 8 * len(container))


def _gather(value: Any, out: list[str], start: int) -> None:
    """Make one piece of a container that the request holds as it is."""
    if value.mark.fields:
        out[start:] = [marked(concatenate(out[start:]), value.mark)]


def _quote(text: str) -> str:
    if len(text) > SHORT_TEXT:
        pay_for_text(len(text))
    if isinstance(text, Text):
        spend(8 * len(text.pieces))
        pieces = [(len(encode_basestring(piece)) - 2, mark) for piece, mark in text.runs()]
        return concatenate(('"', Text.of(encode_basestring(text)[1:-1], pieces), '"'))
    return encode_basestring(text)


def _represent(value: Any, out: list[str], depth: int) -> None:
    """Like Python's repr, but a string is escaped only when it holds a single quote."""
    if isinstance(value, str):
        pay_for_text(len(value))
        out += (_quote(value),) if "'" in value else ("'", value, "'")
    elif isinstance(value, (list, dict)):
        _enter(value, depth)
        start = len(out)
        opener, closer = "{}" if isinstance(value, dict) else "()" if type(value) is Tuple else "[]"
        out.append(opener)
        for index, item in enumerate(value):
            out.append(", " if index else "")
            _represent(item, out, depth + 1)
            if isinstance(value, dict):
                out.append(": ")
                _represent(value[item], out, depth + 1)
        out.append(",)" if closer == ")" and len(value) == 1 else closer)
        if isinstance(value, Marked):
            _gather(value, out, start)
    elif isinstance(value, float):
        digits = f"{value:f}".rstrip("0")
        out.append(with_mark_of(value, f"{digits}0" if digits.endswith(".") else digits))
    elif isinstance(value, Callee):
        raise Unknown("[function]|string")
    else:
        out.append(type_name(value) if type(value) is Undefined else with_mark_of(value, str(value)))


class _JsonWriter:
    def __init__(self, indent: int, comma: str, colon: str, sort_keys: bool) -> None:
        self.indent = indent
        self.comma = comma
        self.colon = colon
        self.sort_keys = sort_keys
        self.out: list[str] = []

    def add(self, value: Any, depth: int) -> None:
        if isinstance(value, str):
            self.out.append(_quote(value))
        elif isinstance(value, (list, dict)):
            start = len(self.out)
            self._add_container(value, depth)
            if isinstance(value, Marked):
                _gather(value, self.out, start)
        elif isinstance(value, (int, float)):
            self.out.append(with_mark_of(value, _json_number(value)))
        else:
            self.out.append("null")

    def _add_container(self, value: Any, depth: int) -> None:
        _enter(value, depth)
        out = self.out
        opener, closer = "{}" if isinstance(value, dict) else "[]"
        before = ""
        if value and self.indent >= 0:
            pay_for_text(2 * self.indent * (depth + 1))
            before = "\n" + " " * (self.indent * (depth + 1))
            closer = "\n" + " " * (self.indent * depth) + closer
        out.append(opener)
        comma = ""
        if isinstance(value, dict):
            pairs = [(key if type(key) is str else _json_key(key), item) for key, item in value.items()]
            for key, item in sorted(pairs, key=lambda pair: pair[0]) if self.sort_keys else pairs:
                out += (comma, before, _quote(key), self.colon)
                self.add(item, depth + 1)
                comma = self.comma
        else:
            for item in value:
                out += (comma, before)
                self.add(item, depth + 1)
                comma = self.comma
        out.append(closer)


def _json_number(number: float) -> str:
    if isinstance(number, bool):
        return "true" if number else "false"
    return repr(number) if math.isfinite(number) else json.dumps(number)


def _json_key(key: Any) -> str:
    return _json_number(key) if isinstance(key, float) else as_string(key)


def to_json(
    value: Any,
    /,
    ensure_ascii: Any = False,
    indent: Any = UNDEFINED,
    separators: Any = UNDEFINED,
    sort_keys: Any = False,
) -> str:
    """Keys keep their order, and neither HTML nor Unicode is escaped."""
    note_all(value)
    width = as_integer(indent) if is_integer(indent) else -1
    comma, colon = ", " if width < 0 else ",", ": "
    if isinstance(separators, list):
        given = [as_string(separator) for separator in separators[:2]]
        comma, colon = [*given, *(comma, colon)[len(given) :]]
    writer = _JsonWriter(width, comma, colon, bool(sort_keys))
    writer.add(value, 0)
    text = fuse(concatenate(writer.out))
    if not ensure_ascii or text.isascii():
        return text
    if not (comma + colon).isascii() or "\ufffd" in decode(text.replace("\xef\xbf\xbd", "")):
        raise Unknown("tojson(ensure_ascii=true)")
    spend(len(text))
    return derived(re.sub(r"[^\0-\x7f]+", lambda match: json.dumps(decode(match[0]))[1:-1], text), text)
