"""Many requests, a line each, rendered in order and in constant memory."""

from __future__ import annotations

import collections
import datetime
import functools
import io
import json
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from promptglass import limits
from promptglass.errors import InputError, LimitError, PromptglassError
from promptglass.ollama.model import Model
from promptglass.remarks import Remark
from promptglass.request.body import Body
from promptglass.training import training_pair

__all__ = ["Row", "read_lines", "render_rows", "training_pair"]

_BATCH_ROWS = 500
_BATCH_SIZE = 512 * 1024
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
    # What makes every row fail is said once, here.
    model.inspect(go_template)
    settings = {"endpoint": endpoint, "go_template": go_template, "context_length": context_length, "now": now}
    if training:
        work = functools.partial(_training_row, model, settings | {"end_of_turn": end_of_turn})
    else:
        work = functools.partial(_prompt_row, model, settings, details)
    numbered = ((line, body) for line, body in enumerate(requests, 1) if not _is_blank(body))
    if jobs > 1:
        yield from _in_processes(work, numbered, jobs)
    else:
        yield from (_attempt(work, *each) for each in numbered)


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


def _attempt(work: Callable[[int, Body], Row], line: int, body: Body) -> Row:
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


def _in_processes(work: Callable[[int, Body], Row], numbered: Iterable[_Numbered], jobs: int) -> Iterator[Row]:
    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(work,))
    # Not pool.map, which reads all of its input ahead.
    pending: collections.deque[Future[list[Row]]] = collections.deque()
    try:
        for batch in _batches(numbered):
            pending.append(pool.submit(_run_batch, batch))
            while len(pending) > 2 * jobs:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise LimitError(Remark("datasets.worker-lost")) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(numbered: Iterable[_Numbered]) -> Iterator[list[_Numbered]]:
    batch: list[_Numbered] = []
    size = 0
    for line, body in numbered:
        batch.append((line, body))
        size += len(body)
        if len(batch) == _BATCH_ROWS or size >= _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


_worker_job: Callable[[int, Body], Row]


def _start_worker(work: Callable[[int, Body], Row]) -> None:
    """The model arrives once for each process, not with each batch. Ctrl-C is for the parent to deal with."""
    import signal
    import threading

    global _worker_job
    _worker_job = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot tell its workers, which would wait for the next batch for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_batch(batch: list[_Numbered]) -> list[Row]:
    return [_attempt(_worker_job, line, body) for line, body in batch]
