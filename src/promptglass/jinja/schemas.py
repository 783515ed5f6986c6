"""Finds what llama-server may fail on when it turns a JSON schema into a grammar.

Whether it tries depends on the tool call format that it infers from the template, which we do not reproduce.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.request.types import Json

_TYPES = ("", "array", "boolean", "integer", "null", "number", "object", "string")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_ALTERNATIVES = ("oneOf", "anyOf", "allOf")
_LONGEST_NAME = 64


def find_flaw(root: Json) -> tuple[str, Json] | None:
    """A keyword and its value."""
    pending, seen = [root], set()
    while pending:
        schema = pending.pop()
        if not isinstance(schema, dict):
            return "schema", schema
        if id(schema) not in seen:
            seen.add(id(schema))
            for keyword, value in schema.items():
                if not _is_sound(keyword, value, schema, root):
                    return keyword, value
            pending += _children(schema, root)
    return None


def _is_sound(keyword: str, value: Json, schema: Json, root: Json) -> bool:
    if keyword == "$ref":
        return _resolve(value, root) is not None
    if keyword == "type":
        is_unread = any(key in schema for key in ("$ref", "oneOf", "anyOf", "const", "enum"))
        return is_unread or all(
            name in _TYPES for name in (value or [None] if isinstance(value, list) else [value or ""])
        )
    if keyword in (*_ALTERNATIVES, "enum"):
        return isinstance(value, list) and bool(value)
    if keyword == "properties":
        if not isinstance(value, dict):
            return schema.get("type") not in ("object", "", None)
        return "additionalProperties" not in schema or all(len(name) <= _LONGEST_NAME for name in value)
    if keyword == "pattern":
        return isinstance(value, str) and _is_pattern(value)
    if keyword in _COUNTS:
        return type(value) is int and 0 <= value < 2**31
    if keyword in _BOUNDS:
        return type(value) in (int, float) or schema.get("type") != "integer"
    return keyword != "format" or isinstance(value, str)


def _is_pattern(pattern: str) -> bool:
    """Whether its brackets pair up, and each repetition has something to repeat."""
    bare = re.sub(r"\\.|\[(?:[^\]\\]|\\.)*+\]", "x", pattern).replace("(?", "(x")
    depth = 0
    for char in re.findall("[()]", bare):
        depth += 1 if char == "(" else -1
        if depth < 0:
            return False
    return depth == 0 and not re.search(r"[\[\\]|(?:^\^?|\()[*+?{]", bare)


def _resolve(reference: Json, root: Json) -> Json:
    if not isinstance(reference, str) or not reference.startswith("#/"):
        return None
    for step in reference.split("/")[1:]:
        root = root.get(step) if isinstance(root, dict) else None
    return root


def _children(schema: Json, root: Json) -> Iterator[Json]:
    if "$ref" in schema:
        yield _resolve(schema["$ref"], root)
    for keyword in (*_ALTERNATIVES, "items", "prefixItems"):
        value = schema.get(keyword, [])
        yield from value if isinstance(value, list) else [value]
    if isinstance(schema.get("properties"), dict):
        yield from schema["properties"].values()
    if not isinstance(schema.get("additionalProperties", True), bool):
        yield schema["additionalProperties"]
