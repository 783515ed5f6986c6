"""Go's rules for decoding JSON into typed values, as shapes that `schema.py` puts together.

Keys match whatever their case, unknown ones are skipped, null leaves most values alone, and a repeated key decodes
on top of the earlier value. Go reads on after a wrong type and reports the first one, unless a type with a decoder
of its own fails later: that ends the reading, and is what it reports.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from typing import Any

from promptglass.limits import JSON_DEPTH
from promptglass.request.faults import KINDS, Fault, Mismatch, NotAnObject
from promptglass.request.tree import Number, too_deep
from promptglass.request.types import Json

Steps = tuple[str | int, ...]


class Shape:
    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        """The Go value for the tree `value`; `earlier` is what the same place held before."""
        raise NotImplementedError

    def skipped(self, value: Any, steps: Steps) -> Iterator[Steps]:
        """The keys in `value` that decoding passes over."""
        return iter(())


class Custom(Shape):
    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self.convert = convert

    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        return self.convert(value)


class Scalar(Shape):
    def __init__(self, kind: type, go_type: str, *, pointer: bool = False) -> None:
        self.kind, self.go_type, self.pointer = kind, go_type, pointer

    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        if type(value) is self.kind:
            return value
        if value is None:
            return None if self.pointer else earlier or self.kind()
        raise Mismatch(value, self.go_type, KINDS[self.kind])


class Integer(Shape):
    def __init__(self, go_type: str = "int", bounds: range = range(-(2**63), 2**63)) -> None:
        self.go_type, self.bounds = go_type, bounds

    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        if value is None:
            return earlier or 0
        if type(value) is not Number:
            raise Mismatch(value, self.go_type, "integer")
        digits = value.removeprefix("-") if self.bounds.start else value
        if not digits.isdigit() or len(digits) > 20 or int(value) not in self.bounds:
            raise Mismatch(value, self.go_type, "integer", quote_number=True)
        return int(value)


def decode_float(value: Any) -> float | None:
    if value is None:
        return None
    if type(value) is not Number:
        raise Mismatch(value, "float64", "number")
    if math.isinf(number := float(value)):
        raise Mismatch(value, "float64", "number", quote_number=True)
    return number


class Anything(Shape):
    """Go's `any`. Go always shows a map's keys sorted, so they are sorted once, here."""

    def decode(self, value: Any, earlier: Any, depth: int) -> Json:
        kind = type(value)
        if kind is Number:
            return decode_float(value)
        if kind is not tuple and kind is not list:
            return value
        if depth >= JSON_DEPTH:
            raise too_deep()
        if kind is list:
            return [self.decode(item, None, depth + 1) for item in value]
        members = {key: self.decode(item, None, depth + 1) for key, item in value}
        return dict(sorted(members.items())) if len(members) > 1 else members


class Verbatim(Shape):
    """JSON that Ollama passes on unread, so that order and integers survive."""

    def decode(self, value: Any, earlier: Any, depth: int) -> Json:
        if depth > JSON_DEPTH:
            raise too_deep()
        if type(value) is list:
            return [self.decode(item, None, depth + 1) for item in value]
        if type(value) is tuple:
            return {key: self.decode(item, None, depth + 1) for key, item in value}
        if type(value) is Number:
            return json.loads(value) if len(value) <= 20 else float(value)
        return value


class Slice(Shape):
    def __init__(self, element: Shape, go_type: str) -> None:
        self.element, self.go_type = element, go_type

    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        if type(value) is not list:
            if value is None:
                return None
            raise Mismatch(value, self.go_type, "array")
        if depth >= JSON_DEPTH:
            raise too_deep()
        decode, fault = self.element.decode, None
        items: list[Any] = []
        depth += 1
        for item in value:
            try:
                items.append(
                    decode(item, earlier[len(items)] if earlier and len(items) < len(earlier) else None, depth)
                )
            except Fault as error:
                fault = error.within(len(items), fault)
                items.append(None)
        if fault:
            raise fault
        return items

    def skipped(self, value: Any, steps: Steps) -> Iterator[Steps]:
        for index, item in enumerate(value or ()):
            yield from self.element.skipped(item, (*steps, index))


class OrderedMap(Shape):
    """The map that Ollama uses to keep keys in order. It has a decoder of its own, with its own message."""

    def __init__(self, element: Shape) -> None:
        self.element = element

    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        if type(value) is not tuple:
            if value is None:
                return None
            raise NotAnObject(value).escalate()
        if depth >= JSON_DEPTH:
            raise too_deep()
        members = {}
        for key, item in value:
            try:
                members[key] = self.element.decode(item, None, depth + 1)
            except Fault as error:
                error.escalate().within(key, None)
        return members

    def skipped(self, value: Any, steps: Steps) -> Iterator[Steps]:
        for key, item in value or ():
            yield from self.element.skipped(item, (*steps, key))


STRING = Scalar(str, "string")
Fields = dict[str, tuple[str | None, Shape]]


class Struct(Shape):
    """`fields` maps a JSON key to the attribute that gets it (None: only checked) and its shape."""

    def __init__(
        self,
        make: Callable[[], Any],
        go_type: str,
        fields: Fields,
        *,
        pointer: bool = False,
        own_decoder: bool = False,
    ) -> None:
        self.make, self.go_type, self.fields = make, go_type, fields
        self.pointer, self.own_decoder = pointer, own_decoder
        self.go_name = "" if go_type.startswith("struct") else go_type.partition(".")[2]
        self.strings = {key: name for key, (name, shape) in fields.items() if name and shape is STRING}

    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        target = self.make() if earlier is None or self.own_decoder else earlier
        if type(value) is not tuple:
            if value is None:
                return None if self.pointer else target
            raise self.leaving(Mismatch(value, self.go_type, "object"))
        strings, fault = self.strings, None
        for key, item in value:
            if type(item) is str and key in strings:
                setattr(target, strings[key], item)
            elif field := self.fields.get(key) or self.fields.get(fold(key)):
                name, shape = field
                try:
                    if name:
                        setattr(target, name, shape.decode(item, getattr(target, name), depth + 1))
                    else:
                        shape.decode(item, None, depth + 1)
                except Fault as error:
                    fault = self.blame(error, key, fault)
        if fault:
            raise self.leaving(fault)
        return target

    def blame(self, fault: Fault, key: str, earlier: Fault | None) -> Fault:
        fault.go_fields.insert(0, fold(key))
        if not fault.struct_known:
            fault.go_struct, fault.struct_known = self.go_name, True
        if fault.final:
            self.leaving(fault)
        return fault.within(key, earlier)

    def leaving(self, fault: Fault) -> Fault:
        return fault.escalate() if self.own_decoder else fault

    def skipped(self, value: Any, steps: Steps) -> Iterator[Steps]:
        for key, item in value or ():
            if field := self.fields.get(fold(key)):
                yield from field[1].skipped(item, (*steps, key))
            else:
                yield (*steps, key)


def fold(key: str) -> str:
    """The spelling that a field has in our tables, for any key that Go matches with it."""
    # The long s and the Kelvin sign are the only other letters that Go folds to ASCII ones; lower() does the second.
    folded = key.replace("ſ", "s").lower()
    return "anyOf" if folded == "anyof" else folded
