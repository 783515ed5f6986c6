"""What Ollama makes of a tool call in a whole reply when no PARSER is set."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

_STRUCTURE = r'\\.|"(?:[^"\\]|\\.)*"?|[{}]'


def tag_start(reply: str, tag: str, thinking_tags: tuple[str, str] | None) -> int | None:
    """Where Ollama starts to read a call. A bare bracket counts only as the first thing after any thinking."""
    answer = reply.lstrip()
    if thinking_tags and answer.startswith(thinking_tags[0]):
        answer = answer.partition(thinking_tags[1])[2].lstrip()
    found = answer.find(tag)
    return None if found < 0 or (found and tag in "{[") else len(reply) - len(answer) + found


def read_arguments(text: str, name: str) -> Any:
    """The arguments that Ollama takes from the first JSON object of a call to the tool `name`, if any."""
    outermost = next(_objects(text), None)
    pending = [outermost]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            keys = ("arguments", "parameters") if "name" in value else (name,)
            arguments = next((found for key in keys if (found := _object(value.get(key))) is not None), None)
            if arguments is not None or "name" in value:
                return arguments
            pending += value.values()
        elif isinstance(value, list):
            pending += value
    return outermost


def _objects(text: str) -> Iterator[Any]:
    """The JSON objects among the outermost pairs of braces."""
    depth = start = 0
    for token in re.finditer(_STRUCTURE, text, re.DOTALL):
        if token[0] == "{":
            start, depth = start if depth else token.start(), depth + 1
        elif token[0] == "}" and depth:
            depth -= 1
            if not depth and (value := _object(text[start : token.end()])) is not None:
                yield value


def _object(value: Any) -> dict[str, Any] | None:
    """An object, or one written as a string."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else None
