"""Tools as Ollama writes them back to JSON: its keys, in its order, without what it leaves out when empty."""

from __future__ import annotations

from promptglass.request.types import Json, Parameters, Property, Tool, ToolFunction, in_order


def tool_json(tool: Tool) -> dict[str, Json]:
    plain: dict[str, Json] = {"type": tool.type}
    if tool.items is not None:
        plain["items"] = tool.items
    plain["function"] = function_json(tool.function)
    return plain


def function_json(function: ToolFunction) -> dict[str, Json]:
    plain: dict[str, Json] = {"name": function.name}
    if function.description:
        plain["description"] = function.description
    plain["parameters"] = parameters_json(function.parameters)
    return plain


def parameters_json(parameters: Parameters) -> dict[str, Json]:
    plain: dict[str, Json] = {"type": parameters.type}
    if parameters.defs is not None:
        plain["$defs"] = parameters.defs
    if parameters.items is not None:
        plain["items"] = parameters.items
    if parameters.required:
        plain["required"] = parameters.required
    plain["properties"] = properties_json(parameters.properties)
    return plain


def properties_json(properties: dict[str, Property] | None) -> dict[str, Json] | None:
    if properties is None:
        return None
    return in_order({name: property_json(schema) for name, schema in properties.items()})


def property_json(schema: Property) -> dict[str, Json]:
    plain: dict[str, Json] = {}
    if schema.any_of:
        plain["anyOf"] = [property_json(choice) for choice in schema.any_of]
    if schema.type:
        plain["type"] = schema.type[0] if len(schema.type) == 1 else schema.type
    if schema.items is not None:
        plain["items"] = schema.items
    if schema.description:
        plain["description"] = schema.description
    if schema.enum:
        plain["enum"] = schema.enum
    if schema.properties is not None:
        plain["properties"] = properties_json(schema.properties)
    if schema.required:
        plain["required"] = schema.required
    return plain
