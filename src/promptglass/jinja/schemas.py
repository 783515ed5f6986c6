"""What llama-server finds wrong with a JSON schema when it turns it into a grammar for the model's answer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count

from promptglass.errors import UnsupportedError
from promptglass.remarks import Remark
from promptglass.request.types import Json

_TYPES = ("", "array", "boolean", "integer", "null", "number", "object", "string")
_STRING_KEYWORDS = ("pattern", "minLength", "maxLength", "format")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_DEPTH = 60
_VISITS = 200_000
_LONGEST_NAME = 100

Children = Iterator[tuple[str, Json]]


class SchemaError(Exception):
    def __init__(self, path: str, problem: str) -> None:
        self.message = f"JSON schema error at {path}: {problem}"


def _decline(keyword: str) -> UnsupportedError:
    """For what fails, if at all, at a later stage, whose messages we do not reproduce."""
    return UnsupportedError(Remark("jinja.schema-keyword", keyword=keyword))


def check_schema(root: Json) -> None:
    """Raise the first error, in the order in which llama-server reads the schema."""
    references: set[str] = set()
    visits = count()

    def visit(path: str, schema: Json, depth: int) -> None:
        # A list of types reads the whole schema once for each, which multiplies with depth.
        if depth > _DEPTH or next(visits) > _VISITS:
            raise _decline(path[:60])
        _require(isinstance(schema, dict), path, "schema must be an object")
        if "$ref" not in schema:
            for child_path, child in _children(path, schema):
                visit(child_path, child, depth + 1)
            return
        reference = schema["$ref"]
        target = _resolve(path, reference, root)
        if reference not in references:
            references.add(reference)
            visit(reference, target, depth + 1)

    visit("#", root, 0)


def _require(holds: object, path: str, problem: str) -> None:
    if not holds:
        raise SchemaError(path, problem)


def _resolve(path: str, reference: Json, target: Json) -> Json:
    _require(isinstance(reference, str), path, "$ref must be a string")
    problem = f"unsupported $ref {reference}, only references into the same document are supported"
    _require(reference.startswith("#/"), path, problem)
    for step in reference.split("/")[1:]:
        if isinstance(target, list):
            raise _decline(reference)
        _require(
            isinstance(target, dict) and step in target, path, f"cannot resolve $ref {reference}, {step} not found"
        )
        target = target[step]
    return target


def _listed(path: str, schemas: Json) -> Children:
    _require(isinstance(schemas, list), path, "must be an array of schemas")
    _require(schemas, path, "must not be empty")
    return ((f"{path}/{index}", schema) for index, schema in enumerate(schemas))


def _children(path: str, schema: Json) -> Children:
    """The first keyword that applies decides what kind of schema it is, and the others are not read."""
    kind = schema.get("type")
    if choice := next((keyword for keyword in ("oneOf", "anyOf") if keyword in schema), None):
        yield from _listed(f"{path}/{choice}", schema[choice])
    elif isinstance(kind, list):
        _require(kind, path, "type must not be empty")
        yield from _listed(f"{path}/type", [schema | {"type": name} for name in kind])
    elif "const" in schema or "enum" in schema:
        values = [None] if "const" in schema else schema["enum"]
        _require(values and isinstance(values, list), path, "enum must be a non-empty array")
    else:
        _require(kind is None or isinstance(kind, str), path, "type must be a string or an array of strings")
        _require((kind or "") in _TYPES, path, f"unrecognized type {kind}")
        yield from _typed_children(path, schema, kind or "")


def _typed_children(path: str, schema: Json, kind: str) -> Children:
    has_members = "properties" in schema or schema.get("additionalProperties", True) is not True
    items = next((keyword for keyword in ("items", "prefixItems") if keyword in schema), None)
    if "allOf" in schema and (kind == "string" or (kind in ("", "object") and not has_members)):
        for child in _listed(f"{path}/allOf", schema["allOf"]):
            if isinstance(child[1], dict) and any(bound in child[1] for bound in _BOUNDS):
                raise _decline("allOf")
            yield child
    elif kind == "object" or (not kind and has_members):
        yield from _members(path, schema)
    elif kind == "array" or (not kind and items):
        if items and isinstance(schema[items], list):
            yield from ((f"{path}/{items}/{index}", item) for index, item in enumerate(schema[items]))
            return
        if items:
            yield f"{path}/{items}", schema[items]
        _check_counts(path, schema, "minItems", "maxItems")
    elif kind == "string" or (not kind and any(keyword in schema for keyword in _STRING_KEYWORDS)):
        for keyword in ("pattern", "format"):
            _require(isinstance(schema.get(keyword, ""), str), path, f"{keyword} must be a string")
        _check_counts(path, schema, "minLength", "maxLength")
        if not _is_pattern(schema.get("pattern", "")):
            raise _decline("pattern")
    elif kind == "integer":
        for pair in (_BOUNDS[0::2], _BOUNDS[1::2]):
            bound = pair[pair[0] not in schema]
            _require(type(schema.get(bound, 0)) in (int, float), path, f"{bound} must be a number")


def _members(path: str, schema: Json) -> Children:
    properties, others = schema.get("properties", {}), schema.get("additionalProperties", False)
    _require(isinstance(properties, dict), path, "properties must be an object")
    yield from ((f"{path}/properties/{name}", member) for name, member in properties.items())
    _require(isinstance(others, (bool, dict)), path, "additionalProperties must be a boolean or a schema")
    if others is not False and any(len(name) > _LONGEST_NAME for name in properties):
        raise _decline("additionalProperties")
    if isinstance(others, dict):
        yield f"{path}/additionalProperties", others


def _check_counts(path: str, schema: Json, *keywords: str) -> None:
    for keyword in keywords:
        limit = schema.get(keyword, 0)
        if type(limit) is int and abs(limit) >= 2**31:
            raise _decline(keyword)
        _require(type(limit) is int and limit >= 0, path, f"{keyword} must be a non-negative integer")


def _is_pattern(pattern: str) -> bool:
    """Whether its brackets pair up, and each repetition has something to repeat."""
    bare = re.sub(r"\[[^\]\[]*+\]", "x", re.sub(r"\\.", "x", pattern))
    depth = 0
    for bracket in re.findall("[()]", bare):
        depth += 1 if bracket == "(" else -1
        if depth < 0:
            return False
    return depth == 0 and not re.search(r"[\[\\]|^\^?[*+?{]|\([*+{]", bare)
