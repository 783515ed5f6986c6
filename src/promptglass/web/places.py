"""From the library's positions to places in the page's editors, which count UTF-16 units and not code points."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, TypeAlias

from promptglass.errors import Position
from promptglass.web.forms import RequestText

Place: TypeAlias = dict[str, Any]

_BOM = "\ufeff"


class Utf16:
    """Converts offsets in one text."""

    def __init__(self, text: str) -> None:
        self._wide = [] if text.isascii() else [char.start() for char in re.finditer("[\U00010000-\U0010ffff]", text)]

    def range(self, start: int, end: int) -> tuple[int, int]:
        return start + bisect_left(self._wide, start), end + bisect_left(self._wide, end)


def code_points(text: str, units: int) -> int:
    """How many code points the first `units` UTF-16 units of `text` make."""
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "surrogatepass"))


class Places:
    def __init__(self, work: Mapping[str, str], request: RequestText) -> None:
        self._work, self._request = work, request
        self._offsets: dict[str, Utf16] = {}

    def of(self, position: Position | None) -> Place | None:
        """None where the position is in a text that no editor holds."""
        if position is None:
            return None
        if position.document == "request":
            return self._in_request(position)
        fields = ("chatTemplate", "template") if position.document == "chat_template" else ("template",)
        for field in (*fields, "other"):
            if self._work[field].removeprefix(_BOM) == position.text:
                shift = len(self._work[field]) - len(position.text)
                return self._place(field, position.start + shift, position.end + shift)
        return None

    def _in_request(self, position: Position) -> Place | None:
        text, parts = self._request.text, self._request.parts
        if not parts or text.removeprefix(_BOM) != position.text:
            return None
        start, end = (offset + len(text) - len(position.text) for offset in (position.start, position.end))
        # A bracket left open shows as a fault in what we wrote after it, and belongs at the end of that editor.
        part = next((part for part in reversed(parts) if part.start <= start), None)
        if part is None:
            return None
        size = len(self._work[part.field])
        if not part.verbatim:
            return self._place(part.field, 0, size)
        return self._place(part.field, min(start - part.start, size), min(end - part.start, size))

    def _place(self, field: str, start: int, end: int) -> Place:
        if field not in self._offsets:
            self._offsets[field] = Utf16(self._work[field])
        return {"field": field, "range": self._offsets[field].range(start, end)}
