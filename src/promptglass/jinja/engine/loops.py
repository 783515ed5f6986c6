"""What a `for` goes over, and its `loop` variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from promptglass.jinja.engine.state import Failure, pay_for, spend
from promptglass.jinja.engine.values import Namespace, Undefined, pairs_of, type_name
from promptglass.remarks import Remark

LOOP = "(loop)"
"""The key, which no template can spell, under which a scope holds the index and the items of its loop."""

_NO_PREVIOUS, _NO_NEXT = Undefined("previtem"), Undefined("nextitem")

LOOP_MEMBERS: dict[str, Callable[[tuple[int, Sequence[Any]]], Any]] = {
    "index": lambda loop: loop[0] + 1,
    "index0": lambda loop: loop[0],
    "revindex": lambda loop: len(loop[1]) - loop[0],
    "revindex0": lambda loop: len(loop[1]) - loop[0] - 1,
    "first": lambda loop: loop[0] == 0,
    "last": lambda loop: loop[0] == len(loop[1]) - 1,
    "length": lambda loop: len(loop[1]),
    "previtem": lambda loop: loop[1][loop[0] - 1] if loop[0] else _NO_PREVIOUS,
    "nextitem": lambda loop: loop[1][loop[0] + 1] if loop[0] + 1 < len(loop[1]) else _NO_NEXT,
}


class Continue(Exception):
    pass


class Break(Exception):
    pass


def loop_object(index: int, items: Sequence[Any]) -> Namespace:
    spend(32)
    return Namespace({name: member((index, items)) for name, member in LOOP_MEMBERS.items()})


def items_of(value: Any, *, unpacked: bool) -> list[Any]:
    """An object gives its keys, or its pairs to a loop with two variables."""
    if type(value) is Undefined:
        return []
    if not isinstance(value, (list, dict)):
        hint = Remark("jinja.loop-over-text") if isinstance(value, str) else None
        raise Failure(f"Expected iterable or object type in for loop: got {type_name(value)}", hint)
    pay_for(value)
    return pairs_of(value) if unpacked and isinstance(value, dict) else list(value)


def check_unpacking(value: Any, count: int, where: str = "") -> None:
    if not isinstance(value, list):
        raise Failure(f"Cannot unpack non-iterable type{where}: {type_name(value)}")
    if len(value) != count:
        raise Failure(f"Too {'few' if len(value) < count else 'many'} items to unpack{where}")
