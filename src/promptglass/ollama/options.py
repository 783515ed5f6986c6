"""The options in effect for a request: the model's parameters, then the request's own."""

from __future__ import annotations

from collections.abc import Mapping

from promptglass.remarks import Remark
from promptglass.request.faults import refusal
from promptglass.request.schema import OPTION_TYPES
from promptglass.request.types import Json, Request

_PYTHON_TYPES = {"integer": float, "float32": float, "boolean": bool, "array": list}


def effective_options(parameters: Mapping[str, Json], request: Request) -> Mapping[str, Json]:
    """Raises Ollama's error for an option of the wrong type. A number may be a float where an integer is meant."""
    if not request.options:
        return parameters
    given = {key: value for key, value in request.options.items() if key in OPTION_TYPES and value is not None}
    wrong = {key: problem for key, value in given.items() if (problem := _problem(key, value))}
    if wrong:
        key, *others = wrong
        hint = Remark("model.more-bad-options", others=", ".join(others)) if others else None
        raise refusal(request.text, f"options.{key}", f'option "{key}" must be of {wrong[key]}', hint, status=500)
    return {**parameters, **given}


def _problem(key: str, value: Json) -> str | None:
    wanted = OPTION_TYPES[key]
    if type(value) is not _PYTHON_TYPES[wanted]:
        return f"type {wanted}"
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        return "an array of strings"
    return None
