"""A prompt, with what is known of how it came about. Whatever costs time is worked out on first use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from promptglass.remarks import Remark
from promptglass.request.types import Json, Message, Request
from promptglass.run import Run, Span

if TYPE_CHECKING:
    from promptglass.ollama.context import ContextUse
    from promptglass.ollama.model import Model
    from promptglass.ollama.truncation.window import Window
    from promptglass.ollama.writers import Writer


class Result:
    prompt = ""
    """What `_debug_render_only` returns."""
    messages: Sequence[Message] = ()
    """The conversation with the model's own messages, before truncation."""
    dropped: tuple[str, ...] = ()
    """The paths of the messages dropped to fit the context."""
    writer: Writer | None = None
    written: Sequence[Message] = ()
    preamble = ""

    def __init__(
        self, model: Model, request: Request, selected: str, options: Mapping[str, Json], window: Window, run: Run
    ) -> None:
        self.model, self.request, self.selected = model, request, selected
        self.options, self.window, self.run = options, window, run

    @property
    def endpoint(self) -> str:
        return self.request.endpoint

    @property
    def mode(self) -> str:
        """messages, per-turn, fill-in-the-middle, raw, chat-template, renderer, or load when there is no prompt."""
        return self.writer.mode if self.writer else "load"

    @property
    def source(self) -> str | None:
        """The template that `spans` point into."""
        return self.writer.source if self.writer else None

    @property
    def num_ctx(self) -> int:
        return self.window.num_ctx

    @cached_property
    def notes(self) -> tuple[Remark, ...]:
        """What was assumed or stood in for."""
        from promptglass.ollama.truncation.notes import length_notes

        return tuple(dict.fromkeys([*self.model.notes, *self.request.notes, *self.run.notes, *length_notes(self)]))

    @cached_property
    def spans(self) -> list[Span]:
        traced = Run(self.run.moment, traced=True)
        if self.writer:
            self.writer(list(self.written), traced)
        spans, shift = traced.spans or [], len(self.preamble)
        if not shift:
            return spans
        moved = (span._replace(start=span.start + shift, end=span.end + shift) for span in spans)
        return [Span(0, shift, fields=("context",)), *moved]

    @cached_property
    def context(self) -> ContextUse | None:
        """The prompt's tokens and what is cut from them; None without a vocabulary."""
        from promptglass.ollama.context import measure

        return measure(self)

    @property
    def token_count(self) -> int | None:
        """Ollama's `prompt_eval_count`; None without a vocabulary."""
        return self.context.token_count if self.context else None

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return {
            "prompt": self.prompt,
            "characters": len(self.prompt),
            "bytes": len(self.prompt.encode()),
            "endpoint": self.endpoint,
            "selected": self.selected,
            "mode": self.mode,
            "notes": [note.to_json(language) for note in self.notes],
            "dropped": list(self.dropped),
            "spans": [span._asdict() for span in self.spans],
        }

    def __repr__(self) -> str:
        return f"<Result {self.endpoint} {self.mode}: {len(self.prompt)} characters>"
