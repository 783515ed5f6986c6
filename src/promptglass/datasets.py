"""Many requests, a line each, rendered in order and in constant memory."""

from __future__ import annotations

import datetime
import functools
import io
import json
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from promptglass import limits
from promptglass.errors import InputError, PromptglassError
from promptglass.ollama.arguments import require
from promptglass.ollama.model import Model
from promptglass.remarks import Remark
from promptglass.request.body import Body
from promptglass.training import training_pair

__all__ = ["Row", "read_lines", "render_rows", "training_pair"]

_Numbered: TypeAlias = tuple[int, Body]


class Row(NamedTuple):
    """The answer for one line, counted from 1: `record` is its JSON, with either a `prompt` or an `error`."""

    line: int
    record: dict[str, Any]
    notes: tuple[Remark, ...] = ()
    error: PromptglassError | None = None


def read_lines(file: BinaryIO) -> Iterator[str]:
    """The lines of a JSON Lines file in UTF-8 or UTF-16. Only a newline ends one: U+2028 may stand inside a string."""
    buffered = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)  # type: ignore[type-var]
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    # The decoder deals with bytes that are not UTF-8 as Ollama does.
    text = io.TextIOWrapper(buffered, encoding, "surrogateescape" if "8" in encoding else "replace", newline="\n")
    try:
        for number, line in enumerate(iter(functools.partial(text.readline, limits.REQUEST_SIZE + 1), "")):
            if number == 0 and line.strip() in ("[", "{"):
                raise InputError(Remark("datasets.not-lines"), hint=Remark("datasets.to-lines"))
            yield line
            # Enough of an overlong line has been given for it to be refused.
            while len(line) > limits.REQUEST_SIZE and not line.endswith("\n"):
                line = text.readline(limits.REQUEST_SIZE + 1)
    finally:
        if not file.closed:
            text.detach()
            if buffered is not file:
                buffered.detach()


def render_rows(
    model: Model,
    requests: Iterable[Body],
    *,
    training: bool = False,
    end_of_turn: str | None = None,
    details: bool = False,
    jobs: int = 1,
    endpoint: str | None = None,
    go_template: bool | None = None,
    context_length: int | None = None,
    now: datetime.datetime | None = None,
) -> Generator[Row, None, None]:
    """A row for each request, in order. A bad one gives an error row and the rest go on; blank lines are skipped.

    `details` puts all of `Result.to_json` in each record. With `jobs` above 1, that many processes share the work.
    """
    require(Model, model=model)
    require(int, jobs=jobs)
    if isinstance(requests, str | bytes | Mapping) or not isinstance(requests, Iterable):
        raise InputError(Remark("datasets.not-many", found=type(requests).__name__))
    # What makes every row fail is said once, here.
    model.inspect(go_template)
    settings = {"endpoint": endpoint, "go_template": go_template, "context_length": context_length, "now": now}
    if training:
        work = functools.partial(_training_row, model, settings | {"end_of_turn": end_of_turn})
    else:
        work = functools.partial(_prompt_row, model, settings, details)
    numbered = ((line, body) for line, body in enumerate(requests, 1) if not _is_blank(body))
    attempt = functools.partial(_attempt, work)
    if jobs > 1:
        from promptglass.processes import map_in_order

        yield from map_in_order(attempt, numbered, jobs, size=_size)
    else:
        yield from map(attempt, numbered)


def _size(numbered: _Numbered) -> int:
    return len(numbered[1]) if isinstance(numbered[1], Sized) else 0


def _is_blank(body: Body) -> bool:
    return isinstance(body, str | bytes) and (not body or body.isspace())


def _prompt_row(model: Model, settings: dict[str, Any], details: bool, line: int, body: Body) -> Row:
    result = model.render(body, **settings)
    if result.mode == "load":
        raise InputError(Remark("datasets.not-a-request"))
    record = {"line": line, "prompt": result.prompt}
    if details:
        record |= result.to_json()
    elif result.dropped:
        record["dropped"] = list(result.dropped)
    return Row(line, record, result.notes)


def _training_row(model: Model, settings: dict[str, Any], line: int, body: Body) -> Row:
    prompt, completion, notes = training_pair(model, body, **settings)
    return Row(line, {"line": line, "prompt": prompt, "completion": completion}, notes)


def _attempt(work: Callable[[int, Body], Row], numbered: _Numbered) -> Row:
    line, body = numbered
    try:
        row = work(line, body.rstrip("\r\n") if isinstance(body, str) else body)
        # Ollama would pass over what follows the first value, but in a dataset that is a lost row.
        if any(note.id == "request.text-after" for note in row.notes):
            raise InputError(Remark("datasets.two-on-a-line"))
        return row
    except PromptglassError as error:
        described = error.to_json()
        if error.position and error.position.document == "request":
            described["position"]["line"] += line - 1
        return Row(line, {"line": line, "error": described}, error=error)
