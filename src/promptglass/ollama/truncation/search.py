"""The search for the first message to keep.

Ollama drops one message after another, and takes the first try that fits or stops at the first that fails. A prompt
need not shrink as messages go, so we make the same tries in the same order, and save only what is safe to save:

- A try is not counted if it ends with text that alone is known to be too long.
- A try is not rendered if the template's structure proves that it would end so, and would not fail.
"""

from __future__ import annotations

import math
import time
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from promptglass.errors import LimitError, OllamaError
from promptglass.ollama.truncation.fitting import IMAGE_TOKENS
from promptglass.ollama.truncation.locality import LAST_TURNS, writes_turns_apart
from promptglass.ollama.truncation.window import Window
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.writers import Writer
    from promptglass.request.types import Message
    from promptglass.run import Run
    from promptglass.tokens.counter import TokenCounter

SEARCH_SECONDS = 60
"""Each try is bounded by the limits of its template, and only the clock can bound their sum for every kind."""

_TRIES_BEFORE_FORECAST = 4
_ROOMY_CHARACTERS_PER_TOKEN = 8


class Search:
    """A try is named by its `start`: it has the system messages before that index, and every message from there."""

    def __init__(
        self, model: Model, counter: TokenCounter, messages: list[Message], writer: Writer, window: Window, run: Run
    ) -> None:
        self.counter, self.messages, self.writer, self.window, self.run = counter, messages, writer, window, run
        self.is_native = writer.mode == "chat-template"
        self.has_projector = model.weights.projector
        self.can_skip = writer.mode == "messages" and model.go is not None and writes_turns_apart(model.go)
        self.system_places = [at for at, message in enumerate(messages) if message.role == "system"]
        self.system = [messages[at] for at in self.system_places]
        self.images_before = list(accumulate((len(message.images or ()) for message in messages), initial=0))
        self.overlong_ending = ""
        self.deadline = time.monotonic() + SEARCH_SECONDS
        self.best_seconds_per_message = math.inf

    def first_kept(self, whole_prompt: str) -> int:
        self.overlong_ending = self._overlong_ending(whole_prompt)
        if self._fits(0, whole_prompt):
            return 0
        for start in self._starts():
            if start == _TRIES_BEFORE_FORECAST and not self.can_skip:
                self._refuse_if_hopeless()
            if self._fits(start, self._try(start)):
                return start
        return len(self.messages) - 1

    def _fits(self, start: int, prompt: str) -> bool:
        if self.overlong_ending and prompt.endswith(self.overlong_ending):
            return False
        images = 0
        if self.has_projector:
            images = self.images_before[-1] - self.images_before[start]
            if self.is_native:
                images += sum(len(message.images or ()) for message in self._system_before(start))
        room = self.window.limit - IMAGE_TOKENS * images
        return room >= 0 and self.counter.count(prompt) <= room

    def _overlong_ending(self, prompt: str) -> str:
        """A short end of `prompt` with which no prompt can fit; empty if there is none."""
        limit = self.window.limit
        size = 2 * max(limit, 64)
        while size < len(prompt):
            count = self.counter.least_count(prompt[-size:])
            if count > limit:
                return prompt[-size:]
            size = int(size * (min((limit + 1) / max(count, 1), 4) + 0.06))
        return ""

    def _try(self, start: int) -> str:
        try:
            return self._render(self._system_before(start) + self.messages[start:])
        except OllamaError as error:
            first, limit = self.messages[start].path, self.window.limit
            if self.window.source == "default":
                error.hint = Remark("context.failed-after-drop-default", first=first, num_ctx=limit)
            else:
                error.hint = Remark("context.failed-after-drop", first=first, num_ctx=limit)
            raise

    def _render(self, messages: list[Message]) -> str:
        began = time.monotonic()
        if began > self.deadline:
            raise self._too_much_work()
        prompt = self.writer(messages, self.run)
        self.best_seconds_per_message = min(self.best_seconds_per_message, (time.monotonic() - began) / len(messages))
        return prompt

    def _system_before(self, start: int) -> list[Message]:
        return self.system[: bisect_left(self.system_places, start)]

    def _starts(self) -> Iterator[int]:
        """The tries after the first that have to be made. The caller goes on only while they are too long."""
        start = 0
        for end in (*self.system_places, len(self.messages)):
            # `start` to `end` holds no system message, so all its tries have the same ones in front.
            if start < end:
                if start:
                    yield start
                skipped = self._needless_tries(start, end) if self.can_skip and self.overlong_ending else ()
                yield from (later for later in range(start + 1, end) if later not in skipped)
            if 0 < end < len(self.messages):
                yield end
            start = end + 1

    def _needless_tries(self, start: int, end: int) -> set[int]:
        """Given that the try at `start` rendered, those up to `end` that are sure to render and to be too long.

        A try that begins with a turn is the same head as at `start`, then the same text for each remaining turn,
        so it cannot fail. If one holds the overlong ending wholly after the head, so do all before it.
        """
        messages = self.messages
        turns = [
            at
            for at in range(start + 1, end)
            if messages[at].role != messages[at - 1].role or messages[at].role == "tool"
        ][:-LAST_TURNS]
        if len(turns) < 4:
            return set()
        before = self._system_before(start)
        try:
            # No shorter than the head: the same system text, and enough turns that none before them is a last one.
            head = self._render([*before, *messages[turns[-1] : end], *self.system[len(before) :]])
        except OllamaError:
            return set()

        def is_unproven(at: int) -> bool:
            prompt = self._try(at)
            return len(prompt) - len(head) < len(self.overlong_ending) or not prompt.endswith(self.overlong_ending)

        proven = bisect_left(turns, True, key=is_unproven) if is_unproven(turns[-1]) else len(turns)
        return set(turns[:proven])

    def _refuse_if_hopeless(self) -> None:
        """Rather than use up the time first. At most as many messages stay as a roomy guess would fit."""
        sizes = list(accumulate(len(message.content) + 1 for message in reversed(self.messages)))
        kept = bisect_left(sizes, _ROOMY_CHARACTERS_PER_TOKEN * self.window.limit)
        if self.overlong_ending:
            kept = min(kept, bisect_left(sizes, len(self.overlong_ending)))
        if (len(sizes) ** 2 - kept**2) / 2 * self.best_seconds_per_message > SEARCH_SECONDS:
            raise self._too_much_work()

    def _too_much_work(self) -> LimitError:
        reason = Remark("context.too-many-tries", count=len(self.messages), num_ctx=self.window.limit)
        return LimitError(reason, hint=Remark("context.send-fewer"))
