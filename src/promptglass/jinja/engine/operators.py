"""Binary and unary operators."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from promptglass.jinja.engine.printing import as_string
from promptglass.jinja.engine.state import SHORT_TEXT, Failure, Unknown, pay_for, pay_for_list, pay_for_text, spend
from promptglass.jinja.engine.text import concatenate
from promptglass.jinja.engine.values import (
    Undefined,
    as_key,
    equal,
    exact,
    is_integer,
    is_number,
    kind_of,
    type_name,
)
from promptglass.remarks import Remark

Operators = dict[str, Callable[[Any, Any], Any]]

_ORDERINGS: Operators = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC: Operators = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: a // b if is_integer(a) and is_integer(b) else _floor(a / b),
    "%": lambda a, b: int(math.fmod(a, b)) if is_integer(a) and is_integer(b) else math.fmod(a, b),
    **_ORDERINGS,
}
# The commonest cases, in which Python and llama.cpp agree.
_ON_INTEGERS = {"+": operator.add, "-": operator.sub, "==": operator.eq, "!=": operator.ne, **_ORDERINGS}
_ON_TEXT: Operators = {
    "==": operator.eq,
    "!=": operator.ne,
    "in": lambda a, b: a in b,
    "not in": lambda a, b: a not in b,
}


def _floor(number: float) -> float:
    return math.copysign(math.floor(exact(number)), number)


def binary(symbol: str, left: Any, right: Any) -> Any:
    kind = type(left)
    if kind is int is type(right) and symbol in _ON_INTEGERS and abs(left) + abs(right) < 2**53:
        return _ON_INTEGERS[symbol](left, right)
    if kind is str is type(right) and symbol in _ON_TEXT and len(right) <= SHORT_TEXT:
        return _ON_TEXT[symbol](left, right)
    if symbol in ("==", "!="):
        return equal(left, right) == (symbol == "==")
    if symbol in ("in", "not in") and _can_search(left, right):
        return contains(left, right) == (symbol == "in")
    if symbol in ("+", "~") and (isinstance(left, str) or isinstance(right, str)):
        return concatenate((_joinable(left), _joinable(right)))
    if symbol in _ARITHMETIC and is_number(left) and is_number(right):
        return _calculate(symbol, exact(left), exact(right))
    if symbol == "+" and isinstance(left, list) and isinstance(right, list):
        pay_for_list(len(left) + len(right))
        return [*left, *right]
    if symbol in _ORDERINGS and isinstance(left, str) and isinstance(right, str):
        pay_for(left)
        return _ORDERINGS[symbol](left, right)
    if symbol == "*" and {kind_of(left), kind_of(right)} == {"String", "Integer"}:
        return _repeat(left, right) if isinstance(left, str) else _repeat(right, left)
    raise _refusal(symbol, left, right)


def _can_search(needle: Any, haystack: Any) -> bool:
    if type(haystack) is Undefined:
        return True
    if type(needle) is Undefined or haystack is None:
        return False
    if needle is None or isinstance(haystack, dict):
        return True
    if isinstance(haystack, str):
        return isinstance(needle, str)
    return isinstance(haystack, list) and not isinstance(needle, list)


def contains(needle: Any, haystack: Any) -> bool:
    if isinstance(haystack, dict):
        return as_key(needle) in haystack
    pay_for(haystack)
    if isinstance(haystack, list):
        spend(4 * len(haystack))
        return any(equal(needle, item) for item in haystack)
    if type(haystack) is Undefined:
        return False
    if not isinstance(haystack, str):
        raise Failure(f"'in' test expects iterable as first argument, got {type_name(haystack)}")
    if not isinstance(needle, str):
        raise Failure(f"'in' test expects args[1] as string when args[0] is string, got args[1] as {type_name(needle)}")
    return needle in haystack


def _joinable(value: Any) -> str:
    return "" if value is None or type(value) is Undefined else as_string(value)


def _calculate(symbol: str, left: float, right: float) -> Any:
    if right == 0 and symbol in ("/", "//", "%"):
        if symbol == "/" or not (is_integer(left) and is_integer(right)):
            raise Unknown(f"{left} {symbol} {right}")
        if symbol == "//":
            raise Failure("integer division by zero")
        return 0
    return exact(_ARITHMETIC[symbol](left, right))


def _repeat(text: str, count: int) -> str:
    count = max(count, 0) if text else 0
    pay_for_text(len(text) * count)
    if type(text) is str:
        return text * count
    spend(count)
    return concatenate([text] * count)


def _refusal(symbol: str, left: Any, right: Any) -> Failure:
    if type(left) is Undefined or type(right) is Undefined:
        return Failure(f"Cannot perform operation {symbol} on undefined values", Remark("jinja.undefined-operand"))
    if left is None or right is None:
        return Failure("Cannot perform operation on null values")
    if isinstance(right, dict):
        as_key(left)  # llama.cpp tries any operator as `in` first.
    return Failure(f'Unknown operator "{symbol}" between {type_name(left)} and {type_name(right)}')


def signed(symbol: str, value: Any) -> Any:
    if not is_number(value):
        raise Failure(f"Unary {symbol} operator requires numeric operand")
    return -exact(value) if symbol == "-" else value


def compare(relation: Callable[[Any, Any], Any], left: Any, right: Any) -> bool:
    """The looser comparison of tests and sorting: a number meets a string as text, and other pairs never match."""
    if is_number(left) and is_number(right):
        return bool(relation(exact(left), exact(right)))
    if (isinstance(left, str) or is_number(left)) and (isinstance(right, str) or is_number(right)):
        pay_for(left)
        return bool(relation(as_string(left), as_string(right)))
    if isinstance(left, bool) and isinstance(right, bool):
        if relation not in (operator.eq, operator.ne):
            raise Failure("Unsupported comparison operator for bool type")
        return bool(relation(left, right))
    return False
