"""The parts of a request that Ollama discards."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from promptglass.request.decode import body_shape, read_value
from promptglass.request.paths import join_path
from promptglass.request.shapes import fold
from promptglass.request.types import OPENAI_CHAT, Request

_PAYLOADS = {"image_url": "url", "input_audio": "data"}


def ignored_fields(request: Request) -> list[str]:
    """The paths of the keys that decoding passes over, and of those that /v1 leaves behind as it converts."""
    value = read_value(request.text, request.endpoint)[0]
    skipped = [join_path(steps) for steps in body_shape(request.endpoint).skipped(value, ())]
    return [*skipped, *_lost_in_conversion(request, value)] if request.endpoint == OPENAI_CHAT else skipped


def _lost_in_conversion(request: Request, sent: Any) -> Iterator[str]:
    """The paths of a format that it does not know, of speakers' names, and of all but each content part's payload."""
    body = {fold(key): (key, value) for key, value in sent}
    format_key, wanted = body.get("response_format", ("", None))
    if wanted and request.format is None and ("type", "text") not in wanted:
        yield format_key
    messages_key, messages = body["messages"]
    for index, pairs in enumerate(messages):
        is_result = any(fold(key) == "role" and str(value).lower() == "tool" for key, value in pairs or ())
        for key, value in pairs or ():
            if fold(key) == "name" and value and not is_result:
                yield join_path((messages_key, index, key))
            elif fold(key) == "content" and isinstance(value, list):
                yield from (join_path((messages_key, index, key, *steps)) for steps in _unread_in_parts(value))


def _unread_in_parts(parts: list[Any]) -> Iterator[tuple[str | int, ...]]:
    for number, pairs in enumerate(parts):
        part = dict(pairs) if isinstance(pairs, tuple) else {}
        kind = str(part.get("type"))
        yield from ((number, key) for key in part if key not in ("type", kind))
        if isinstance(payload := part.get(kind), tuple):
            yield from ((number, kind, key) for key, _ in payload if key != _PAYLOADS.get(kind))
