"""One run of a template: what it may spend, and the ways in which it can end early."""

from __future__ import annotations

import datetime
import sys
from contextvars import ContextVar
from typing import Any, TypeVar

from promptglass import limits
from promptglass.errors import LimitError
from promptglass.remarks import Remark

STEPS = 5_000_000
"""A step is about one operation of a template, one item of a list, or 32 bytes of a string."""
LIST_LENGTH = 1_000_000
MACRO_DEPTH = 64
SHORT_TEXT = 1024
"""A string up to this long costs nothing beyond the operation that handles it."""

Value = TypeVar("Value")


class Stop(Exception):
    """Ends a run. `node` is the innermost part of the template that was running."""

    node: Any = None

    def blame(self, node: Any) -> None:
        if self.node is None:
            self.node = node


class Failure(Stop):
    """llama.cpp fails here, with this message."""

    def __init__(self, message: str, hint: Remark | None = None) -> None:
        self.message = message
        self.hint = hint


class NotImplementedThere(Failure):
    """A failure that llama.cpp reports with no place."""


class Unknown(Stop):
    """We do not reproduce what llama.cpp does with this construct."""

    def __init__(self, construct: str) -> None:
        self.construct = construct


class Exhausted(Stop):
    """The run passes a limit."""

    def __init__(self, reason: Remark) -> None:
        self.reason = reason


class PartsNeeded(Exception):
    """The result depends on how a string was put together, which only a traced run knows."""


class State:
    __slots__ = ("depth", "moment", "nested", "printed", "steps", "traced", "uses")

    def __init__(self, steps: int, moment: datetime.datetime, *, traced: bool = False) -> None:
        self.steps = steps
        self.moment = moment
        self.traced = traced
        self.depth = 0
        self.nested: dict[int, list[Any] | dict[Any, Any]] = {}
        self.printed: dict[int, list[Any]] = {}
        self.uses: dict[tuple[int, str], Any] | None = None
        """In a watched run, each value that the template touched, by its id and how."""

    def __del__(self) -> None:
        # Python frees a value recursively, and under WebAssembly a deep one overflows the stack.
        for container in self.nested.values():
            container.clear()


STATE: ContextVar[State] = ContextVar("state")
_BETWEEN_RUNS = State(sys.maxsize, datetime.datetime.min)


def spend(steps: int) -> None:
    state = STATE.get(_BETWEEN_RUNS)
    state.steps -= steps
    if state.steps < 0:
        raise too_many_steps()


def nested(value: Value) -> Value:
    """Call this on whatever a template puts inside another value, so that the run can take it apart at its end."""
    if isinstance(value, (list, dict)):
        STATE.get().nested[id(value)] = value
    return value


def too_many_steps() -> Exhausted:
    return Exhausted(Remark("jinja.too-many-steps"))


def too_deep() -> LimitError:
    return LimitError(Remark("jinja.too-deep"))


def pay_for_text(length: int) -> None:
    """Call this before making a string of this length."""
    if length > limits.OUTPUT_SIZE:
        raise Exhausted(Remark("jinja.too-much-text", limit=limits.OUTPUT_SIZE // limits.MIB))
    spend(length >> 5)


def pay_for_list(length: int) -> None:
    """Call this before making a list of this length."""
    if length > LIST_LENGTH:
        raise Exhausted(Remark("jinja.too-many-items", limit=LIST_LENGTH))
    spend(length)


def pay_for(value: Any) -> None:
    """Charge for one pass over a value."""
    if isinstance(value, str):
        if len(value) > SHORT_TEXT:
            pay_for_text(len(value))
    elif isinstance(value, (list, dict)):
        pay_for_list(len(value))
