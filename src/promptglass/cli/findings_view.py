"""Findings for a reader, for GitHub Actions, and as a patch."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from pathlib import Path

from promptglass.checks.finding import GIVEN, NOT_CHECKED, SEVERITIES, Edit, Finding
from promptglass.cli.report import place, show_excerpt, show_notes
from promptglass.cli.terminal import Stream, out
from promptglass.cli.text import count
from promptglass.sources.files import read_bytes

Reports = dict[str, list[Finding]]
"""The findings of each source, by its name."""

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def show_findings(reports: Reports) -> None:
    for name, findings in reports.items():
        for finding in findings:
            position = finding.position
            where = (
                place(position) if position and position.path else f"{name} ({place(position)})" if position else name
            )
            out.line((f"{where}: ", "code"), (f"{finding.severity}: ", finding.severity), (finding.rule, "strong"))
            out.paragraph(str(finding.effect), label="  ")
            if position and position.end > position.start:
                show_excerpt(out, position, finding.severity, named=False)
            out.paragraph(str(finding.fix), label=("  fix: ", "ok"))
            if finding.request:
                out.paragraph(_shown_by(finding.request), label=("  see: ", "dim"))
            out.line()


def _shown_by(request: str) -> str:
    return "render with your request" if request == GIVEN else f"render with --probe {request}"


def show_summary(stream: Stream, reports: Reports, *, unread: int) -> None:
    tally = Counter(finding.severity for each in reports.values() for finding in each if finding.rule != NOT_CHECKED)
    unchecked = unread + sum(any(finding.rule == NOT_CHECKED for finding in each) for each in reports.values())
    sources = f" in {count(len(reports) + unread, 'source')}" if len(reports) + unread > 1 else ""
    if not (tally or unchecked):
        stream.line(("✓ ", "ok"), f"Nothing found{sources}.")
        return
    found = ", ".join(
        count(tally[kind], kind, "info" if kind == "info" else None) for kind in SEVERITIES if tally[kind]
    )
    parts = [found and found + sources, f"{count(unchecked, 'source')} not fully checked" if unchecked else ""]
    stream.line(("✗ ", "error") if tally["error"] else "", ("; ".join(filter(None, parts)), "strong"))


def show_annotations(reports: Reports) -> None:
    for name, findings in reports.items():
        for finding in findings:
            position = finding.position
            properties: dict[str, str | int] = {"file": _relative(name) or name}
            if position and position.path and (path := _relative(position.path)):
                end = position._replace(start=max(position.end - 1, position.start))
                properties = {"file": path, "line": position.line, "endLine": end.line}
                properties |= {"col": position.column, "endColumn": end.column} if end.line == position.line else {}
            properties["title"] = finding.rule
            listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
            lines = [str(finding.effect), f"Fix: {finding.fix}"]
            lines += [f"See: {_shown_by(finding.request)}"] if finding.request else []
            message = "\n".join(lines).translate(_IN_MESSAGE)
            out.line(f"::{'notice' if finding.severity == 'info' else finding.severity} {listed}::{message}")


def _relative(path: str) -> str | None:
    """A file's path from the current folder; None for what is not a file."""
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    # On Windows there is no relative path to another drive.
    with contextlib.suppress(ValueError):
        path = os.path.relpath(os.path.realpath(path), os.path.realpath("."))
    return Path(path).as_posix()


def show_patch(reports: Reports, *, alone: bool) -> None:
    edits: dict[str, list[Edit]] = {}
    for findings in reports.values():
        for edit in (finding.edit for finding in findings if finding.edit):
            if edit.position.path and (path := _relative(edit.position.path)):
                edits.setdefault(path, []).append(edit)
    if alone and not edits and any(finding.edit for findings in reports.values() for finding in findings):
        show_notes(["There are mechanical fixes, but only a file can be patched. Save the source as one."])
    text = b"".join(_patch(path, each) for path, each in edits.items())
    if not text:
        return
    if not alone:
        out.paragraph("To make these fixes, run the same command with --patch and pipe it to git apply:")
    if alone and not out.is_terminal:
        out.exact(text)
        return
    for line in text.decode().removesuffix("\n").split("\n"):
        out.line((line, {"-": "removed", "+": "added", "@": "dim"}.get(line[:1], "")))
    if not alone:
        out.line()


def _patch(path: str, edits: list[Edit]) -> bytes:
    from promptglass.checks.patch import patch

    text = patch(path, read_bytes(path), edits)
    if text is None:
        show_notes([f"{path} has mechanical fixes. Save it as UTF-8 to get them as a patch."])
    elif path.startswith("../"):
        show_notes([f"{path} is outside this folder, so git apply needs --unsafe-paths."])
    return text or b""
