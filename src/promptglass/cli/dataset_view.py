"""`promptglass render --jsonl`: records on stdout; progress, the first errors and the totals on stderr."""

from __future__ import annotations

import contextlib
import json
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

from promptglass.cli import status
from promptglass.cli.inputs import label, open_input
from promptglass.cli.report import show_hint, show_notes
from promptglass.cli.terminal import err, out
from promptglass.cli.text import count
from promptglass.datasets import Row, read_lines, render_rows
from promptglass.errors import InputError
from promptglass.hidden import escape_in_json
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.model import Model

_ERRORS_SHOWN = 5


class _Tally:
    """What is kept of the rows, which must not grow with their number."""

    def __init__(self) -> None:
        self.rows = 0
        self.error_kinds: Counter[str] = Counter()
        self.first_errors: list[Row] = []
        self.note_counts: Counter[str] = Counter()
        self.first_notes: dict[str, tuple[int, Remark]] = {}

    def add(self, row: Row) -> None:
        self.rows += 1
        if row.error:
            self.error_kinds[row.error.kind] += 1
            if len(self.first_errors) < _ERRORS_SHOWN:
                self.first_errors.append(row)
        for id, note in {note.id: note for note in row.notes}.items():
            self.note_counts[id] += 1
            if id not in self.first_notes:
                self.first_notes[id] = row.line, note

    def __str__(self) -> str:
        errors = self.error_kinds.total()
        return count(self.rows, "row") + (f", {count(errors, 'error')}" if errors else "")


def render_dataset(model: Model, argument: str, *, jobs: int | None, **options: Any) -> int:
    jobs = 1 if jobs is None else jobs or min(os.cpu_count() or 1, 61)
    tally = _Tally()
    with (
        open_input(argument) as file,
        _progress(file, tally) as advance,
        contextlib.closing(render_rows(model, read_lines(file), jobs=jobs, **options)) as rows,
    ):
        for row in rows:
            record = escape_in_json(json.dumps(row.record, ensure_ascii=False))
            if out.is_terminal:
                out.line(record)
            else:
                out.exact(f"{record}\n".encode())
            tally.add(row)
            advance()
    if not tally.rows:
        raise InputError(Remark("cli.no-rows", path=label(argument)))
    _show_totals(tally, label(argument))
    if tally.error_kinds.keys() == {"declined"}:
        return status.DECLINED
    return status.FAILED if tally.error_kinds else status.FINE


@contextlib.contextmanager
def _progress(file: BinaryIO, tally: _Tally) -> Iterator[Callable[[], None]]:
    """A bar on stderr, unless that is no terminal or the records go to one. A pipe has no known size to fill."""
    if not err.is_terminal or out.is_terminal:
        yield lambda: None
        return
    import time

    from rich import progress
    from rich.console import Console

    about = os.fstat(file.fileno())
    size = about.st_size if stat.S_ISREG(about.st_mode) else None
    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        "{task.description}",
        progress.TimeRemainingColumn(),
    )
    # No refreshing thread, which worker processes could not safely be forked from.
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=size)
        due = 0.0

        def advance() -> None:
            nonlocal due
            if time.monotonic() >= due:
                bar.update(task, completed=size and file.tell(), description=str(tally), refresh=True)
                due = time.monotonic() + 0.1

        yield advance


def _show_totals(tally: _Tally, name: str) -> None:
    for row in tally.first_errors:
        err.paragraph((f"{name}:{row.line}: ", "code"), str(row.error), label=("error: ", "error"))
    for hint in dict.fromkeys(row.error.hint for row in tally.first_errors if row.error and row.error.hint):
        show_hint(hint)
    for id, (line, note) in tally.first_notes.items():
        others = tally.note_counts[id] - 1
        show_notes([note], about=f"line {line:,}" + (f" and {others:,} more" if others else ""))
    if tally.error_kinds or err.is_terminal:
        err.line((str(tally), "error" if tally.error_kinds else "ok"))
