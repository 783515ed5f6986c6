"""The built-in functions eq, ne, lt, le, gt and ge."""

from __future__ import annotations

from promptglass.go.errors import CallError
from promptglass.go.machine import Machine
from promptglass.go.strings import to_bytes
from promptglass.go.types import INVALID, STRING, TRUTHS, Value
from promptglass.go.verbs import Spec

_BASIC = ("bool", "int", "float", "string")


def eq(machine: Machine, first: Value, *others: Value) -> Value:
    if not others:
        raise CallError("missing argument for comparison")
    for other in others:
        if _equal(machine, first, other):
            return TRUTHS[True]
    return TRUTHS[False]


def ne(machine: Machine, a: Value, b: Value) -> Value:
    return TRUTHS[not _equal(machine, a, b)]


def lt(machine: Machine, a: Value, b: Value) -> Value:
    return TRUTHS[_less(a, b)]


def le(machine: Machine, a: Value, b: Value) -> Value:
    return TRUTHS[_less(a, b) or a.raw == b.raw]


def gt(machine: Machine, a: Value, b: Value) -> Value:
    return TRUTHS[not le(machine, a, b).raw]


def ge(machine: Machine, a: Value, b: Value) -> Value:
    return TRUTHS[not _less(a, b)]


def _equal(machine: Machine, a: Value, b: Value) -> bool:
    kind, other_kind = a.type.kind, b.type.kind
    if kind == other_kind and kind in _BASIC:
        return bool(a.raw == b.raw)
    if INVALID in (a.type, b.type):
        return a.raw is None and b.raw is None
    if kind in _BASIC or other_kind in _BASIC:
        raise _incompatible(a, b)
    if kind != other_kind:
        first = machine.argument(a, Spec("s"))
        raise CallError(f"non-comparable types {first}: {a.type.name}, {b.type.name}: {machine.argument(b)}")
    if a.raw is None or b.raw is None or kind == "pointer":
        return a.raw is b.raw and (a.raw is None or a.type is b.type)
    # Of the structs that templates meet, each holds a slice or a map.
    raise CallError(f"non-comparable type {machine.argument(b, Spec('s'))}: {b.type.name}")


def _less(a: Value, b: Value) -> bool:
    if a.type.kind in _BASIC and b.type.kind in _BASIC:
        if a.type.kind != b.type.kind:
            raise _incompatible(a, b)
        if a.type.kind != "bool":
            return to_bytes(a.raw) < to_bytes(b.raw) if a.type is STRING else bool(a.raw < b.raw)
    raise CallError("invalid type for comparison")


def _incompatible(a: Value, b: Value) -> CallError:
    return CallError(f"incompatible types for comparison: {a.type.name} and {b.type.name}")
