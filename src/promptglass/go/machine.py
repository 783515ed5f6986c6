"""What compiled templates call on: every operation that has to look at a value's type as it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn

from promptglass.errors import LimitError, Position, UnsupportedError
from promptglass.go.errors import CallError, TemplateError, UnknownFieldError
from promptglass.go.nodes import Lookup, Node, TemplateCall
from promptglass.go.printer import Printer
from promptglass.go.strings import byte_length, is_valid, join, quote, rejoin, replace_invalid
from promptglass.go.types import (
    ANY,
    INT,
    INVALID,
    NO_VALUE,
    STRING,
    UNOPENED,
    Function,
    Origin,
    Type,
    Value,
    View,
    concrete,
    entry,
    field_of,
    indirect,
    sorted_keys,
)
from promptglass.go.work import (
    CALL_DEPTH,
    COPIED_PER_STEP,
    DYNAMIC_STEPS,
    FORMATTED_PER_STEP,
    Measure,
    Work,
    check_size,
)
from promptglass.remarks import Remark
from promptglass.run import Run

_GO_CALL_DEPTH = 100_000


class Machine(Work, Printer):
    """One rendering, which may run several templates into the same output."""

    def __init__(self, source: str, run: Run, measure: Measure) -> None:
        Work.__init__(self, measure)
        self.source = source
        self.run = run
        self.calls: list[tuple[TemplateCall, Callable[..., None], Any]] = []

    def finish(self) -> str:
        """The output as it is once Go has put it into JSON."""
        self.check_output()
        text = "".join(self.out)
        if self.addresses:
            self.run.note(Remark("go.address"))
        if not is_valid(text) and not is_valid(text := rejoin(text)):
            self.run.note(Remark("go.invalid-utf8"))
            return replace_invalid(text)
        return text

    def prefix(self, node: Node) -> str:
        before = self.source[: node.anchor]
        line, column = before.count("\n") + 1, byte_length(before.rpartition("\n")[2])
        name = self.calls[-1][0].name if self.calls else ""
        return f"template: :{line}:{column}: executing {quote(name)} at <{node}>: "

    def fail(self, reason: str, node: Node, culprit: Node | None = None) -> NoReturn:
        """Go names the last node that it looked at; `culprit` is the one to show, where that is another."""
        raise TemplateError(self.prefix(node), reason, (culprit or node).start, (culprit or node).end)

    def decline(self, reason: Remark, node: Node) -> NoReturn:
        raise UnsupportedError(reason, Position("template", self.source, node.start, node.end))

    def origin(self, whole: Value, step: str | int) -> Origin:
        """The origin of a field, entry or element."""
        return ()

    def derive(self, text: str, sources: Sequence[Value]) -> Value:
        """A new string that shows other values."""
        copied = all([source.type is STRING for source in sources])  # noqa: C419 - a list is faster
        return Value(STRING, self.made(text, COPIED_PER_STEP if copied else FORMATTED_PER_STEP))

    def concatenate(self, *texts: str) -> str:
        check_size(sum(map(len, texts)))
        return self.made(join(texts), COPIED_PER_STEP)

    def display(self, go_type: Type, raw: Any, node: Node) -> str:
        """What an action prints for a value."""
        if go_type is STRING:
            return raw  # type: ignore[no-any-return]
        if go_type.stringer:
            return self.made(go_type.stringer(raw))
        if go_type is INVALID:
            self.notation = "<no value>"
            return self.notation
        if go_type.kind == "func":
            self.fail(f"can't print {node} of type {go_type.name}", node)
        if go_type.kind == "pointer" and raw is not None:
            go_type = go_type.elem
        return self.made(self.show(go_type, raw))

    def write(self, value: Value, node: Node) -> None:
        self.out.append(self.display(value.type, value.raw, node))

    def lookup(self, value: Value, node: Lookup, first: int, zero: bool, arguments: int, at: Node) -> Value:
        """Follow the node's names from the `first` on. With `zero`, a missing key gives its type's zero value."""
        last = len(node.names) - 1
        self.spend(DYNAMIC_STEPS * (last - first + 1))
        for index in range(first, last + 1):
            if value.type is INVALID:
                break
            value = self._field(value, node, index, zero, arguments if index == last else 0, at)
        return value

    def _field(self, holder: Value, node: Lookup, index: int, zero: bool, arguments: int, at: Node) -> Value:
        name, value = node.names[index], concrete(holder)
        go_type, raw = value.type, value.raw
        if name in go_type.methods:
            return self._method(go_type.methods[name], value, name, arguments, node, at)
        target = go_type.elem if go_type.kind == "pointer" else go_type
        field = target.fields.get(name)
        if target.kind == "map":
            if arguments:
                self.fail(f"{name} is not a method but has arguments", at, node)
            if field or (raw and name in raw and not target.fields):
                return Value(target.elem, entry(target, raw, name), self.origin(value, name))
            return Value(target.elem, target.elem.zero()) if zero else NO_VALUE
        if raw is None and (field or go_type is INVALID):
            self.fail(f"nil pointer evaluating {holder.type.name}.{name}", at, node)
        if not field:
            reason = f"can't evaluate field {name} in type {holder.type.name}"
            error = UnknownFieldError(self.prefix(at), reason, *node.name_range(index))
            error.receiver, error.name = go_type, name
            raise error
        if name[0].islower():
            self.fail(f"{name} is an unexported field of struct type {holder.type.name}", at, node)
        if arguments:
            self.fail(f"{name} has arguments but cannot be invoked as function", at, node)
        return Value(field.type, field_of(raw, field), self.origin(value, name))

    def _method(self, method: Function, receiver: Value, name: str, arguments: int, node: Node, at: Node) -> Value:
        if arguments != len(method.parameters):
            self.fail(f"wrong number of args for {name}: want {len(method.parameters)} got {arguments}", at, node)
        if method.flaw:
            self.fail(method.flaw, at, node)
        if arguments:
            self.decline(Remark("go.method", name=name), node)
        return self.call(method, name, node, receiver)

    def call(self, function: Function, name: str, node: Node, *arguments: Value) -> Value:
        steps = DYNAMIC_STEPS
        for argument in arguments:
            if argument.type is ANY and UNOPENED not in function.parameters:
                return self.call(function, name, node, *map(concrete, arguments))
            steps += len(argument.raw) // COPIED_PER_STEP if argument.type is STRING else 2
        self.spend(steps)
        try:
            return function.run(self, *arguments)
        except CallError as error:
            self.fail(f"error calling {name}: {error}", node)
        except UnsupportedError as error:
            self.decline(error.reason, node)

    def as_string(self, value: Value, at: Node) -> Value:
        """Check an argument for a parameter of type string."""
        if value.type is INVALID:
            self.fail("invalid value; expected string", at)
        if value.raw is not None:
            value = concrete(value)
        if value.type is not STRING:
            self.fail(f"wrong type for value; expected string; got {value.type.name}", at)
        return value

    def iterate(self, value: Value, pipeline: Node, variables: int, at: Node) -> Turns:
        value = indirect(value)
        go_type, raw, kind = value.type, value.raw, value.type.kind
        if kind == "int":
            if variables > 1:
                self.fail(f"can't use {raw} to iterate over more than one variable", at, pipeline)
            return Turns(max(raw, 0), ((NO_VALUE, Value(go_type, number)) for number in range(raw)))
        if kind not in ("slice", "map", "func", "invalid"):
            self.fail(f"range can't iterate over {self.argument(value)}", at, pipeline)
        if kind == "slice":
            return Turns(len(raw or ()), self.elements(value))
        keys = list(raw or ()) if kind == "func" else sorted_keys(go_type, raw)
        self.spend(len(keys))
        return Turns(len(keys), self._entries(value, keys, keys_only=kind == "func" and variables < 2))

    def elements(self, value: Value) -> Iterator[tuple[Value, Value]]:
        for index, item in enumerate(value.raw):
            yield Value(INT, index), Value(value.type.elem, item, self.origin(value, index))

    def _entries(self, value: Value, keys: list[str], keys_only: bool) -> Iterator[tuple[Value, Value]]:
        for key in keys:
            origin = self.origin(value, key)
            name = Value(STRING, key, origin)
            yield name, name if keys_only else Value(value.type.elem, entry(value.type, value.raw, key), origin)

    def enter(self, node: TemplateCall, template: Callable[..., None], dot: Any) -> None:
        """Begin a template call; popping `calls` ends it."""
        self.spend(DYNAMIC_STEPS)
        self.calls.append((node, template, dot))
        if len(self.calls) > CALL_DEPTH:
            self._overflow()

    def _overflow(self) -> NoReturn:
        """A call that leads to the very same call never ends, so Go's own error can be worked out."""
        calls = self.calls
        node, template, dot = calls[-1]
        for period in range(1, len(calls)):
            earlier = calls[-1 - period]
            if earlier[:2] == (node, template) and _same(earlier[2], dot):
                index = len(calls) - 1 - (len(calls) - 1 - _GO_CALL_DEPTH) % period
                self.calls = calls[:index]
                self.fail(f"exceeded maximum template depth ({_GO_CALL_DEPTH})", calls[index][0])
        position = Position("template", self.source, node.start, node.end)
        raise LimitError(Remark("go.too-many-calls", levels=CALL_DEPTH), position)


class Turns:
    """The keys and elements of a range, made as they are needed."""

    def __init__(self, count: int, pairs: Iterable[tuple[Value, Value]]) -> None:
        self.count = count
        self.pairs = pairs

    def __len__(self) -> int:
        # Under WebAssembly a length has 32 bits, and no allowance of steps is larger.
        return min(self.count, 2**31 - 1)

    def __iter__(self) -> Iterator[tuple[Value, Value]]:
        return iter(self.pairs)


def _same(a: Any, b: Any) -> bool:
    if type(a) is Value and type(b) is Value:
        return a.type is b.type and _same(a.raw, b.raw)
    if type(a) is View and type(b) is View:
        return a.base is b.base and (a.start, a.stop, a.limit) == (b.start, b.stop, b.limit)
    return a is b or (type(a) is type(b) and type(a) in (str, int, float) and a == b)
