"""What /v1/chat/completions decodes, and then leaves behind as it converts the request."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from promptglass.request.decode import read_value
from promptglass.request.paths import join_path
from promptglass.request.shapes import fold
from promptglass.request.types import OPENAI_CHAT, Request

_PAYLOADS = {"image_url": "url", "input_audio": "data"}


def lost_in_conversion(request: Request) -> Iterator[str]:
    """The paths of a format that it does not know, of speakers' names, and of all but each content part's payload."""
    if request.endpoint != OPENAI_CHAT:
        return
    body = {fold(key): (key, value) for key, value in read_value(request.text, OPENAI_CHAT)[0]}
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
