"""The functions that Ollama adds to Go's."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from typing import Any

from promptglass.go.builtins import BUILTINS
from promptglass.go.compiler.expressions import Dialect
from promptglass.go.json import marshal, to_plain
from promptglass.go.machine import Machine
from promptglass.go.types import ANY, STRING, Function, Type, Value
from promptglass.ollama.template.tools import PROPERTY, typescript_type


def _json(go_type: Type, raw: Any) -> str:
    # Ollama ignores the error that a function value gives.
    return "" if go_type.kind == "func" else marshal(to_plain(go_type, raw))


def _typescript(go_type: Type, raw: Any) -> str:
    return typescript_type(raw) if go_type is PROPERTY else "any"


def _text_function(direct: Callable[[Type, Any], str]) -> Function:
    def run(machine: Machine, value: Value) -> Value:
        return machine.derive(direct(value.type, value.raw), [value])

    return Function(run, (ANY,), STRING, direct=direct)


def _date_function(days_ago: int) -> Function:
    def run(machine: Machine, *ignored: Value) -> Value:
        today = machine.run.now().date()
        return Value(STRING, datetime.date.fromordinal(max(today.toordinal() - days_ago, 1)).isoformat())

    return Function(run, (STRING,), STRING, variadic=True)


FUNCTIONS = BUILTINS | {
    "json": _text_function(_json),
    "toTypeScriptType": _text_function(_typescript),
    "currentDate": _date_function(0),
    "yesterdayDate": _date_function(1),
}
OLLAMA = Dialect(FUNCTIONS, missing_is_zero=True)
LAST_TURN = Dialect(BUILTINS, missing_is_zero=False)
"""Ollama runs the last turn in a fresh template, which lacks its functions and options."""
