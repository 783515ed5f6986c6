"""What one rendering carries besides its input: the clock, the notes it gathers and, on request, its spans."""

from __future__ import annotations

import datetime
from typing import NamedTuple

from promptglass.remarks import Remark


class Span(NamedTuple):
    """The piece `prompt[start:end]`, and what made it. Spans are in order and cover the prompt with no gap.

    Paths name parts of the request as it was sent (`messages[2].content`, `tools[0].function`, `prompt`, `think`)
    or of the model (`model.system`, `model.messages[0].content`).
    """

    start: int
    end: int
    source: tuple[int, int] | None = None
    """The characters of the template in use that wrote the piece; None for a built-in renderer."""
    fields: tuple[str, ...] = ()
    """The paths whose values the piece shows, whole or in part; none for the template's own text."""
    owner: str | None = None
    """The path of the message or tool that was being written, for the text around its values too."""
    go_value: str | None = None
    """The Go type, or `<no value>`, where the piece holds a value in Go's own notation and not text or JSON."""


class Run:
    """One rendering. `spans` is None unless they are wanted; whatever writes the prompt then fills it."""

    __slots__ = ("moment", "notes", "spans")

    def __init__(self, now: datetime.datetime | None = None, *, traced: bool = False) -> None:
        self.moment = now
        self.notes: list[Remark] = []
        self.spans: list[Span] | None = [] if traced else None

    def note(self, remark: Remark) -> None:
        if remark not in self.notes:
            self.notes.append(remark)

    def now(self) -> datetime.datetime:
        """The pinned time, or else this machine's, read once."""
        if self.moment is None:
            self.moment = datetime.datetime.now()
            self.note(Remark("model.local-date", date=self.moment.date().isoformat()))
        return self.moment
