"""PARAMETER commands, read into the values that a model stores."""

from __future__ import annotations

import math
import re
import struct
from typing import Any

from promptglass.errors import OllamaError
from promptglass.request.schema import OPTION_TYPES
from promptglass.sources import modelfile_hints as hints
from promptglass.sources.modelfile import Command

_BOOLS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True)
_BOOLS |= dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False)
_FLOAT32_DIGITS = 9


def add_parameter(parameters: dict[str, Any], command: Command) -> None:
    """Stop strings add up; any other parameter replaces an earlier one."""
    name, text = command.name, command.value
    kind = OPTION_TYPES.get(name)
    if kind is None:
        position = command.source_map.position(command.start, command.end)
        raise OllamaError(400, f"unknown parameter '{name}'", position, hints.for_parameter_name(name))
    if kind == "strings":
        parameters.setdefault(name, []).append(text)
        return
    value = _BOOLS.get(text) if kind == "bool" else _parse_int(text) if kind == "int" else _parse_float32(text)
    if value is None:
        message = f"invalid {kind} value [{text}]"
        raise OllamaError(400, message, command.position, hints.for_parameter_value(name, text))
    parameters[name] = value


def require_finite(parameters: dict[str, Any], commands: list[Command]) -> None:
    """Go parses infinity and NaN, and `ollama create` then fails to write them as JSON."""
    for name, value in sorted(parameters.items()):
        if isinstance(value, float) and not math.isfinite(value):
            command = next(command for command in reversed(commands) if command.name == name)
            message = f"json: unsupported value: {'NaN' if math.isnan(value) else '+Inf' if value > 0 else '-Inf'}"
            raise OllamaError(400, message, command.position, hints.for_parameter_value(name, command.value))


def _parse_int(text: str) -> int | None:
    match = re.fullmatch(r"([+-]?)0*([0-9]{1,19})", text)
    return value if match and -(2**63) <= (value := int(match[1] + match[2])) < 2**63 else None


def _parse_float32(text: str) -> float | None:
    """The shortest decimal that is the same float32, which is what the model's JSON holds."""
    text = text.lower()
    if re.fullmatch(r"[+-]?inf(inity)?|nan", text):
        return float(text)
    try:
        if re.fullmatch(r"[+-]?0x(_?[0-9a-f])*+(\.([0-9a-f](_?[0-9a-f])*+)?)?p[+-]?[0-9](_?[0-9])*+", text):
            value = _to_float32(float.fromhex(text.replace("_", "")))
        elif re.fullmatch(r"[0-9_.e+-]+", text):
            value = _to_float32(float(text))
        else:
            return None
    except (ValueError, OverflowError):
        return None
    if math.isinf(value):
        return None
    spellings = (float(f"{value:.{digits}g}") for digits in range(1, _FLOAT32_DIGITS + 1))
    return next(short for short in spellings if _to_float32(short) == value)


def _to_float32(value: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return math.inf
