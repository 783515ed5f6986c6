"""The stored form of a snapshot, which docs/snapshots.md specifies. Every later release must read every format here.

It is JSON with one string for each line of the prompt. The prompt's own line ends and trailing spaces are thus inside
strings, where neither git's line-ending conversion nor an editor or a whitespace hook can reach them.
"""

from __future__ import annotations

import datetime
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from promptglass import limits
from promptglass.checks.changes import lines_of
from promptglass.checks.diff import Answer
from promptglass.errors import InputError, OllamaError
from promptglass.hidden import escape_in_json
from promptglass.reading import read_file
from promptglass.remarks import Remark

FORMAT = 1
SUFFIX = ".snap"
_FORMAT_KEY = "promptglass_snapshot"


class Snapshot(NamedTuple):
    answer: Answer
    date: datetime.datetime
    settings: dict[str, Any]
    """Those of `endpoint`, `go_template` and `context_length` that were set. They only explain a failure."""


class DamagedSnapshotError(InputError):
    """The file is no snapshot of any release, so nothing is lost by writing over it."""


def read_snapshot(path: Path) -> Snapshot:
    content = read_file(path, limits.REQUEST_SIZE)
    try:
        stored = json.loads(content)
        if _typed(stored[_FORMAT_KEY], int) > FORMAT:
            raise InputError(Remark("snapshots.newer", path=str(path), format=stored[_FORMAT_KEY]))
        if "error" in stored:
            error = stored["error"]
            answer = Answer(error=OllamaError(_typed(error["status"], int), _typed(error["message"], str)))
        else:
            answer = Answer("".join(_typed(stored["prompt"], list)))
        date = datetime.datetime.fromisoformat(stored["date"])
        return Snapshot(answer, date, _typed(stored.get("settings", {}), dict))
    except (ValueError, LookupError, TypeError, RecursionError):
        cause = "snapshots.merge-conflict" if b"\n=======" in content else "snapshots.damaged"
        raise DamagedSnapshotError(Remark(cause, path=str(path)), hint=Remark("snapshots.record-again")) from None


def _typed(value: Any, expected: type) -> Any:
    if type(value) is not expected:
        raise TypeError
    return value


def write_snapshot(path: Path, snapshot: Snapshot) -> None:
    """Whatever happens meanwhile, `path` holds either all of the old snapshot or all of the new."""
    stored: dict[str, Any] = {_FORMAT_KEY: FORMAT, "date": snapshot.date.isoformat()}
    if snapshot.settings:
        stored["settings"] = snapshot.settings
    if isinstance(error := snapshot.answer.error, OllamaError):
        stored["error"] = {"status": error.status, "message": error.message}
    else:
        stored["prompt"] = lines_of(snapshot.answer.text)
    content = escape_in_json(json.dumps(stored, indent=2, ensure_ascii=False) + "\n").encode()

    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as problem:
        raise InputError(Remark("snapshots.unwritable", path=str(path), cause=problem.strerror or "")) from None
    finally:
        if draft.exists():
            draft.unlink()
