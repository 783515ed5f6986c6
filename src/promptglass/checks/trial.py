"""One request that rendered, and what its spans say of the prompt."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from promptglass.checks.finding import GIVEN
from promptglass.checks.losses import Loss, find_losses
from promptglass.errors import Document, Position
from promptglass.request.locate import locate

if TYPE_CHECKING:
    from promptglass.ollama.result import Result
    from promptglass.remarks import Remark
    from promptglass.request.types import Message
    from promptglass.run import Span

_STEP = re.compile(r"[.\[]")


def _above(path: str) -> Iterator[str]:
    """`a`, `a[0]` and so on for `a[0].b`."""
    return (path[: step.start()] for step in _STEP.finditer(path))


class Trial:
    def __init__(self, name: str, result: Result) -> None:
        self.name, self.result = name, result
        self.prompt, self.request = result.prompt, result.request
        self.is_given = name == GIVEN
        self.is_go = result.mode in ("messages", "per-turn", "fill-in-the-middle")

    @cached_property
    def messages(self) -> list[Message]:
        """The conversation that the template was given: what truncation drops is left out."""
        dropped = set(self.result.dropped)
        return [message for message in self.result.messages if message.path not in dropped]

    @cached_property
    def losses(self) -> list[Loss]:
        return find_losses(self)

    @cached_property
    def _index(self) -> tuple[dict[str, list[Span]], dict[str, list[Span]]]:
        """The spans that show each path whole, and those that show it or a part of it."""
        whole: dict[str, list[Span]] = {}
        within: dict[str, list[Span]] = {}
        for span in self.result.spans:
            for path in span.fields:
                whole.setdefault(path, []).append(span)
                for outer in (*_above(path), path):
                    within.setdefault(outer, []).append(span)
        return whole, within

    def spans_of(self, path: str) -> list[Span]:
        """The spans that show `path` or parts of it, or else something that holds it."""
        whole, within = self._index
        return within.get(path) or next((whole[outer] for outer in _above(path) if outer in whole), [])

    def place_of(self, path: str, text: str = "") -> tuple[int, int] | None:
        """Where `path` is in the prompt. A span may hold more than the value, so `text` narrows it."""
        spans = self.spans_of(path)
        if not spans:
            return None
        start, end, text = spans[0].start, spans[-1].end, text.strip()
        found = self.prompt.find(text, start, end) if text else -1
        return (found, found + len(text)) if found >= 0 else (start, end)

    def body_of(self, message: Message) -> tuple[int, int] | None:
        """From the first to the last character of a message's text and calls in the prompt."""
        places = [self.place_of(message.field_path("content"), message.content)] if message.content else []
        places += [self.place_of(message.field_path("tool_calls"))] if message.tool_calls else []
        found = [place for place in places if place]
        return (min(start for start, _ in found), max(end for _, end in found)) if found else None

    def note(self, id: str) -> Remark | None:
        """What the renderer had to say of this request under that id."""
        return next((note for note in self.result.run.notes if note.id == id), None)

    def request_position(self, path: str) -> Position | None:
        """The place of `path` in the caller's request; None for a probe, or for a part of the model."""
        return locate(self.request.text, path) if self.is_given and not path.startswith("model.") else None

    def source_position(self, span: Span, text: str = "") -> Position | None:
        """The place in the user's file that wrote `span`, narrowed to `text` if that is there."""
        source = self.result.source
        model = self.result.model
        # The templates that Ollama falls back on are in no file of the user's.
        own = (self.request.template or model.template) if self.is_go else model.chat_template
        if source is None or span.source is None or not own:
            return None
        if self.request.template:
            return self.request_position("template")
        start, end = span.source
        if text and (found := source.find(text, start, end)) >= 0:
            start, end = found, found + len(text)
        document: Document = "template" if self.is_go else "chat_template"
        return model.locate(Position(document, source, start, end))

    def position_at(self, offset: int, text: str = "") -> Position | None:
        """The place in the user's file that wrote the prompt at `offset`, or its end."""
        spans = self.result.spans
        span = next((span for span in spans if span.end > offset), spans[-1] if spans else None)
        return span and self.source_position(span, text)

    def writer_of(self, path: str) -> Position | None:
        """The place in the user's file that first writes `path`."""
        spans = self.spans_of(path)
        return self.source_position(spans[0]) if spans else None
