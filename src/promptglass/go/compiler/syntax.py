"""Short ways to build the few kinds of Python syntax that compiled templates use."""

from __future__ import annotations

import ast
from typing import Any

HERE: dict[str, Any] = {"lineno": 1, "col_offset": 0}
_LOAD, _STORE = ast.Load(), ast.Store()


def constant(value: Any) -> ast.expr:
    return ast.Constant(value, **HERE)


def load(name: str) -> ast.expr:
    return ast.Name(name, _LOAD, **HERE)


def target(*names: str) -> ast.expr:
    targets: list[ast.expr] = [ast.Name(name, _STORE, **HERE) for name in names]
    return targets[0] if len(targets) == 1 else ast.Tuple(targets, _STORE, **HERE)


def attribute(value: ast.expr, name: str) -> ast.expr:
    return ast.Attribute(value, name, _LOAD, **HERE)


def item(value: ast.expr, key: ast.expr) -> ast.expr:
    return ast.Subscript(value, key, _LOAD, **HERE)


def call(function: ast.expr | str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(load(function) if isinstance(function, str) else function, list(arguments), [], **HERE)


def machine(method: str, *arguments: ast.expr) -> ast.expr:
    return call(attribute(load("machine"), method), *arguments)


def keep(name: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(ast.Name(name, _STORE, **HERE), value, **HERE)


def sequence(values: list[ast.expr], result: int = -1) -> ast.expr:
    """Evaluate all in order, and give one of them."""
    return values[0] if len(values) == 1 else item(ast.Tuple(values, _LOAD, **HERE), constant(result))


def choose(test: ast.expr, then: ast.expr, otherwise: ast.expr) -> ast.expr:
    return ast.IfExp(test, then, otherwise, **HERE)


def compare(left: ast.expr, *rest: tuple[type[ast.cmpop], ast.expr]) -> ast.expr:
    return ast.Compare(left, [operator() for operator, _ in rest], [operand for _, operand in rest], **HERE)


def logical(word: str, values: list[ast.expr]) -> ast.expr:
    """`and` or `or`. The node holds the very list that it is given, so that operands can be replaced later."""
    if len(values) == 1:
        return item(ast.Tuple(values, _LOAD, **HERE), constant(0))
    return ast.BoolOp(ast.And() if word == "and" else ast.Or(), values, **HERE)


def negate(value: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), value, **HERE)


def arithmetic(left: ast.expr, operator: type[ast.operator], right: ast.expr) -> ast.expr:
    return ast.BinOp(left, operator(), right, **HERE)


def size(value: ast.expr) -> ast.expr:
    """The length of a slice or map that may be nil."""
    return call("len", logical("or", [value, constant(())]))


def do(value: ast.expr) -> ast.stmt:
    return ast.Expr(value, **HERE)


def assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([target(name)], value, **HERE)


def block(statements: list[ast.stmt]) -> list[ast.stmt]:
    return statements or [ast.Pass(**HERE)]


def when(test: ast.expr, then: list[ast.stmt], otherwise: list[ast.stmt] | None = None) -> ast.stmt:
    return ast.If(test, block(then), otherwise or [], **HERE)


def function(name: str, parameters: list[str], body: list[ast.stmt]) -> ast.stmt:
    arguments = ast.arguments([], [ast.arg(parameter, **HERE) for parameter in parameters], None, [], [], None, [])
    return ast.FunctionDef(name=name, args=arguments, body=block(body), decorator_list=[], **HERE)
