"""What a check reports."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from promptglass.checks.probes import PROBES
from promptglass.errors import Position
from promptglass.remarks import Remark

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

RULES = (
    "request-fails",
    "modelfile-altered",
    "template-ignored",
    "no-template",
    "unknown-name",
    "content-dropped",
    "go-value-printed",
    "tool-call-tag",
    "thinking-tags",
    "stop-string",
    "differs-from-chat-template",
    "prefix-cache",
    "field-ignored",
    "truncated",
    "double-bos",
    "marker-not-a-token",
    "special-token-in-text",
)

NOT_CHECKED = "not-checked"
"""Stands where a rule would, on a finding that says what we declined to reproduce. It cannot be ignored."""

GIVEN = "given"
"""The name of the caller's own request, beside those of the probes."""


class Edit(NamedTuple):
    """A mechanical fix: write `replacement` over the characters at `position`."""

    position: Position
    replacement: str

    def to_json(self) -> dict[str, Any]:
        return {"position": self.position.to_json(), "replacement": self.replacement}


class Finding(NamedTuple):
    """One fault. `position` is in the user's own file or request, and None where the fault has no place in either."""

    rule: str
    severity: Severity
    position: Position | None
    effect: Remark
    fix: Remark
    request: str | None = None
    """The request that shows it: `GIVEN`, or the name of a probe."""
    edit: Edit | None = None

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return {
            "rule": self.rule,
            "severity": self.severity,
            "position": self.position and self.position.to_json(),
            "effect": self.effect.to_json(language),
            "fix": self.fix.to_json(language),
            "request": self.request,
            "request_body": PROBES[self.request].body if self.request in PROBES else None,
            "edit": self.edit and self.edit.to_json(),
        }


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """`text` with the edits made. Of two that overlap, the one that starts first is made."""
    pieces, done = [], 0
    for position, replacement in sorted(set(edits), key=lambda edit: (edit.position.start, edit.position.end)):
        if position.start >= done:
            pieces += [text[done : position.start], replacement]
            done = position.end
    return "".join(pieces) + text[done:]
