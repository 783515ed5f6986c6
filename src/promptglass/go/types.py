"""Go's types, laid over plain Python objects so that no data has to be converted.

The Python object that stands for a Go value is called its `raw` form:

    bool, int, uint8, float64, string   the Python equivalent
    slice                               a list, bytes or a `View`; None for nil
    map                                 a dict, in any order; None for nil
    struct, and a pointer to one        any object with the fields' attributes; None for a nil pointer
    interface {}                        plain JSON data or a `Value`; None for nil
    func                                the dict that the iterator runs over
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

Kind = Literal["invalid", "bool", "int", "float", "string", "slice", "map", "struct", "pointer", "interface", "func"]
Origin = tuple[str, ...]
"""The paths, in the caller's input, of the data that a value shows."""


class Field(NamedTuple):
    type: Type
    attribute: str | None
    """Where the raw struct keeps it; None if the struct's own raw form stands for it."""
    key: str = ""
    """Its name in paths."""


class Function(NamedTuple):
    """A function or method. `run` takes the `Machine`, a method's receiver, and a `Value` for each argument."""

    run: Callable[..., Value]
    parameters: tuple[Type, ...]
    result: Type | None
    """None if it depends on the arguments."""
    variadic: bool = False
    flaw: str = ""
    """Go's complaint about a signature that templates cannot call."""
    direct: Callable[[Type, Any], str] | None = None
    """For a function from one argument to text: the same, from that argument's type and raw form."""


class Type:
    """One Go type. A map with `fields` is a record: it has those keys, and their values have known types."""

    def __init__(
        self,
        kind: Kind,
        name: str,
        elem: Type | None = None,
        *,
        fields: dict[str, Field] | None = None,
        stringer: Callable[[Any], str] | None = None,
        plain: Callable[[Any], Any] | None = None,
        zero: Callable[[], Any] = lambda: None,
        appended: bool = False,
        never_nil: bool = False,
        locate: Callable[[Any, Any], Origin] | None = None,
        owner: bool = False,
    ) -> None:
        self.kind = kind
        self.name = name
        self.elem = elem or self
        self.fields = fields or {}
        self.methods: dict[str, Function] = {}
        self.stringer = stringer
        self.plain = plain
        """Gives the data to encode as JSON, where that is not simply the value's parts."""
        self.zero = zero
        self.appended = appended
        """Whether such a slice was grown an element at a time, which leaves it spare capacity."""
        self.never_nil = never_nil
        self.locate = locate
        """Gives the origin of a part, from the raw whole and the part's name or index, where no path leads to it."""
        self.owner = owner
        """Whether output written during a range over such values belongs to them."""

    def __repr__(self) -> str:
        return f"<Type {self.name}>"


INVALID = Type("invalid", "<nil>")
BOOL = Type("bool", "bool", zero=bool)
INT = Type("int", "int", zero=int)
BYTE = Type("int", "uint8", zero=int)
FLOAT = Type("float", "float64", zero=float)
STRING = Type("string", "string", zero=str)
ANY = Type("interface", "interface {}")
UNOPENED = Type("interface", "reflect.Value")
"""As a parameter: takes any value, and leaves one that is in an interface there."""
BYTES = Type("slice", "[]uint8", BYTE)
ANY_SLICE = Type("slice", "[]interface {}", ANY, appended=True)
ANY_MAP = Type("map", "map[string]interface {}", ANY)

PLAIN_TYPES: dict[type, Type] = {
    type(None): INVALID,
    bool: BOOL,
    int: INT,
    float: FLOAT,
    str: STRING,
    list: ANY_SLICE,
    dict: ANY_MAP,
}


class Value:
    """A raw form with its type. `origin` and `notation` matter in traced runs only."""

    __slots__ = ("notation", "origin", "raw", "type")

    def __init__(self, type: Type, raw: Any, origin: Origin = (), notation: str | None = None) -> None:
        self.type = type
        self.raw = raw
        self.origin = origin
        self.notation = notation
        """For text: the type of a value that it shows in Go's own notation."""

    def __bool__(self) -> bool:
        """Truth as `if` sees it."""
        return self.raw is not None if self.type.kind in ("pointer", "func") else bool(self.raw)


NO_VALUE = Value(INVALID, None)
TRUTHS = (Value(BOOL, False), Value(BOOL, True))


class View:
    """`base[start:stop]` without the copy. `limit` is where its capacity ends, if a third index has set that."""

    __slots__ = ("base", "limit", "start", "stop")

    def __init__(self, base: Sequence[Any], start: int, stop: int, limit: int | None = None) -> None:
        self.base = base
        self.start = start
        self.stop = stop
        self.limit = limit

    def __len__(self) -> int:
        return self.stop - self.start

    def __iter__(self) -> Iterator[Any]:
        return map(self.base.__getitem__, range(self.start, self.stop))

    def __getitem__(self, index: int) -> Any:
        return self.base[self.start + index]


def concrete(value: Value) -> Value:
    """What an interface holds; any other value as it is."""
    if value.type is not ANY:
        return value
    raw = value.raw
    if type(raw) is Value:
        return Value(raw.type, raw.raw, value.origin)
    return Value(PLAIN_TYPES[type(raw)], raw, value.origin)


def indirect(value: Value) -> Value:
    """What an interface holds or a pointer points at. A nil one of either stays as it is."""
    if value.raw is None:
        return value
    value = concrete(value)
    return Value(value.type.elem, value.raw, value.origin) if value.type.kind == "pointer" else value


def entry(map_type: Type, raw: Any, key: str) -> Any:
    """The raw element that a map has under one of its keys."""
    return Value(map_type.fields[key].type, raw[key]) if map_type.fields else raw[key]


def sorted_keys(map_type: Type, raw: Any) -> list[str]:
    return sorted(map_type.fields or raw or ())


def field_of(raw: Any, field: Field) -> Any:
    return getattr(raw, field.attribute) if field.attribute else raw
