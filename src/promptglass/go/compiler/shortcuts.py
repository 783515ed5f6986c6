"""Direct code for built-in functions on arguments of known types.

A shortcut only ever covers a call that succeeds; the function itself gives every error.
"""

from __future__ import annotations

import ast
from collections.abc import Callable

from promptglass.go.compiler import syntax
from promptglass.go.compiler.code import Code, Names
from promptglass.go.types import ANY, BOOL, BYTE, INT, STRING, Type

General = Callable[[list[Code]], ast.expr]
"""Makes the ordinary call, which gives a `Value`."""

_OPERATORS = {"eq": ast.Eq, "ne": ast.NotEq, "lt": ast.Lt, "le": ast.LtE, "gt": ast.Gt, "ge": ast.GtE}


def shortcut(name: str, arguments: list[Code], general: General, names: Names) -> Code | None:
    if name == "not":
        return Code(syntax.negate(arguments[0].truth()), BOOL)
    types = [argument.type for argument in arguments if argument.type]
    if not arguments or len(types) < len(arguments):
        return None
    if name in _OPERATORS:
        return _comparison(name, arguments, types)
    if name == "print" and all(go_type is STRING for go_type in types):
        return Code(syntax.machine("concatenate", *(argument.python for argument in arguments)), STRING)
    if name == "len":
        return _length(arguments[0], types[0])
    if name == "index":
        return _index(arguments, types, general, names)
    return _slice(arguments, types, general, names) if name == "slice" else None


def _is_short_constant(code: Code) -> bool:
    return isinstance(code.python, ast.Constant) and len(str(code.python.value)) < 256


def _comparison(name: str, arguments: list[Code], types: list[Type]) -> Code | None:
    first, *others = arguments
    kinds = ("int", "float", "string", "bool") if name in ("eq", "ne") else ("int", "float")
    if not others or types[0].kind not in kinds or any(other.kind != types[0].kind for other in types):
        return None
    left = first.python
    if first.type is STRING and not (_is_short_constant(first) or all(map(_is_short_constant, others))):
        left = syntax.machine("read", left)
    if len(others) == 1:
        return Code(syntax.compare(left, (_OPERATORS[name], others[0].python)), BOOL)
    choices = ast.Tuple([other.python for other in others], ast.Load(), **syntax.HERE)
    return Code(syntax.compare(left, (ast.In, choices)), BOOL)


def _length(argument: Code, go_type: Type) -> Code | None:
    if go_type is STRING:
        return Code(syntax.call("byte_length", syntax.machine("read", argument.python)), INT)
    if go_type.kind in ("slice", "map") and not go_type.fields:
        return Code(argument.length or syntax.size(argument.python), INT)
    return None


def _index(arguments: list[Code], types: list[Type], general: General, names: Names) -> Code | None:
    whole = types[0]
    if len(arguments) != 2 or whole.kind not in ("slice", "map", "string") or whole.fields:
        return None
    result = BYTE if whole is STRING else whole.elem
    if whole.kind != "slice" or types[1] is not INT:
        return Code(syntax.attribute(general(arguments), "raw"), result)
    items, index = names.local(), names.local()
    within = syntax.compare(
        syntax.size(syntax.keep(items, arguments[0].python)),
        (ast.Gt, syntax.keep(index, arguments[1].python)),
        (ast.GtE, syntax.constant(0)),
    )
    failure = general([Code(syntax.load(items), whole), Code(syntax.load(index), INT)])
    return Code(syntax.choose(within, syntax.item(syntax.load(items), syntax.load(index)), failure), result)


def _slice(arguments: list[Code], types: list[Type], general: General, names: Names) -> Code | None:
    whole = types[0]
    if whole.kind not in ("slice", "string") or ANY in types:
        return None
    code = Code(syntax.attribute(general(arguments), "raw"), whole)
    if whole.kind == "slice" and types[1:] == [INT]:
        # `len (slice $.Messages $i)` is how templates find the last message.
        items, count, index = names.local(), names.local(), names.local()
        within = syntax.compare(
            syntax.keep(count, syntax.size(syntax.keep(items, arguments[0].python))),
            (ast.GtE, syntax.keep(index, arguments[1].python)),
            (ast.GtE, syntax.constant(0)),
        )
        failure = general([Code(syntax.load(items), whole), Code(syntax.load(index), INT)])
        code.length = syntax.choose(within, syntax.arithmetic(syntax.load(count), ast.Sub, syntax.load(index)), failure)
    return code
