"""Go's json.Marshal."""

from __future__ import annotations

import binascii
from json.encoder import encode_basestring
from typing import Any

from promptglass.go.floats import shortest
from promptglass.go.strings import replace_invalid
from promptglass.go.types import ANY, BYTE, Type, Value, entry, field_of, sorted_keys


class OrderedKey(str):
    """A key written by the ordered-map library that Go programs use, which has no short escapes for \\b and \\f."""


def marshal(value: Any, escape_html: bool = True) -> str:
    """Compact JSON of plain values. A dict is written in its own order, so sort one that stands for a Go map."""
    text = _encode(value)
    # These characters can only be inside strings, so one pass over the whole text does for all of them.
    if escape_html and ("<" in text or ">" in text or "&" in text):
        text = text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")
    if text.isascii():
        return text
    return replace_invalid(text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029"), "\\ufffd")


def _encode(value: Any) -> str:
    # Plain loops: on Python 3.11 a comprehension costs a call, and most of these containers are tiny.
    if isinstance(value, dict):
        parts = []
        for key, item in value.items():
            name = encode_basestring(key) if type(key) is str else _ordered_key(key)
            parts.append(f"{name}:{encode_basestring(item) if type(item) is str else _encode(item)}")
        return f"{{{','.join(parts)}}}"
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, float):
        if value.is_integer() and 0 < abs(value) < 1e15:
            return str(int(value))
        return repr(value) if 1e-4 <= abs(value) < 1e15 else shortest(value, -6, 21).replace("e-0", "e-")
    if isinstance(value, list):
        parts = []
        for item in value:
            parts.append(encode_basestring(item) if type(item) is str else _encode(item))
        return f"[{','.join(parts)}]"
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else str(value)


def _ordered_key(key: str) -> str:
    return '"' + "".join(f"\\u{ord(c):04x}" if c in "\b\f" else encode_basestring(c)[1:-1] for c in key) + '"'


def to_plain(go_type: Type, raw: Any) -> Any:
    """A typed value as the plain data that `marshal` takes."""
    if go_type.plain:
        return go_type.plain(raw)
    kind, elem = go_type.kind, go_type.elem
    if raw is None:
        return None
    if go_type is ANY:
        return to_plain(raw.type, raw.raw) if type(raw) is Value else raw
    if kind == "pointer":
        return to_plain(elem, raw)
    if kind == "struct":
        return {name: to_plain(field.type, field_of(raw, field)) for name, field in go_type.fields.items()}
    if kind == "map":
        return {key: to_plain(elem, entry(go_type, raw, key)) for key in sorted_keys(go_type, raw)}
    if kind != "slice":
        return raw
    if elem is BYTE:
        return binascii.b2a_base64(bytes(raw), newline=False).decode()
    return [to_plain(elem, item) for item in raw]
