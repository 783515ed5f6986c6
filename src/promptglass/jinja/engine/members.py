"""`value.name`, `value[key]`, slices and filters. A filter is a method of the value's kind under another syntax."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from promptglass.jinja.engine.collection_methods import LIST_METHODS, OBJECT_METHODS, attribute_of
from promptglass.jinja.engine.printing import as_string, to_json, with_mark_of
from promptglass.jinja.engine.state import SHORT_TEXT, Failure, Unknown, nested, pay_for, spend
from promptglass.jinja.engine.string_methods import STRING_METHODS
from promptglass.jinja.engine.text import decode, fuse
from promptglass.jinja.engine.values import (
    KIND,
    UNDEFINED,
    Function,
    Namespace,
    Undefined,
    as_integer,
    as_key,
    exact,
    expect,
    is_hashable,
    kind_of,
    like,
    type_name,
)
from promptglass.remarks import Remark

Methods = dict[str, Callable[..., Any]]

NO_MEMBER = Undefined("object_property")
_ALIASES = {"count": "length", "d": "default", "e": "escape", "trim": "strip"}
_TEXT_FILTERS = frozenset(("capitalize", "lower", "replace", "strip", "title", "upper", "wordcount"))
# These take the same time whatever the size of the value, and what they return exists already.
_FREE = frozenset(("append", "default", "first", "get", "last", "length", "pop", "safe"))


def _default(value: Any, fallback: Any, /, boolean: Any = False) -> Any:
    """None counts as undefined."""
    missing = not value if boolean else value is None or type(value) is Undefined
    return fallback if missing else value


def _map(items: Any, /, *args: Any, **kwargs: Any) -> Any:
    spend(16 * len(items))
    if not args:
        attribute, default = kwargs["attribute"], kwargs.get("default", UNDEFINED)
        return like(items, [nested(attribute_of(item, attribute, default)) for item in items])
    if not isinstance(args[0], str):
        raise Failure("map: filter name must be a string")
    if args[0] == "map":
        raise Unknown("map('map')")
    return like(items, [nested(apply_filter(args[0], item, args[1:], kwargs)) for item in items])


def take_slice(value: Any, start: Any, stop: Any, step: Any, /) -> Any:
    expect("slice", "Integer", start)
    stop, step = as_integer(stop), as_integer(step)
    if step == 0:
        raise Failure("slice step cannot be zero")
    if step < 0:
        # Going backwards, a stop of -1 means "to the start", not the last item.
        start, stop = max(start, -len(value)), None if stop == -1 else stop
    result = value[exact(start) : stop : step]
    return fuse(result, like=value) if isinstance(result, str) else like(value, result)


def _nothing(_: Undefined, /) -> str:
    return ""


def _giving(make: Callable[[], Any], names: str) -> Methods:
    return dict.fromkeys(names.split(), lambda *_, **__: make())


def _scalar(to_text: Callable[[Any], str]) -> Methods:
    return {"default": _default, "tojson": to_json, "string": to_text, "safe": to_text}


_CONVERSIONS: Methods = {
    "int": lambda value, /, *_, **__: as_integer(value),
    "float": lambda value, /, *_: float(value),
}
_NUMBERS: Methods = {**_CONVERSIONS, "abs": lambda value, /: -value if value < 0 else value}
_SEQUENCES: Methods = {"default": _default, "slice": take_slice}
_LISTS = LIST_METHODS | _SEQUENCES | {"map": _map}
_OF_UNDEFINED: Methods = {
    "default": _default,
    "join": lambda _, /, d="", attribute="": "",
    "strip": lambda _, /, chars="": "",
}
_OF_UNDEFINED |= dict.fromkeys(("capitalize", "lower", "title", "upper"), _nothing)
_OF_UNDEFINED |= _giving(list, "items list map reject rejectattr reverse select selectattr sort unique")
_OF_UNDEFINED |= _giving(str, "replace safe string truncate") | _giving(int, "length sum wordcount")
_OF_UNDEFINED |= _giving(Undefined, "first last max min")
_BY_KIND: dict[str, Methods] = {
    "String": STRING_METHODS | _SEQUENCES,
    "Array": _LISTS,
    "Tuple": _LISTS,
    "Object": OBJECT_METHODS,
    "Integer": _scalar(to_json) | _NUMBERS,
    "Float": _scalar(lambda value: with_mark_of(value, repr(value))) | _NUMBERS,
    "Boolean": _scalar(as_string) | _CONVERSIONS,
    "None": _scalar(as_string) | _giving(list, "items map reject rejectattr select selectattr unique"),
    "Undefined": _OF_UNDEFINED,
}
METHODS = {python_type: _BY_KIND[kind] for python_type, kind in KIND.items() if kind != "Function"}
METHODS[Namespace] = {}


def find_method(value: Any, name: str) -> Callable[..., Any] | None:
    methods = METHODS.get(type(value))
    if methods is None:
        raise Failure("Function has no builtins", Remark("jinja.method-as-value"))
    return methods.get(name)


def require_method(value: Any, name: str) -> Callable[..., Any]:
    code = find_method(value, name)
    if code is None:
        hint = Remark("jinja.unknown-filter", name=decode(name), kind=kind_of(value))
        raise Failure(f"Unknown (built-in) filter '{name}' for type {type_name(value)}", hint)
    return code


def invoke(name: str, code: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Call one of our functions. Their signatures say which calls we reproduce; any other is declined."""
    if name not in _FREE:
        for value in args:
            if type(value) is not str or len(value) > SHORT_TEXT:
                pay_for(value)
    try:
        return code(*args, **kwargs)
    except (TypeError, LookupError, OverflowError):
        shown = [*map(kind_of, args), *(f"{decode(key)}={kind_of(value)}" for key, value in kwargs.items())]
        raise Unknown(f"{name}({', '.join(shown)})") from None


def apply_filter(name: str, value: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    name = _ALIASES.get(name, name)
    if name in _TEXT_FILTERS and type(value) not in (str, Undefined):
        value = as_string(value)
    return invoke(name, require_method(value, name), (value, *args), kwargs)


def get_attribute(value: Any, name: str) -> Any:
    """A method hides a key of the same name."""
    code = find_method(value, name)
    if code is not None:
        return Function(name, code, nested(value))
    if type(value) is Undefined:
        return NO_MEMBER
    found = value.get(name, UNDEFINED) if isinstance(value, dict) else UNDEFINED
    return Undefined(name) if type(found) is Undefined else found


def get_item(value: Any, key: Any) -> Any:
    """A method stands in for a key that is missing."""
    if type(key) is Undefined:
        return NO_MEMBER
    if not is_hashable(key):
        raise Failure(f"Type: {type_name(key)} is not allowed as object key")
    if type(value) is Undefined:
        return NO_MEMBER
    if isinstance(value, dict):
        found = value.get(as_key(key), UNDEFINED)
        if type(found) is not Undefined:
            return found
        if not isinstance(key, str):
            return Undefined(as_string(key))
    if isinstance(key, str):
        return get_attribute(value, key)
    if not isinstance(value, (str, list)):
        raise Failure(f"Cannot access property with non-string: got {type_name(key)}")
    # A negative index works on lists only.
    lowest = -len(value) if isinstance(value, list) else 0
    return value[key] if isinstance(key, int) and lowest <= key < len(value) else NO_MEMBER
