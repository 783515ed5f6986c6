"""A tool's properties as Gemma 4 declares them."""

from __future__ import annotations

from promptglass.remarks import Remark
from promptglass.renderers.gemma_notation import Notation, braces, to_upper
from promptglass.renderers.notation import quoted_list
from promptglass.request.types import Json, Property

Schema = dict[str, Json]

_KEYWORDS = frozenset({"description", "type", "properties", "required", "nullable"})


def describe(notation: Notation, properties: dict[str, Property]) -> str:
    return _properties(notation, _as_schemas(properties))


def _as_schemas(properties: dict[str, Property]) -> Schema:
    """Decoded properties in the free form that everything below an `items` has, so that one walk serves both."""
    schemas = {}
    for name, given in properties.items():
        schema = {"description": given.description, "enum": given.enum, "items": given.items}
        if types := given.type or _union(given.any_of or []):
            schema["type"] = types[0] if len(types) == 1 else quoted_list(types)
        if given.properties is not None:
            schema["properties"] = _as_schemas(given.properties)
        schemas[name] = schema | {"required": given.required}
    return schemas


def _union(choices: list[Property]) -> list[str]:
    """The types of an `anyOf`, provided that each choice is a type and nothing more."""
    for choice in choices:
        detailed = choice.any_of or choice.description or choice.enum or choice.required
        if detailed or not choice.type or choice.items is not None or choice.properties is not None:
            return []
    return list(dict.fromkeys(name for choice in choices for name in choice.type or ()))


def _properties(notation: Notation, schemas: Json, *, guessed: bool = False) -> str:
    """`guessed` is for an object with no `properties`, whose own keys Ollama then takes for its properties."""
    members = []
    for name, schema in sorted(schemas.items()) if isinstance(schemas, dict) else ():
        if not isinstance(schema, dict):
            continue
        if name not in _KEYWORDS:
            members.append(f"{name}:{_property(notation, schema)}")
        elif not guessed:
            notation.out.run.note(Remark("renderers.keyword-property", name=name))
    return braces(members)


def _property(notation: Notation, schema: Schema) -> str:
    types = _types(schema.get("type"))
    kind = types[0] if types else ""
    description, enum, items = schema.get("description"), schema.get("enum"), schema.get("items")
    members = []
    if description and isinstance(description, str):
        members.append(f"description:{notation.string(description)}")
    if kind == "STRING" and enum and isinstance(enum, list):
        members.append(f"enum:{notation.value([notation.out.go_notation(choice) for choice in enum])}")
    if kind == "ARRAY" and items and isinstance(items, dict):
        members.append(f"items:{_items(notation, items)}")
    if schema.get("nullable") is True:
        members.append("nullable:true")
    if kind == "OBJECT":
        guessed = not isinstance(schema.get("properties"), dict)
        members.append(
            f"properties:{_properties(notation, schema if guessed else schema['properties'], guessed=guessed)}"
        )
        if required := _strings(schema.get("required")):
            members.append(f"required:{notation.value(required)}")
    if types:
        members.append(_type_member(notation, types))
    return braces(members)


def _items(notation: Notation, schema: Schema) -> str:
    """Unlike a property, an array's items keep every key."""
    members = []
    for key, value in schema.items():
        if value is None:
            continue
        if key == "properties":
            members.append(f"properties:{_properties(notation, value)}")
        elif key == "required":
            members.append(f"required:{notation.value(_strings(value))}")
        elif key == "type":
            members.append(_type_member(notation, _types(value)))
        else:
            members.append(f"{key}:{notation.value(value, key_quote=notation.quote)}")
    return braces(members)


def _type_member(notation: Notation, types: list[str]) -> str:
    """Without a type the member is empty, but it still gets its comma."""
    return f"type:{notation.value(types[0] if len(types) == 1 else types)}" if types else ""


def _types(value: Json) -> list[str]:
    return [to_upper(name) for name in ([value] if isinstance(value, str) else _strings(value))]


def _strings(value: Json) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
