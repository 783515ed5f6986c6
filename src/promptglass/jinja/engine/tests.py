"""The tests that follow `is`, and that `select` and its kin name."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from promptglass.jinja.engine.operators import compare, contains
from promptglass.jinja.engine.state import Failure, NotImplementedThere, Unknown, pay_for
from promptglass.jinja.engine.values import KIND, Undefined, expect, kind_of


def _types(*kinds: str) -> frozenset[type]:
    return frozenset(python_type for python_type, kind in KIND.items() if kind in kinds)


def _has_type(types: frozenset[type], value: Any, *_: Any) -> bool:
    return type(value) in types


def _is_divisible(value: Any, divisor: Any, *_: Any) -> bool:
    expect("", "Integer", value, divisor)
    if divisor == 0:
        raise Failure("divisibleby: division by zero")
    return bool(value % divisor == 0)


def _lacks(letters: str, value: Any, *_: Any) -> bool:
    expect("", "String", value)
    pay_for(value)
    return re.search(letters, value) is None


def _is_test(name: Any, *_: Any) -> bool:
    expect("", "String", name)
    return name in TESTS


def _is_same(left: Any, right: Any, *_: Any) -> bool:
    kind = kind_of(left)
    if kind != kind_of(right) or kind == "Undefined":
        return False
    if kind == "Integer":
        return -5 <= left <= 256 and bool(left == right)
    if kind in ("None", "Boolean", "Object", "Array"):
        return left is right
    raise Unknown("sameas")


def _missing(name: str, *_: Any) -> bool:
    raise NotImplementedThere(f"{name} test not implemented")


_RELATIONS = {"eq": "eq", "equalto": "eq", "ne": "ne", "ge": "ge"}
_RELATIONS |= {"gt": "gt", "greaterthan": "gt", "lt": "lt", "lessthan": "lt"}
_ITERABLE = _types("Object", "Array", "Tuple", "String", "Undefined")

TYPE_TESTS = {
    "boolean": _types("Boolean"),
    "callable": _types("Function"),
    "defined": frozenset(KIND) - {Undefined},
    "float": _types("Float"),
    "integer": _types("Integer"),
    "iterable": _ITERABLE,
    "mapping": _types("Object"),
    "none": _types("None"),
    "number": _types("Integer", "Float"),
    "sequence": _ITERABLE,
    "string": _types("String"),
    "undefined": _types("Undefined"),
}
TESTS: dict[str, Callable[..., bool]] = {
    "divisibleby": _is_divisible,
    "escaped": partial(_missing, "escaped"),
    "even": lambda value, *_: _is_divisible(value, 2),
    "false": lambda value, *_: value is False,
    "filter": partial(_missing, "filter"),
    "in": lambda value, haystack, *_: contains(value, haystack),
    "lower": partial(_lacks, "[A-Z]"),
    "odd": lambda value, *_: not _is_divisible(value, 2),
    "sameas": _is_same,
    "test": _is_test,
    "true": lambda value, *_: value is True,
    "upper": partial(_lacks, "[a-z]"),
    **{name: partial(_has_type, types) for name, types in TYPE_TESTS.items()},
    **{name: partial(compare, getattr(operator, relation)) for name, relation in _RELATIONS.items()},
}
