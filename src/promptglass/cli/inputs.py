"""Reading what the arguments name, and telling a REQUEST from a SOURCE where either may stand."""

from __future__ import annotations

import contextlib
import io
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import click

from promptglass import limits
from promptglass.errors import InputError
from promptglass.reading import open_file, read_all
from promptglass.remarks import Remark
from promptglass.sources.files import starts_as_gguf
from promptglass.sources.tokenizer_config import USUAL_KEYS

STDIN = "-"

_GGUF_START_SIZE = 5
_REQUEST_START = r"""(?i)\s*(?:\[\s*)?\{\s*["']?(?:model|messages|prompt|role|tools|options|stream)\b(?!.*\{\{)"""


def label(argument: str) -> str:
    return "<stdin>" if argument == STDIN else argument


def open_input(argument: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if argument != STDIN:
        return open_file(argument)
    seen = click.get_current_context().meta
    if sys.stdin is None or seen.get("stdin read"):
        raise click.UsageError("Standard input can be read only once." if sys.stdin else "Standard input is closed.")
    seen["stdin read"] = True
    return contextlib.nullcontext(sys.stdin.buffer)


def is_piped(argument: str) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return argument == STDIN or Path(argument).is_fifo()
    return False


def read_input(argument: str, limit: int) -> bytes:
    data: bytes | None = click.get_current_context().meta.pop(f"looked at {argument}", None)
    if data is not None:
        return read_all(io.BytesIO(data), label(argument), limit)
    with open_input(argument) as file:
        start = file.read(_GGUF_START_SIZE) if is_piped(argument) else b""
        if starts_as_gguf(start):
            raise InputError(Remark("gguf.piped", path=label(argument)))
        return start + read_all(file, label(argument), limit)


def _looked_at(argument: str) -> bytes:
    """What a pipe holds, kept for whoever reads it next."""
    data = read_input(argument, limits.REQUEST_SIZE)
    click.get_current_context().meta[f"looked at {argument}"] = data
    return data


def typed_text(argument: str) -> str:
    """An option's text. What the locale could not decode is read as UTF-8, which is what terminals send."""
    with contextlib.suppress(UnicodeError):
        return argument.encode(errors="surrogateescape").decode()
    return argument


def is_inline_json(argument: str) -> bool:
    return argument.lstrip().startswith(("{", "[")) and ('"' in argument or argument.rstrip().endswith(("}", "]")))


def is_request(argument: str) -> bool:
    """Whether an argument is JSON, or meant to be, other than a tokenizer's configuration."""
    if is_inline_json(argument):
        return True
    if is_piped(argument):
        data = _looked_at(argument)
        return _holds_request(data, if_unclear=not data.strip())
    path = Path(argument)
    if path.name.lower().endswith("tokenizer_config.json"):
        return False
    is_named_so = path.suffix.lower() == ".json"
    with contextlib.suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= limits.SOURCE_SIZE:
            return _holds_request(path.read_bytes(), if_unclear=is_named_so)
    return is_named_so


def _holds_request(data: bytes, *, if_unclear: bool) -> bool:
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        start = data[:200].decode(json.detect_encoding(data), "ignore")
        return if_unclear or bool(re.match(_REQUEST_START, start))
    return content.keys().isdisjoint(USUAL_KEYS) if isinstance(content, dict) else isinstance(content, list)


def split_arguments(arguments: Sequence[str], *, needs_source: bool) -> tuple[list[str], str | None]:
    """Split `SOURCE... [REQUEST]`. Options such as --renderer make a model by themselves, and need no SOURCE."""
    if len(arguments) > needs_source and is_request(arguments[-1]):
        return list(arguments[:-1]), arguments[-1]
    return list(arguments), None


def source_and_request(source: str | None, request: str | None, *, needs_source: bool) -> tuple[str | None, str | None]:
    """Sort out `[SOURCE] [REQUEST]`, where a lone argument may be either."""
    if source is not None and request is None and not needs_source and is_request(source):
        return None, source
    return source, request
