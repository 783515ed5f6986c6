"""A template's text as llama-server edits it before reading, and the way back to places in the original."""

from __future__ import annotations

import re
from bisect import bisect_left

from promptglass.errors import Position
from promptglass.jinja.engine.text import encode

_EXCERPT = 40


class Source:
    def __init__(self, original: str, edits: dict[str, str] | None = None) -> None:
        replacements = {"\r\n": "\n", "\r": "\n", **(edits or {})}
        present = [re.escape(old) for old in replacements if old in original]
        self.original = original
        self._edited: list[int] = []
        self._shifts = [0]

        def edit(match: re.Match[str]) -> str:
            self._edited.append(match.start() - self._shifts[-1])
            self._shifts.append(self._shifts[-1] + len(match[0]) - len(replacements[match[0]]))
            return replacements[match[0]]

        text = re.sub("|".join(present), edit, original) if present else original
        self.text = text[:-1] if original.endswith("\n") else text

    def span(self, start: int, end: int) -> tuple[int, int]:
        """From offsets in `text` to offsets in `original`."""
        shifts, edited = self._shifts, self._edited
        return start + shifts[bisect_left(edited, start)], end + shifts[bisect_left(edited, end)]

    def position(self, start: int, end: int) -> Position:
        return Position("chat_template", self.original, *self.span(start, end))

    def excerpt(self, offset: int) -> str:
        """A place as llama.cpp's messages show it, in bytes."""
        before, after = encode(self.text[:offset]), encode(self.text[offset : offset + _EXCERPT])
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        before = before[-_EXCERPT:]
        shown = (before + after[:_EXCERPT]).replace("\n", encode("↵"))
        return f"line {line}, column {column} in source:\n...{shown}...\n{' ' * (len(before) + 3)}^"
