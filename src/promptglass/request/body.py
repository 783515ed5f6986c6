"""Whatever a caller passes as a request, to the JSON text that Ollama would get."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from promptglass import limits
from promptglass.errors import InputError, LimitError, Position, UnsupportedError
from promptglass.remarks import Remark
from promptglass.request.tree import too_deep
from promptglass.texts import SURROGATE, as_sent

Body: TypeAlias = str | bytes | Mapping[str, Any] | Sequence[Any]


def body_text(body: Body) -> tuple[str, tuple[Remark, ...]]:
    """The text, and notes on how it was read."""
    text = body if isinstance(body, str | bytes) else _dumped(body)
    if len(text) > limits.REQUEST_SIZE:
        raise LimitError(Remark("request.too-large", limit=limits.REQUEST_SIZE // limits.MIB))
    if isinstance(text, bytes):
        encoding = json.detect_encoding(text)
        try:
            text = text.decode(encoding, "surrogateescape")
        except UnicodeDecodeError as error:
            raise InputError(Remark("request.bad-encoding", encoding=encoding.upper(), byte=error.start)) from None
    if text.isascii():
        return text, ()
    text = text.removeprefix("\ufeff")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return _repaired(text, error.start)
    return text, ()


def _repaired(text: str, first: int) -> tuple[str, tuple[Remark, ...]]:
    """Go reads each byte that is not UTF-8 as U+FFFD. In a key, Ollama's ordered maps fail in ways of their own."""
    position = Position("request", as_sent(text), first, first + 1)
    note = Remark("request.not-utf8", line=position.line, column=position.column)
    if any(colon and SURROGATE.search(key) for key, colon in re.findall(r'(?s)"((?:[^"\\]|\\.)*+)(?:"(\s*:)?)?', text)):
        raise UnsupportedError(Remark("request.key-not-utf8"), position, note)
    return position.text, (note,)


def _dumped(body: Body) -> str:
    try:
        return json.dumps(body, ensure_ascii=False, default=_plain)
    except RecursionError:
        raise too_deep() from None
    except (TypeError, ValueError, OSError) as error:
        raise InputError(Remark("request.not-json", cause=str(error))) from None


def _plain(value: Any) -> Any:
    """The `ollama` and `openai` clients' objects, written as those clients send them."""
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_none=True)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(type(value).__name__)
