"""Reading what the arguments name, and telling a REQUEST from a SOURCE where either may stand."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import click

from promptglass import limits
from promptglass.reading import open_file, read_all
from promptglass.sources.tokenizer_config import USUAL_KEYS

STDIN = "-"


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


def read_input(argument: str, limit: int) -> bytes:
    with open_input(argument) as file:
        return read_all(file, label(argument), limit)


def is_inline_json(argument: str) -> bool:
    return argument.lstrip().startswith(("{", "[")) and ('"' in argument or argument.rstrip().endswith(("}", "]")))


def is_request(argument: str) -> bool:
    """Whether an argument is JSON, or meant to be, other than a tokenizer's configuration."""
    if argument == STDIN or is_inline_json(argument):
        return True
    path = Path(argument)
    if path.name.lower().endswith("tokenizer_config.json"):
        return False
    with contextlib.suppress(OSError, ValueError, RecursionError):
        if path.is_file() and path.stat().st_size <= limits.SOURCE_SIZE:
            content = json.loads(path.read_bytes())
            return content.keys().isdisjoint(USUAL_KEYS) if isinstance(content, dict) else isinstance(content, list)
    return path.suffix.lower() == ".json"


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
