"""The built-in functions len, index and slice."""

from __future__ import annotations

from typing import Any

from promptglass.errors import UnsupportedError
from promptglass.go.errors import CallError
from promptglass.go.machine import Machine
from promptglass.go.strings import byte_length, from_bytes, to_bytes
from promptglass.go.types import BYTE, INT, INVALID, STRING, Type, Value, View, concrete, entry, indirect
from promptglass.remarks import Remark

_SURE_CAPACITY = 8
"""Up to here a slice's capacity doubles as it grows; beyond, the size classes of Go's allocator play a part."""


def length(machine: Machine, value: Value) -> Value:
    if value.type is INVALID:
        raise CallError("reflect: call of reflect.Value.Type on zero Value")
    value = _dereference(value, "len")
    if value.type is STRING:
        return Value(INT, byte_length(machine.read(value.raw)))
    if value.type.kind not in ("slice", "map"):
        raise CallError(f"len of type {value.type.name}")
    return Value(INT, len(value.type.fields or value.raw or ()))


def _dereference(value: Value, function: str) -> Value:
    if value.raw is None and value.type.kind in ("pointer", "interface"):
        raise CallError(f"{function} of nil pointer")
    return indirect(value)


def index(machine: Machine, value: Value, *keys: Value) -> Value:
    if value.type is INVALID:
        raise CallError("index of untyped nil")
    for key in keys:
        value = _dereference(value, "index")
        if value.type.kind == "map":
            value = _entry(machine, value, key)
        elif value.type.kind in ("slice", "string"):
            value = _element(machine, value, key)
        else:
            raise CallError(f"can't index item of type {value.type.name}")
    return value


def _entry(machine: Machine, value: Value, key: Value) -> Value:
    if key.type is INVALID:
        raise CallError("value is nil; should be of type string")
    if key.type is not STRING:
        raise CallError(f"value has type {key.type.name}; should be string")
    elem = value.type.elem
    if key.raw not in (value.type.fields or value.raw or ()):
        return Value(elem, elem.zero())
    return Value(elem, entry(value.type, value.raw, key.raw), machine.origin(value, key.raw))


def _element(machine: Machine, value: Value, key: Value) -> Value:
    is_string = value.type is STRING
    items = to_bytes(machine.read(value.raw)) if is_string else value.raw or ()
    position = _bounded(key, len(items))
    if position == len(items):
        raise CallError(f"reflect: {value.type.kind} index out of range")
    return Value(BYTE if is_string else value.type.elem, items[position], machine.origin(value, position))


def _bounded(key: Value, most: int) -> int:
    if key.type.kind != "int":
        raise CallError(f"cannot index slice/array with {'nil' if key.type is INVALID else 'type ' + key.type.name}")
    if not 0 <= key.raw <= most:
        raise CallError(f"index out of range: {key.raw}")
    return int(key.raw)


def slice_of(machine: Machine, value: Value, *keys: Value) -> Value:
    """Unlike `index`, it does not take its keys out of their interfaces."""
    value = concrete(value)
    if value.type is INVALID:
        raise CallError("slice of untyped nil")
    value = _dereference(value, "slice")
    if len(keys) > 3:
        raise CallError(f"too many slice indexes: {len(keys)}")
    if value.type is STRING:
        if len(keys) == 3:
            raise CallError("cannot 3-index slice a string")
        data = to_bytes(value.raw)
        start, stop, _ = _bounds(keys, len(data), len(data))
        return machine.derive(from_bytes(data[start:stop]), [value])
    if value.type.kind != "slice":
        raise CallError(f"can't slice item of type {value.type.name}")
    return Value(value.type, _view(machine, value.type, value.raw, keys), value.origin)


def _bounds(keys: tuple[Value, ...], size: int, capacity: int) -> tuple[int, int, int | None]:
    given = [_bounded(key, capacity) for key in keys]
    start, stop = given[0] if given else 0, given[1] if len(given) > 1 else size
    limit = given[2] if len(given) > 2 else None
    for low, high in ((start, stop), (stop, limit)):
        if high is not None and low > high:
            raise CallError(f"invalid slice index: {low} > {high}")
    return start, stop, limit


def _view(machine: Machine, go_type: Type, raw: Any, keys: tuple[Value, ...]) -> View | None:
    """A slice may reach past its end, into the zero values of its spare capacity."""
    view = raw if type(raw) is View else View(raw or (), 0, len(raw or ()))
    base, capacity = view.base, view.limit
    if capacity is None:
        reach = max((view.start + key.raw for key in keys if key.type.kind == "int"), default=0)
        capacity = _capacity(go_type, len(base), reach)
    start, stop, limit = _bounds(keys, len(view), capacity - view.start)
    if raw is None:
        return None
    if view.start + stop > len(base):
        machine.spend(len(base))
        base = [*base, *(go_type.elem.zero() for _ in range(capacity - len(base)))]
    return View(base, view.start + start, view.start + stop, view.limit if limit is None else view.start + limit)


def _capacity(go_type: Type, size: int, reach: int) -> int:
    if go_type.elem is BYTE:
        if go_type.appended:
            return size + -size % 3  # Room was made for whole groups of base64.
    elif not go_type.appended or not size:
        return size
    elif size <= _SURE_CAPACITY:
        return 1 << (size - 1).bit_length()
    if size < reach <= 3 * size + 16:
        raise UnsupportedError(Remark("go.capacity"))
    return size
