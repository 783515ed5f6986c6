"""Bounds on what a template may cost. A step is about the work of one node whose types are known."""

from __future__ import annotations

from collections.abc import Callable

from promptglass.errors import LimitError
from promptglass.limits import MIB, OUTPUT_SIZE
from promptglass.remarks import Remark

STEPS = 20_000_000
MOST_STEPS = 2_000_000_000
"""A long input earns more steps, up to this many."""
CALL_DEPTH = 400
DYNAMIC_STEPS = 16
"""What it costs to work on a value whose type is found out on the way."""
COPIED_PER_STEP = 16
FORMATTED_PER_STEP = 2
"""How many characters one step may copy or compare, and how many it may make from other values."""

Measure = Callable[[], tuple[int, int]]
"""Counts the items and the characters of the input. Few runs are long enough to need it."""


def _extra_steps(items: int, characters: int) -> int:
    """Real templates go through all the messages, or copy all their text, once for each message."""
    return min(items * (200 * items + characters // 2) + characters, MOST_STEPS - STEPS)


def check_size(characters: int) -> None:
    if characters > OUTPUT_SIZE:
        raise LimitError(Remark("go.too-long", mebibytes=OUTPUT_SIZE // MIB))


class Work:
    """The output so far, and the steps that are left."""

    def __init__(self, measure: Measure) -> None:
        self.out: list[str] = []
        self.steps = STEPS
        self._measure = measure
        self._extra: int | None = None
        self._unchecked = 0

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            if self._extra is None:
                self._extra = _extra_steps(*self._measure())
                self.steps += self._extra
            if self.steps < 0:
                raise LimitError(Remark("go.too-many-steps", steps=f"{STEPS + self._extra:,}"))

    def read(self, text: str) -> str:
        """Pay for one pass over a text."""
        if len(text) > 256:
            self.spend(len(text) // COPIED_PER_STEP)
        return text

    def made(self, text: str, per_step: int = FORMATTED_PER_STEP) -> str:
        """Pay for a new text. Only new texts take memory, so it is as they mount up that the output is measured."""
        size = len(text)
        self.steps -= DYNAMIC_STEPS + size // per_step
        self._unchecked += size
        if self.steps < 0 or self._unchecked > OUTPUT_SIZE:
            self._unchecked = 0
            check_size(size)
            self.check_output()
            self.spend(len(self.out))
        return text

    def check_output(self) -> None:
        check_size(sum(map(len, self.out)))
