"""The values that templates handle, their names in llama.cpp's messages, and their equality."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from promptglass.jinja.engine.state import STATE, Failure, Unknown, pay_for, spend, too_deep
from promptglass.jinja.engine.text import Mark, Text
from promptglass.remarks import Remark

VALUE_DEPTH = 127


class Undefined:
    __slots__ = ("hint",)
    # Calling the type gives False with no Python frame, and templates test undefined values all the time.
    __bool__ = bool

    def __init__(self, hint: str = "") -> None:
        self.hint = hint


UNDEFINED = Undefined()


class Callee:
    """A function or a macro."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise Failure("Function is not a bool value", Remark("jinja.method-as-value"))


class Function(Callee):
    """One of our functions; a method holds its value in `bound`."""

    __slots__ = ("bound", "code", "name")

    def __init__(self, name: str, code: Callable[..., Any], *bound: Any) -> None:
        self.name = name
        self.code = code
        self.bound = bound


class Macro(Callee):
    __slots__ = ("call",)

    def __init__(self, call: Callable[[dict[str, Any], list[Any], dict[str, Any]], str]) -> None:
        self.call = call


class Tuple(list[Any]):
    """A list that a template cannot change. We can, to take a deep value apart (see `State`)."""

    __slots__ = ()


class Namespace(dict[Any, Any]):
    """An object with no methods."""


class Resorted(dict[Any, Any]):
    """What `dictsort` returns. llama.cpp looks its keys up at the places that they had before sorting."""

    def get(self, *_: Any) -> NoReturn:
        raise Unknown("dictsort[key]")


class Marked:
    """A value of a traced request. Containers lose their fields when a template changes them."""

    mark: Mark


class MarkedInt(Marked, int):
    pass


class MarkedFloat(Marked, float):
    pass


class MarkedList(Marked, list[Any]):
    pass


class MarkedDict(Marked, dict[Any, Any]):
    pass


_TYPES: dict[str, tuple[type, ...]] = {
    "String": (str, Text),
    "Integer": (int, MarkedInt),
    "Float": (float, MarkedFloat),
    "Boolean": (bool,),
    "Array": (list, MarkedList),
    "Tuple": (Tuple,),
    "Object": (dict, MarkedDict, Namespace, Resorted),
    "None": (type(None),),
    "Undefined": (Undefined,),
    "Function": (Function, Macro),
}
KIND = {python_type: kind for kind, python_types in _TYPES.items() for python_type in python_types}
_CPP_NAMES = {"String": "14value_string_t", "Integer": "11value_int_t"}


def kind_of(value: Any) -> str:
    return KIND[type(value)]


def type_name(value: Any) -> str:
    return f"Undefined (hint: '{value.hint}')" if type(value) is Undefined and value.hint else kind_of(value)


def is_integer(value: Any) -> bool:
    return KIND[type(value)] == "Integer"


def is_number(value: Any) -> bool:
    return KIND[type(value)] in ("Integer", "Float")


def expect(function: str, kind: str, *values: Any) -> None:
    """Fail unless every value is of this kind. The message holds a C++ type as a Linux build spells it."""
    for value in values:
        if KIND[type(value)] != kind:
            wanted = f"St10shared_ptrIN5jinja{_CPP_NAMES[kind]}EE"
            hint = Remark("jinja.wrong-argument", wanted=kind, got=kind_of(value))
            raise Failure(f"Function '{function}' expected value of type {wanted}, got {type_name(value)}", hint)


def as_integer(value: Any) -> int:
    if not isinstance(value, (int, float)):
        raise Failure(f"{type_name(value)} is not an int value")
    return int(exact(value))


def exact(number: Any) -> Any:
    """llama.cpp computes in doubles, with rules of its own past the range in which they hold every integer."""
    if not abs(number) <= 2**53:
        raise Unknown(str(number))
    return number


def _is_mutable(value: Any) -> bool:
    return isinstance(value, (list, dict)) and type(value) is not Tuple


def like(original: list[Any], items: list[Any]) -> list[Any]:
    return Tuple(items) if type(original) is Tuple else items


def pairs_of(mapping: dict[Any, Any]) -> list[Any]:
    return list(map(Tuple, mapping.items()))


def is_hashable(value: Any, depth: int = 0) -> bool:
    """True of a scalar, and of a container that holds only scalars and such tuples."""
    if not isinstance(value, (list, dict)):
        return not isinstance(value, (Undefined, Callee))
    if depth > VALUE_DEPTH:
        raise too_deep()
    spend(16 + 8 * len(value))
    for item in value.values() if isinstance(value, dict) else value:
        if _is_mutable(item) or not is_hashable(item, depth + 1):
            return False
    return True


def as_key(value: Any) -> Any:
    if _is_mutable(value) or not is_hashable(value):
        raise Failure(f"Object key of unhashable type: {type_name(value)}")
    if type(value) is Tuple:
        raise Unknown("{(…): …}")
    pay_for(value)
    return value


def equal(left: Any, right: Any) -> bool:
    """`==`. Order counts in objects, and a container that holds a list or an object equals nothing."""
    if isinstance(left, (list, dict)):
        if kind_of(left) != kind_of(right) or len(left) != len(right) or not (is_hashable(left) and is_hashable(right)):
            return False
        if isinstance(left, dict):
            left, right = [*left, *left.values()], [*right, *right.values()]
        for pair in zip(left, right, strict=True):  # noqa: SIM110 (all() would recurse through C)
            if not equal(pair[0], pair[1]):
                return False
        return True
    if type(left) is Undefined:
        return type(right) is Undefined
    if isinstance(left, Callee) and isinstance(right, Callee):
        raise Unknown("function == function")
    pay_for(left)
    return bool(left == right)


def about_to_change(container: Any) -> None:
    if type(container) is Tuple:
        raise Failure("Attempting to modify immutable type")
    # llama.cpp turns a printed list into text only when the block around it ends.
    if id(container) in STATE.get().printed:
        raise Unknown("{{ list }}…{{ list.append(…) }}")
    if isinstance(container, Marked):
        container.mark = container.mark._replace(fields=())
