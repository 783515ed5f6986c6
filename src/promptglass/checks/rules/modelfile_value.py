"""A command's value as its author typed it, for the parts of modelfile-altered."""

from __future__ import annotations

from typing import NamedTuple

from promptglass.checks.finding import Edit, Finding, Severity
from promptglass.errors import Position
from promptglass.remarks import Remark

RULE = "modelfile-altered"


class Value(NamedTuple):
    position: Position
    """With its quotes."""
    label: str
    """Such as `SYSTEM` or `PARAMETER stop`."""
    quote: str = ""

    @property
    def typed(self) -> str:
        return self.position.text[self.position.start : self.position.end]

    @property
    def is_prose(self) -> bool:
        return self.label.startswith(("SYSTEM", "MESSAGE"))

    def part(self, start: int, end: int) -> Position:
        """For offsets in `typed`."""
        return self.position._replace(start=self.position.start + start, end=self.position.start + end)

    def finding(self, position: Position, effect: Remark, fix: Remark, edit: Edit | None = None) -> Finding:
        """Exact bytes matter in a template's markers and in stop strings; prose survives more."""
        severity: Severity = "warning" if self.is_prose else "error"
        return Finding(RULE, severity, position, effect, fix, None, edit)
