"""Gemma's notation for calls and tools: like JSON, with bare sorted keys and a special token for quotes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from promptglass.go.fmt import sprint
from promptglass.remarks import Remark
from promptglass.renderers.notation import arguments
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Json, Property, ToolCall, ToolFunction


def braces(members: Iterable[str]) -> str:
    return "{" + ",".join(members) + "}"


def to_upper(text: str) -> str:
    """Go maps one character to one, so `ß` and ligatures stay as they are."""
    if text.isascii():
        return text.upper()
    return "".join([next(form for form in (c.upper(), c.title(), c) if len(form) == 1) for c in text])


class Notation(NamedTuple):
    out: Prompt
    quote: str
    has_null: bool = True

    def string(self, text: str) -> str:
        return f"{self.quote}{text}{self.quote}"

    def value(self, value: Json, key_quote: str = "") -> str:
        if isinstance(value, str):
            return self.string(value)
        if isinstance(value, dict):
            return braces([f"{key_quote}{key}{key_quote}:{self.value(value[key], key_quote)}" for key in sorted(value)])
        if isinstance(value, list):
            return "[" + ",".join([self.value(item, key_quote) for item in value]) + "]"
        if value is None:
            return "null" if self.has_null else self.out.go_notation(value)
        if isinstance(value, float) and value.is_integer():
            if -(2**63) <= value < 2**63:
                return str(int(value))
            if value == 2**63:
                self.out.run.note(Remark("renderers.largest-integer"))
        return sprint(value)

    def write_call(self, before: str, call: ToolCall, after: str) -> None:
        self.out.show("function.name", f"{before}call:", call.function.name)
        self.out.show("function.arguments", "", self.value(arguments(call)), after)

    def write_declaration(
        self, before: str, function: ToolFunction, describe: Callable[[dict[str, Property]], str], after: str
    ) -> None:
        """`describe` spells the properties, in which the formats differ."""
        self.out.show("function.name", f"{before}declaration:", function.name)
        self.out.show("function.description", "{description:" + self.quote, function.description, self.quote)
        parameters = function.parameters
        if parameters.properties is not None or parameters.type:
            members = []
            if parameters.properties:
                members.append(f"properties:{describe(parameters.properties)}")
            if parameters.required:
                members.append(f"required:{self.value(parameters.required)}")
            if parameters.type:
                members.append(f"type:{self.string(to_upper(parameters.type))}")
            self.out.show("function.parameters", ",parameters:", braces(members))
        self.out.write("}" + after)
