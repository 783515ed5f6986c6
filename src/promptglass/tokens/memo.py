"""A bounded cache that is read at the speed of a dict."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_CHARACTERS = 4_000_000
_ENTRY_COST = 32


class Memo(dict[str, Value]):
    """`memo[text]` is `compute(text)`. It starts afresh when the texts that it holds grow too many or too long."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute
        self._held = 0

    def __missing__(self, text: str) -> Value:
        value = self._compute(text)
        self._held += len(text) + _ENTRY_COST
        if self._held > _CHARACTERS:
            self.clear()
            self._held = 0
        else:
            self[text] = value
        return value
