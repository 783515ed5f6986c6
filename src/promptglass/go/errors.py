"""Go's own template errors. The caller decides what they mean for its users."""

from __future__ import annotations

from promptglass.go.types import Type


class TemplateError(Exception):
    """`str()` gives Go's message; `reason` is its last part, about the characters from `start` to `end`."""

    def __init__(self, prefix: str, reason: str, start: int, end: int) -> None:
        super().__init__(prefix + reason)
        self.reason = reason
        self.start = start
        self.end = end


class UnknownFieldError(TemplateError):
    """The field `name` was asked of a value whose type, `receiver`, has none of that name."""

    receiver: Type
    name: str


class CallError(Exception):
    """A function refuses its arguments."""
