"""Tools as templates see them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from promptglass.go.errors import CallError
from promptglass.go.json import marshal, to_plain
from promptglass.go.machine import Machine
from promptglass.go.strings import to_bytes
from promptglass.go.types import ANY, ANY_SLICE, BYTES, INT, STRING, Field, Function, Type, Value
from promptglass.request import wire
from promptglass.request.types import Json, Parameters, Property, Tool, ToolFunction

_TYPESCRIPT = {
    "string": "string",
    "number": "number",
    "integer": "number",
    "boolean": "boolean",
    "array": "any[]",
    "object": "Record<string, any>",
    "null": "null",
}


def typescript_type(schema: Property) -> str:
    if schema.any_of:
        return " | ".join([typescript_type(choice) for choice in schema.any_of])
    return " | ".join([_TYPESCRIPT.get(name, "any") for name in schema.type or ()]) or "any"


def with_stringer(go_type: Type, stringer: Callable[[Any], str]) -> Type:
    """Give a type the String method by which it prints."""
    go_type.stringer = stringer
    go_type.methods["String"] = text_method(stringer)
    return go_type


def text_method(method: Callable[[Any], str]) -> Function:
    return Function(lambda machine, value: machine.derive(method(value.raw), [value]), (), STRING)


def _type_names(names: Any) -> str:
    return "" if not names else names[0] if len(names) == 1 else f"[{' '.join(names)}]"


def _type_json(names: Any) -> Json:
    return None if names is None else names[0] if len(names) == 1 else list(names)


def _sorted_properties(properties: dict[str, Property] | None) -> Json:
    """The top level is a Go map here, while nested properties keep their order."""
    return properties and {name: wire.property_json(properties[name]) for name in sorted(properties)}


def _parameters_json(parameters: Parameters) -> Json:
    plain = wire.parameters_json(parameters)
    if plain["properties"]:
        plain["properties"] = {str(name): schema for name, schema in sorted(plain["properties"].items())}
    return plain


def _function_json(function: ToolFunction) -> Json:
    parameters = _parameters_json(function.parameters)
    return {"name": function.name, "description": function.description, "parameters": parameters}


def _tool_json(tool: Tool) -> Json:
    items = {} if tool.items is None else {"items": tool.items}
    return {"type": tool.type, **items, "function": _function_json(tool.function)}


def _marshal_method(machine: Machine, value: Value) -> Value:
    if value.raw is None and value.type is NESTED_PROPERTIES:
        method = "github.com/ollama/ollama/api.ToolPropertiesMap.MarshalJSON"
        raise CallError(f"value method {method} called using nil *ToolPropertiesMap pointer")
    return Value(BYTES, to_bytes(machine.made(marshal(to_plain(value.type, value.raw)))), value.origin)


STRINGS = Type("slice", "[]string", STRING, appended=True)
PROPERTY_TYPE = with_stringer(Type("slice", "api.PropertyType", STRING, plain=_type_json, appended=True), _type_names)
PROPERTY_TYPE.methods["MarshalJSON"] = Function(_marshal_method, (), BYTES)

PROPERTY = Type("struct", "api.ToolProperty", plain=wire.property_json, zero=Property)
PROPERTY.methods["ToTypeScriptType"] = text_method(typescript_type)


def _nested_properties() -> Type:
    """A pointer to an ordered map. Its insides show only as addresses, so they all share one raw form."""
    entries = "[string,github.com/ollama/ollama/api.ToolProperty]"
    inner = Type("struct", f"orderedmap.Map{entries}")
    inner.fields["om"] = Field(Type("pointer", f"*orderedmap.OrderedMap{entries}", Type("struct", "")), None)
    struct = Type("struct", "api.ToolPropertiesMap", plain=wire.properties_json)
    struct.fields["om"] = Field(Type("pointer", f"*{inner.name}", inner), None)
    pointer = Type("pointer", "*api.ToolPropertiesMap", struct)
    pairs, as_map = Type("func", f"iter.Seq2{entries}", PROPERTY), Type("map", "map[string]api.ToolProperty", PROPERTY)
    unusable = Function(_marshal_method, (BYTES,), None)
    pointer.methods = {
        "All": Function(lambda _, value: Value(pairs, value.raw or {}, value.origin), (), pairs),
        "Len": Function(lambda _, value: Value(INT, len(value.raw or ())), (), INT),
        "ToMap": Function(lambda _, value: Value(as_map, value.raw, value.origin), (), as_map),
        "MarshalJSON": Function(_marshal_method, (), BYTES),
        "UnmarshalJSON": unusable,
        "Get": unusable._replace(
            flaw="invalid function signature for Get: second return value should be error; is bool"
        ),
        "Set": unusable._replace(
            parameters=(STRING, PROPERTY), flaw="function Set has 0 return values; should be 1 or 2"
        ),
    }
    return pointer


NESTED_PROPERTIES = _nested_properties()
PROPERTY.fields = {
    "AnyOf": Field(Type("slice", "[]api.ToolProperty", PROPERTY, appended=True), "any_of", "anyOf"),
    "Type": Field(PROPERTY_TYPE, "type", "type"),
    "Items": Field(ANY, "items", "items"),
    "Description": Field(STRING, "description", "description"),
    "Enum": Field(ANY_SLICE, "enum", "enum"),
    "Properties": Field(NESTED_PROPERTIES, "properties", "properties"),
    "Required": Field(STRINGS, "required", "required"),
}
PROPERTIES = with_stringer(
    Type("map", "template.templateProperties", PROPERTY, plain=_sorted_properties),
    lambda properties: marshal(_sorted_properties(properties or {})),
)
PARAMETERS = Type(
    "struct",
    "template.templateToolFunctionParameters",
    fields={
        "Type": Field(STRING, "type", "type"),
        "Defs": Field(ANY, "defs", "$defs"),
        "Items": Field(ANY, "items", "items"),
        "Required": Field(STRINGS, "required", "required"),
        "Properties": Field(PROPERTIES, "properties", "properties"),
    },
    plain=_parameters_json,
)
FUNCTION = Type(
    "struct",
    "template.templateToolFunction",
    fields={
        "Name": Field(STRING, "name", "name"),
        "Description": Field(STRING, "description", "description"),
        "Parameters": Field(PARAMETERS, "parameters", "parameters"),
    },
    plain=_function_json,
)
TOOL = Type(
    "struct",
    "template.templateTool",
    fields={
        "Type": Field(STRING, "type", "type"),
        "Items": Field(ANY, "items", "items"),
        "Function": Field(FUNCTION, "function", "function"),
    },
    plain=_tool_json,
    owner=True,
)
TOOLS = Type("slice", "template.templateTools", TOOL)
with_stringer(TOOL, lambda tool: marshal(_tool_json(tool)))
with_stringer(TOOLS, lambda tools: marshal(to_plain(TOOLS, tools)))
