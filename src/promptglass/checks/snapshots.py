"""Snapshot tests: beside each request file lies the exact prompt, or error, that it is to give."""

from __future__ import annotations

import datetime
import enum
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from promptglass import limits
from promptglass.checks.changes import changes, hunks, lines_of
from promptglass.checks.diff import Answer, Source, as_model
from promptglass.checks.snapshot_file import SUFFIX, DamagedSnapshotError, Snapshot, read_snapshot, write_snapshot
from promptglass.errors import InputError, OllamaError, PromptglassError
from promptglass.hidden import escape_in_json
from promptglass.ollama.model import Model
from promptglass.reading import read_file, unreadable
from promptglass.remarks import Remark
from promptglass.sources.files import StrPath

FIRST_DATE = datetime.datetime(2025, 1, 15, 12)
"""The date of a new snapshot. From then on the snapshot's own is used."""


class State(enum.StrEnum):
    PASSED = "passed"
    CHANGED = "changed"
    MISSING = "missing"
    ORPHANED = "orphaned"
    """A snapshot whose request is gone."""
    UNUSABLE = "unusable"
    """A file cannot be read, or the request is declined: see `error`."""
    WRITTEN = "written"
    UPDATED = "updated"
    REMOVED = "removed"


@dataclass(frozen=True)
class SnapshotResult:
    request: Path
    state: State
    expected: Answer | None = None
    actual: Answer | None = None
    error: PromptglassError | None = None
    hint: Remark | None = None

    @property
    def snapshot(self) -> Path:
        return self.request.with_suffix(SUFFIX)

    @property
    def ok(self) -> bool:
        return self.state in (State.PASSED, State.WRITTEN, State.UPDATED, State.REMOVED)

    def explain(self) -> str:
        """What happened, in plain text, with the lines that differ as the snapshot spells them."""
        lines = [f"{self.request}: {self.error or Remark(f'snapshots.{self.state}')}"]
        if self.expected and self.actual:
            old, new = self.expected.text, self.actual.text
            for (a_start, a_end, b_start, b_end), _ in hunks(old, new, changes(old, new)):
                for sign, text in ("-", old[a_start:a_end]), ("+", new[b_start:b_end]):
                    lines += [
                        f"{sign} {escape_in_json(json.dumps(line, ensure_ascii=False))}" for line in lines_of(text)
                    ]
        return "\n".join([*lines, str(self.hint)] if self.hint else lines)

    def to_json(self, language: str = "en") -> dict[str, Any]:
        parts = {"expected": self.expected, "actual": self.actual, "error": self.error, "hint": self.hint}
        return {
            "request": str(self.request),
            "snapshot": str(self.snapshot),
            "state": str(self.state),
            "ok": self.ok,
        } | {name: part and part.to_json(language) for name, part in parts.items()}


def assert_snapshot(source: Source, path: StrPath, **settings: Any) -> None:
    """For pytest: `compare_snapshots`, raising AssertionError with a diff for each that fails."""
    __tracebackhide__ = True
    if failures := [result.explain() for result in compare_snapshots(source, path, **settings) if not result.ok]:
        raise AssertionError("\n\n".join(failures))


def compare_snapshots(
    source: Source,
    path: StrPath,
    *,
    update: bool = False,
    endpoint: str | None = None,
    go_template: bool | None = None,
    context_length: int | None = None,
    now: datetime.datetime | None = None,
) -> list[SnapshotResult]:
    """Test one request file, or each `*.json` in a folder and below. Nothing is written unless `update` is set."""
    model = as_model(source)
    given = {"endpoint": endpoint, "go_template": go_template, "context_length": context_length}
    settings = {name: value for name, value in given.items() if value is not None}
    requests, orphans = find_requests(Path(path))
    results = []
    for request in requests:
        try:
            results.append(_compare(model, request, update, now, settings))
        except PromptglassError as error:
            results.append(SnapshotResult(request, State.UNUSABLE, error=error, hint=error.hint))
    for orphan in orphans:
        if update:
            orphan.unlink()
        results.append(SnapshotResult(orphan.with_suffix(".json"), State.REMOVED if update else State.ORPHANED))
    return results


def find_requests(path: Path) -> tuple[list[Path], list[Path]]:
    """The request files, and the snapshots that have none."""
    try:
        path.stat()
    except FileNotFoundError:
        raise _no_requests(path) from None
    except OSError as error:
        raise unreadable(path, error) from None
    if not path.is_dir():
        return [path.with_suffix(".json") if path.suffix == SUFFIX else path], []
    files = sorted(file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    requests = [file for file in files if file.suffix.lower() == ".json" and not file.is_dir()]
    if not requests:
        raise _no_requests(path)
    wanted = {request.with_suffix(SUFFIX) for request in requests}
    return requests, [file for file in files if file.suffix == SUFFIX and file not in wanted and _is_ours(file)]


def _no_requests(path: Path) -> InputError:
    return InputError(Remark("snapshots.no-requests", path=str(path)), hint=Remark("snapshots.add-requests"))


def _is_ours(path: Path) -> bool:
    """Other test tools use the same suffix."""
    try:
        read_snapshot(path)
    except PromptglassError:
        return False
    return True


def _compare(
    model: Model, request: Path, update: bool, now: datetime.datetime | None, settings: dict[str, Any]
) -> SnapshotResult:
    path = request.with_suffix(SUFFIX)
    try:
        stored = read_snapshot(path) if path.exists() else None
    except DamagedSnapshotError:
        if not update:
            raise
        stored = None
    date = now or (stored.date if stored else FIRST_DATE)
    fresh = Snapshot(_answer(model, request, date, settings), date, settings)

    if stored and stored.answer.agrees_with(fresh.answer) and (not update or stored[1:] == fresh[1:]):
        return SnapshotResult(request, State.PASSED, stored.answer, fresh.answer)
    result = SnapshotResult(request, State.CHANGED if stored else State.MISSING, stored and stored.answer, fresh.answer)
    result = replace(result, hint=_likely_cause(model, stored, fresh))
    if not update:
        return result
    write_snapshot(path, fresh)
    return replace(result, state=State.UPDATED if stored else State.WRITTEN)


def _answer(model: Model, request: Path, date: datetime.datetime, settings: dict[str, Any]) -> Answer:
    try:
        result = model.render(read_file(request, limits.REQUEST_SIZE), now=date, **settings)
    except OllamaError as error:
        if error.position and error.position.document == "request":
            error.position = error.position._replace(path=str(request))
        return Answer(error=error)
    if result.mode == "load":
        raise InputError(Remark("snapshots.not-a-request", path=str(request)))
    return Answer(result.prompt, notes=tuple(result.notes))


def _likely_cause(model: Model, stored: Snapshot | None, fresh: Snapshot) -> Remark | None:
    old, new = stored.answer.text if stored else "", fresh.answer.text
    if "\r\n" in new and "\r\n" not in old and "\r\n" in (model.template or "") + (model.system or ""):
        return Remark("snapshots.gained-crlf")
    if old != new and old.replace("\r\n", "\n") == new:
        return Remark("snapshots.lost-crlf")
    if stored and stored.settings != fresh.settings:
        return Remark("snapshots.other-settings", old=json.dumps(stored.settings), new=json.dumps(fresh.settings))
    return None
