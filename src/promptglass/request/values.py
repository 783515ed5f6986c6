"""The values that Ollama reads by rules of their own: images, think, keep_alive and a schema's type."""

from __future__ import annotations

import binascii
import re
from typing import Any

from promptglass.go.strings import quote
from promptglass.remarks import Remark
from promptglass.request.faults import Fault
from promptglass.request.shapes import STRING, Integer, Slice, decode_float
from promptglass.request.tree import Number
from promptglass.request.types import NilImage, Think

STRINGS = Slice(STRING, "[]string")
_BYTES = Slice(Integer("uint8", range(256)), "api.ImageData")
_THINK_LEVELS = ("high", "medium", "low", "max")
_THINK_CHOICES = '"high", "medium", "low", "max", true, or false'
_NANOSECONDS = {"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "m": 6e10, "h": 36e11}


def decode_base64(text: str) -> bytes:
    """Padding is required, and line breaks may stand anywhere."""
    packed = text.replace("\n", "").replace("\r", "")
    try:
        if len(packed) % 4 == 0 and "=" not in packed[:-2]:
            return binascii.a2b_base64(packed, strict_mode=True)
    except ValueError:
        pass
    hint = Remark("request.data-url" if text.startswith("data:") else "request.not-base64")
    raise Fault(f"illegal base64 data at input byte {_base64_fault(text)}", hint)


def _base64_fault(text: str) -> int:
    body, padding, rest = re.split(r"(=[\r\n]*|[^A-Za-z0-9+/\r\n]|\Z)", text, maxsplit=1)
    loose = (len(body) - body.count("\n") - body.count("\r")) % 4
    if not padding:
        return len(text) - loose
    if padding[0] != "=" or loose < 2:
        return len(body)
    if loose == 2:
        if not rest.startswith("="):
            return len(body + padding) - bool(rest)
        rest = rest[1:].lstrip("\r\n")
    return len(text) - len(rest)


def decode_image(value: Any) -> bytes:
    if type(value) is str:
        return decode_base64(value)
    return NilImage() if value is None else bytes(_BYTES.decode(value, None, 0))


def decode_think(value: Any) -> Think:
    if value is None or type(value) is bool or value in _THINK_LEVELS:
        return value  # type: ignore[no-any-return]
    hint = Remark("request.think-values")
    if type(value) is str:
        raise Fault(f"invalid think value: {quote(value)} (must be {_THINK_CHOICES})", hint, final=True)
    raise Fault(f"think must be a boolean or string ({_THINK_CHOICES})", hint, final=True)


def decode_schema_type(value: Any) -> Any:
    if value is None or type(value) is str:
        return [value or ""]
    try:
        return STRINGS.decode(value, None, 0)
    except Fault as fault:
        raise fault.escalate() from None


def decode_unload(value: Any) -> bool | None:
    """Whether `keep_alive` is zero."""
    try:
        if type(value) is Number:
            return 0 <= (decode_float(value) or 0) * 1e9 < 1
        if type(value) is str:
            return _duration(value) < 1
        if value is None:
            return None
        go_type = {bool: "bool", list: "[]interface {}", tuple: "map[string]interface {}"}[type(value)]
        raise Fault(f"Unsupported type: '{go_type}'", Remark("request.duration"))
    except Fault as fault:
        raise fault.escalate() from None


def _duration(text: str) -> float:
    """The size in nanoseconds of a Go duration such as `1h30m`."""

    def fault(problem: str) -> Fault:
        return Fault(f"time: {problem} duration {_quote_bytes(text)}", Remark("request.duration"))

    unsigned = text[1:] if text.startswith(("+", "-")) else text
    if unsigned == "0":
        return 0
    total = 0.0
    for number, unit in re.findall(r"(?s)(?=.)([0-9]*\.?[0-9]*)([^0-9.]*)", unsigned) or [("", "")]:
        if number in ("", ".") or float(number) > 2**63:
            raise fault("invalid")
        if unit not in _NANOSECONDS:
            raise fault(f"unknown unit {_quote_bytes(unit)} in" if unit else "missing unit in")
        total += int(float(number) * _NANOSECONDS[unit])
        if total > 2**63:
            raise fault("invalid")
    return total


def _quote_bytes(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').encode()
    return '"' + "".join(chr(byte) if 0x20 <= byte < 0x80 else f"\\x{byte:02x}" for byte in escaped) + '"'
