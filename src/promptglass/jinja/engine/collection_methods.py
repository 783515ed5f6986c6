"""The filters and methods of lists and objects. All of them return lists, and sorting minds case."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from promptglass.jinja.engine.operators import binary, compare
from promptglass.jinja.engine.printing import as_string, note_all, to_json
from promptglass.jinja.engine.state import Failure, NotImplementedThere, Unknown, nested, pay_for, spend
from promptglass.jinja.engine.tests import TESTS
from promptglass.jinja.engine.text import concatenate, fuse
from promptglass.jinja.engine.values import (
    UNDEFINED,
    Resorted,
    Undefined,
    about_to_change,
    as_integer,
    as_key,
    exact,
    expect,
    is_number,
    kind_of,
    like,
    pairs_of,
)

# C++ sorts this many items by insertion, which keeps ties in order. Past it, their order depends on the build.
_STABLE_SORT = 16


def attribute_of(item: Any, attribute: Any, default: Any = UNDEFINED) -> Any:
    """One key or index: a dotted name is not followed."""
    if isinstance(item, dict) and type(attribute) is not Undefined:
        return item.get(as_key(attribute), default)
    if isinstance(attribute, str) and attribute.isascii() and attribute.isdigit():
        attribute = int(attribute[:20])
    if isinstance(item, list) and isinstance(attribute, int) and -len(item) <= attribute < len(item):
        return item[attribute]
    return default


def _keys(items: Sequence[Any], attribute: Any) -> list[Any]:
    spend(8 * len(items))
    return list(items) if type(attribute) is Undefined else [attribute_of(item, attribute) for item in items]


def _choose(name: str, items: Sequence[Any], /, *args: Any) -> list[Any]:
    attribute: Any = UNDEFINED
    if name.endswith("attr"):
        attribute, args = args[0], args[1:]
        expect(name, "String", attribute)
    test: Callable[..., bool] = bool
    if args:
        expect(name, "String", args[0])
        if args[0] not in TESTS:
            raise Failure(f"{name}: unknown test '{args[0]}'")
        test = TESTS[args[0]]
    wanted, rest = name.startswith("select"), args[1:]
    return [item for item, key in zip(items, _keys(items, attribute), strict=True) if test(key, *rest) == wanted]


def _join(items: Sequence[Any], /, d: Any = UNDEFINED, attribute: Any = UNDEFINED) -> str:
    separator = "" if type(d) is Undefined else as_string(d)
    out: list[str] = []
    for key in _keys(items, attribute):
        if not isinstance(key, str) and not is_number(key):
            raise Failure("join() can only join arrays of strings or numerics")
        out += (separator, as_string(key))
    return fuse(concatenate(out[1:]))


def _sum(items: Sequence[Any], /, attribute: Any = UNDEFINED, start: Any = 0) -> Any:
    total = start
    for key in [0, *_keys(items, attribute)]:
        if not (is_number(key) and is_number(total)):
            raise Unknown(f"[{kind_of(key)}]|sum")
        total = binary("+", total, key)
    return total


def _order(keys: list[Any], reverse: Any) -> list[int]:
    """The indexes of the keys, in sorted order."""
    reverse = bool(reverse)
    kinds = {"Number" if is_number(key) else kind_of(key) for key in keys}
    if len(keys) < 2 or (len(keys) <= _STABLE_SORT and not kinds & {"String", "Number", "Boolean"}):
        return list(range(len(keys)))
    if kinds not in ({"String"}, {"Number"}) or len(keys) > max(_STABLE_SORT, len(set(keys))):
        raise Unknown("sort")
    for key in keys:
        pay_for(key if isinstance(key, str) else exact(key))
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)


def _sort(items: Any, /, reverse: Any = False, case_sensitive: Any = False, attribute: Any = UNDEFINED) -> Any:
    return like(items, [items[index] for index in _order(_keys(items, attribute), reverse)])


def _extreme(beats: Any, items: Sequence[Any], /, case_sensitive: Any = False, attribute: Any = UNDEFINED) -> Any:
    keys, best = _keys(items, attribute), 0
    for index, key in enumerate(keys):
        if compare(beats, key, keys[best]):
            best = index
    return items[best] if items else UNDEFINED


def _unique(items: Sequence[Any], /, case_sensitive: Any = False, attribute: Any = UNDEFINED) -> list[Any]:
    kept: list[tuple[Any, Any]] = []
    for item, key in zip(items, _keys(items, attribute), strict=True):
        spend(8 * len(kept))
        if not any(compare(operator.eq, seen, key) for seen, _ in kept):
            kept.append((key, item))
    return [item for _, item in kept]


def _append(items: list[Any], item: Any, /) -> list[Any]:
    about_to_change(items)
    items.append(nested(item))
    return items


def _pop(items: list[Any], index: Any = -1, /) -> Any:
    index = as_integer(index)
    about_to_change(items)
    index += len(items) if index < 0 else 0
    if not 0 <= index < len(items):
        raise Failure(f"Index {index} out of bounds for array of size {len(items)}")
    spend((len(items) - index) >> 4)
    return items.pop(index)


def _string(value: Any, /) -> str:
    note_all(value)
    return as_string(value)


def _get(mapping: dict[Any, Any], key: Any, default: Any = None, /) -> Any:
    if not isinstance(key, str):
        raise Failure("get: second argument must be a string (key)")
    return mapping.get(key, default)


def _dictsort(mapping: Any, /, case_sensitive: Any = False, by: Any = "key", reverse: Any = False) -> dict[Any, Any]:
    """It gives an object, not a list of pairs."""
    pairs = pairs_of(mapping)
    order = _order(_keys(pairs, int(by == "value")), reverse)
    return (dict if order == sorted(order) else Resorted)(pairs[index] for index in order)


def _join_object(*_: Any, **__: Any) -> str:
    raise NotImplementedThere("object join not implemented")


LIST_METHODS: dict[str, Callable[..., Any]] = {
    "append": _append,
    "first": lambda items, /: items[0] if items else UNDEFINED,
    "join": _join,
    "last": lambda items, /: items[-1] if items else UNDEFINED,
    "length": len,
    "list": lambda items, /: list(items),
    "max": partial(_extreme, operator.gt),
    "min": partial(_extreme, operator.lt),
    "pop": _pop,
    "reverse": lambda items, /: like(items, items[::-1]),
    "sort": _sort,
    "string": _string,
    "sum": _sum,
    "tojson": to_json,
    "unique": _unique,
    **{name: partial(_choose, name) for name in ("select", "reject", "selectattr", "rejectattr")},
}

OBJECT_METHODS: dict[str, Callable[..., Any]] = {
    "dictsort": _dictsort,
    "get": _get,
    "items": pairs_of,
    "join": _join_object,
    "keys": lambda mapping, /: list(mapping),
    "length": len,
    "list": lambda mapping, /: list(mapping),
    "string": _string,
    "tojson": to_json,
    "values": lambda mapping, /: list(mapping.values()),
}
