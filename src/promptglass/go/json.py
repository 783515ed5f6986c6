"""Go's json.Marshal."""

from __future__ import annotations

from json.encoder import encode_basestring
from typing import Any

from promptglass.go.floats import shortest
from promptglass.go.strings import replace_invalid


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
            parts.append(f"{encode_basestring(key)}:{encode_basestring(item) if type(item) is str else _encode(item)}")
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
