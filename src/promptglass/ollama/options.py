"""The options in effect for a request: the model's parameters, then the request's own."""

from __future__ import annotations

from collections.abc import Mapping

from promptglass.errors import OllamaError
from promptglass.remarks import Remark
from promptglass.request.faults import refusal
from promptglass.request.schema import OPTION_TYPES
from promptglass.request.types import Json, Request

_ACCEPTED: dict[str, tuple[str, tuple[type, ...]]] = {
    "int": ("integer", (int, float)),
    "float": ("float32", (int, float)),
    "bool": ("boolean", (bool,)),
    "strings": ("array", (list, tuple)),
}
_INT64 = 1 << 63


def effective_options(parameters: Mapping[str, Json], request: Request) -> Mapping[str, Json]:
    """Raises Ollama's error for an option of the wrong type."""
    if parameters and (wrong := _wrong_options(parameters)):
        raise OllamaError(500, next(iter(wrong.values())))
    if not request.options:
        return parameters
    if wrong := _wrong_options(request.options):
        key, *others = wrong
        hint = Remark("model.more-bad-options", others=", ".join(others)) if others else None
        raise refusal(request.text, f"options.{key}", wrong[key], hint, status=500)
    given = {key: value for key, value in request.options.items() if key in OPTION_TYPES and value is not None}
    return {**parameters, **given}


def integer_option(options: Mapping[str, Json], name: str) -> int | None:
    """As Go converts a float: the fraction goes, and what does not fit becomes the least integer."""
    value = options.get(name)
    if not isinstance(value, (int, float)):
        return None
    return int(value) if abs(value) < _INT64 else -_INT64


def _wrong_options(options: Mapping[str, Json]) -> dict[str, str]:
    wrong = {}
    for key, value in options.items():
        if key in OPTION_TYPES and value is not None:
            word, types = _ACCEPTED[OPTION_TYPES[key]]
            if type(value) not in types:
                wrong[key] = f'option "{key}" must be of type {word}'
            elif word == "array" and not all(isinstance(item, str) for item in value):
                wrong[key] = f'option "{key}" must be of an array of strings'
    return wrong
