"""The functions that every Go template has."""

from __future__ import annotations

from collections.abc import Callable

from promptglass.go import comparisons, sequences
from promptglass.go.errors import CallError
from promptglass.go.fmt import Formatter, print_values
from promptglass.go.machine import Machine
from promptglass.go.strings import is_print, to_bytes
from promptglass.go.types import ANY, BOOL, INT, INVALID, STRING, TRUTHS, UNOPENED, Function, Value, indirect
from promptglass.go.work import DYNAMIC_STEPS, FORMATTED_PER_STEP

_HTML = {"\0": "\ufffd", '"': "&#34;", "'": "&#39;", "&": "&amp;", "<": "&lt;", ">": "&gt;"}


def _print(machine: Machine, *values: Value) -> Value:
    return machine.derive(print_values(machine, values), values)


def _println(machine: Machine, *values: Value) -> Value:
    return machine.derive(print_values(machine, values, line=True), values)


def _printf(machine: Machine, template: Value, *values: Value) -> Value:
    machine.spend(4 * DYNAMIC_STEPS * template.raw.count("%"))
    formatter = Formatter(machine, template.raw, values)
    return machine.derive(formatter.format(), [template, *formatter.used])


def _escaper(escape: Callable[[str], str]) -> Function:
    def run(machine: Machine, *values: Value) -> Value:
        printable = [Value(STRING, "<no value>") if value.type is INVALID else indirect(value) for value in values]
        text = print_values(machine, printable)
        machine.spend(len(text) // FORMATTED_PER_STEP)
        table = {ord(char): escape(char) for char in set(text)}
        return machine.derive(text.translate(table), values)

    return Function(run, (ANY,), STRING, variadic=True)


def _js(char: str) -> str:
    if char in "\\'\"":
        return "\\" + char
    is_stray_byte = "\udc80" <= char <= "\udcff"
    if char in "<>&=" or not (is_print(char) or char == "\x7f" or is_stray_byte):
        return f"\\u{ord(char):04X}"
    return char


def _urlquery(char: str) -> str:
    if (char.isascii() and char.isalnum()) or char in "-_.~":
        return char
    return "+" if char == " " else "".join(f"%{byte:02X}" for byte in to_bytes(char))


def _call(machine: Machine, written: Value, callee: Value, *arguments: Value) -> Value:
    """No function that a template can get hold of is one that `call` accepts. `written` is the callee's source."""
    if callee.type is INVALID:
        raise CallError("call of nil")
    name = written.raw or (callee.raw if callee.type is STRING else f"<{callee.type.name} Value>")
    if callee.type.kind == "func":
        raise CallError(f"function {name} has 0 return values; should be 1 or 2")
    raise CallError(f"non-function {name} of type {callee.type.name}")


def _short_circuit(machine: Machine, *values: Value) -> Value:
    raise AssertionError("the compiler writes `and` and `or` out itself")


BUILTINS = {
    "and": Function(_short_circuit, (ANY, ANY), None, variadic=True),
    "or": Function(_short_circuit, (ANY, ANY), None, variadic=True),
    "not": Function(lambda machine, value: TRUTHS[not value], (ANY,), BOOL),
    "call": Function(_call, (ANY, ANY), None, variadic=True),
    "len": Function(sequences.length, (UNOPENED,), INT),
    "index": Function(sequences.index, (ANY, ANY), None, variadic=True),
    "slice": Function(sequences.slice_of, (UNOPENED, UNOPENED), None, variadic=True),
    "eq": Function(comparisons.eq, (ANY, ANY), BOOL, variadic=True),
    "ne": Function(comparisons.ne, (ANY, ANY), BOOL),
    "lt": Function(comparisons.lt, (ANY, ANY), BOOL),
    "le": Function(comparisons.le, (ANY, ANY), BOOL),
    "gt": Function(comparisons.gt, (ANY, ANY), BOOL),
    "ge": Function(comparisons.ge, (ANY, ANY), BOOL),
    "print": Function(_print, (ANY,), STRING, variadic=True),
    "println": Function(_println, (ANY,), STRING, variadic=True),
    "printf": Function(_printf, (STRING, ANY), STRING, variadic=True),
    "html": _escaper(lambda char: _HTML.get(char, char)),
    "js": _escaper(_js),
    "urlquery": _escaper(_urlquery),
}
