"""Find the part of a request's text that a path names."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator

from promptglass.errors import Position
from promptglass.request.paths import split_path
from promptglass.request.syntax import BLANK
from promptglass.texts import end_of

_SEPARATOR = re.compile(r"[ \t\r\n,:]*")
_OPENAI_KEYS = {"thinking": "reasoning", "tool_name": "name", "think": "reasoning_effort", "images": "content"}
_read_value = json.JSONDecoder(parse_int=str).raw_decode


def _members(text: str, start: int) -> Iterator[tuple[str | int, int, int]]:
    """The key or index, start and end of each member of the object or array at `start`."""
    at = start + 1
    for index in itertools.count():
        at = end_of(_SEPARATOR, text, at)
        if text[at] in "]}":
            return
        key: str | int = index
        if text[start] == "{":
            key, at = _read_value(text, at)
            at = end_of(_SEPARATOR, text, at)
        end = _read_value(text, at)[1]
        yield key, at, end
        at = end


def _member(text: str, start: int, step: str | int) -> tuple[int, int] | None:
    if text[start] not in "[{":
        return None
    if isinstance(step, int):
        return next(((at, end) for key, at, end in _members(text, start) if key == step), None)
    exact = {str(key): (at, end) for key, at, end in _members(text, start)}
    folded = {key.lower(): place for key, place in exact.items()}
    return exact.get(step) or folded.get(step.lower()) or folded.get(_OPENAI_KEYS.get(step, step))


def locate(text: str, path: str) -> Position:
    """The place of `path` in valid JSON, or of the nearest part around it that is there."""
    start = end_of(BLANK, text, 0)
    place, steps = (start, len(text.rstrip())), split_path(path)
    if text[start] == "[" and steps[:1] == ["messages"]:
        del steps[0]
    for step in steps:
        if (inner := _member(text, place[0], step)) is None:
            break
        place = inner
    return Position("request", text, *place)
