"""Expressions, each compiled to a closure that takes the variables in scope.

The closures take a short path for the commonest values, and leave the rules to `members`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from jinja2 import nodes

from promptglass.jinja.engine import members
from promptglass.jinja.engine.collection_methods import OBJECT_METHODS
from promptglass.jinja.engine.functions import FUNCTIONS
from promptglass.jinja.engine.loops import LOOP, LOOP_MEMBERS, loop_object
from promptglass.jinja.engine.parser import Tree
from promptglass.jinja.engine.state import Failure, Stop, Unknown, nested, pay_for
from promptglass.jinja.engine.tests import TESTS, TYPE_TESTS
from promptglass.jinja.engine.values import (
    UNDEFINED,
    Function,
    Macro,
    Namespace,
    Tuple,
    Undefined,
    as_integer,
    as_key,
    type_name,
)
from promptglass.remarks import Remark

Scope = dict[str, Any]
Expression = Callable[[Scope], Any]
Arguments = Callable[[Scope], tuple[list[Any], dict[str, Any]]]


def blaming(node: nodes.Node, code: Callable[..., Any], *operands: Expression) -> Expression:
    """Apply `code` to the values of the operands, and lay a failure at `node`."""

    def run(scope: Scope) -> Any:
        try:
            return code(*[operand(scope) for operand in operands])
        except Stop as stop:
            stop.blame(node)
            raise

    return run


def _has_arguments(node: nodes.Filter | nodes.Test) -> bool:
    return bool(node.args or node.kwargs or node.dyn_args or node.dyn_kwargs)


def call(function: Any, scope: Scope, args: list[Any], kwargs: dict[str, Any]) -> Any:
    if type(function) is Macro:
        return function.call(scope, args, kwargs)
    if type(function) is not Function:
        hint = Remark("jinja.unknown-function", name=function.hint) if type(function) is Undefined else None
        raise Failure(f"Callee is not a function: got {type_name(function)}", hint)
    return members.invoke(function.name, function.code, (*function.bound, *args), kwargs)


class ExpressionCompiler:
    takes_shortcuts = True
    """Whether a closure may read a variable without going through `expression`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def expression(self, node: nodes.Node) -> Expression:
        kind = "binary" if isinstance(node, nodes.BinExpr) else type(node).__name__.lower()
        compiled: Expression = getattr(self, f"_{kind}")(node)
        return compiled

    def operand(self, node: nodes.Node, use: str) -> Expression:
        """An expression whose value is about to be put to this use."""
        return self.expression(node)

    def arguments(self, node: nodes.Call | nodes.Filter | nodes.Test) -> Arguments:
        positional = [self.expression(arg) for arg in node.args]
        named = [(str(keyword.key), self.expression(keyword.value)) for keyword in node.kwargs]
        spread, spread_named = (arg and self.expression(arg) for arg in (node.dyn_args, node.dyn_kwargs))

        def run(scope: Scope) -> tuple[list[Any], dict[str, Any]]:
            args = [arg(scope) for arg in positional]
            kwargs = {key: value(scope) for key, value in named} if named else {}
            if spread or spread_named:
                more, more_named = spread(scope) if spread else [], spread_named(scope) if spread_named else {}
                if (spread and named) or not (isinstance(more, list) and isinstance(more_named, dict)):
                    raise Unknown("f(*…)")
                pay_for(more)
                pay_for(more_named)
                return [*args, *more], {**more_named, **kwargs}
            return args, kwargs

        return run

    def _const(self, node: nodes.Const) -> Expression:
        value = node.value
        return lambda _: value

    def _list(self, node: nodes.List | nodes.Tuple) -> Expression:
        kind, items = list if isinstance(node, nodes.List) else Tuple, [self.expression(item) for item in node.items]
        return lambda scope: kind([nested(item(scope)) for item in items])

    _tuple = _list

    def _dict(self, node: nodes.Dict) -> Expression:
        def build(*sides: Any) -> dict[Any, Any]:
            return dict(zip(map(as_key, sides[::2]), map(nested, sides[1::2]), strict=True))

        return blaming(node, build, *[self.expression(side) for pair in node.items for side in (pair.key, pair.value)])

    def _name(self, node: nodes.Name) -> Expression:
        name = node.name
        missing = FUNCTIONS[name] if name in FUNCTIONS else Undefined(name)
        if name == "loop":
            return lambda scope: loop_object(*scope[LOOP]) if LOOP in scope else missing

        def run(scope: Scope) -> Any:
            value = scope.get(name, missing)
            return missing if type(value) is Undefined else value

        return run

    def _getattr(self, node: nodes.Getattr) -> Expression:
        if isinstance(node.node, nodes.Name) and node.node.name == "loop" and node.attr in LOOP_MEMBERS:
            member = LOOP_MEMBERS[node.attr]
            return lambda scope: member(scope[LOOP]) if LOOP in scope else self._slow_member(node, UNDEFINED, node.attr)
        return self._member(node, node.attr)

    def _slow_member(self, node: nodes.Getattr | nodes.Getitem, value: Any, key: Any) -> Any:
        try:
            return (members.get_attribute if isinstance(node, nodes.Getattr) else members.get_item)(value, key)
        except Stop as stop:
            stop.blame(node)
            raise

    def _member(self, node: nodes.Getattr | nodes.Getitem, name: str) -> Expression:
        owner, missing, slow = self.operand(node.node, name), Undefined(name), self._slow_member
        plain = (Namespace,) if name in OBJECT_METHODS else (dict, Namespace)

        def run(scope: Scope) -> Any:
            value = owner(scope)
            if type(value) not in plain:
                return slow(node, value, name)
            found = value.get(name, missing)
            return missing if type(found) is Undefined else found

        if not self.takes_shortcuts or not isinstance(node.node, nodes.Name):
            return run
        variable = node.node.name

        def run_on_variable(scope: Scope) -> Any:
            value: Any = scope.get(variable)
            if type(value) not in plain:
                return slow(node, owner(scope), name)
            found = value.get(name, missing)
            return missing if type(found) is Undefined else found

        return run_on_variable

    def _getitem(self, node: nodes.Getitem) -> Expression:
        if isinstance(node.arg, nodes.Slice):
            return self._slice(node, node.arg)
        if isinstance(node.arg, nodes.Const) and isinstance(node.arg.value, str):
            return self._member(node, node.arg.value)
        return self.subscript(node, self.expression(node.node), self.expression(node.arg))

    def subscript(self, node: nodes.Getitem, owner: Expression, index: Expression) -> Expression:
        slow = self._slow_member

        def run(scope: Scope) -> Any:
            value, key = owner(scope), index(scope)
            if type(value) is list and type(key) is int and 0 <= key < len(value):
                return value[key]
            return slow(node, value, key)

        return run

    def _slice(self, node: nodes.Getitem, bounds: nodes.Slice) -> Expression:
        given = {name: bound for name in ("step", "start", "stop") if (bound := getattr(bounds, name))}

        def cut(value: Any, *values: Any) -> Any:
            chosen = {"step": 1} | dict(zip(given, values, strict=True))
            if "start" not in chosen or "stop" not in chosen:
                size = len(value) if isinstance(value, (str, list)) else 0
                ends = {"start": size - 1, "stop": -1} if as_integer(chosen["step"]) < 0 else {"start": 0, "stop": size}
                chosen = ends | chosen
            result = members.require_method(value, "slice")(value, chosen["start"], chosen["stop"], chosen["step"])
            pay_for(result)
            return result

        return blaming(node, cut, self.operand(node.node, "slice"), *map(self.expression, given.values()))

    def _call(self, node: nodes.Call) -> Expression:
        callee, arguments = self.expression(node.node), self.arguments(node)

        def run(scope: Scope) -> Any:
            try:
                args, kwargs = arguments(scope)
                return call(callee(scope), scope, args, kwargs)
            except Stop as stop:
                stop.blame(node)
                raise

        return run

    def _filter(self, node: nodes.Filter) -> Expression:
        assert node.node is not None
        return self.filtered(node, node, self.operand(node.node, node.name))

    def filtered(self, place: nodes.Node, node: nodes.Filter, operand: Expression) -> Expression:
        name, arguments = node.name, self.arguments(node)
        bare = not _has_arguments(node)
        counts = bare and name == "length"

        def run(scope: Scope) -> Any:
            value = operand(scope)
            if counts and type(value) in (list, str, dict):
                return len(value)
            try:
                args, kwargs = ([], {}) if bare else arguments(scope)
                return members.apply_filter(name, value, args, kwargs)
            except Stop as stop:
                stop.blame(place)
                raise

        return run

    def _test(self, node: nodes.Test) -> Expression:
        name, test = node.name, TESTS.get(node.name)
        operand, arguments = self.operand(node.node, f"is {name}"), self.arguments(node)
        if name in TYPE_TESTS and not _has_arguments(node):
            types = TYPE_TESTS[name]
            return lambda scope: type(operand(scope)) in types

        def check(value: Any, given: tuple[list[Any], dict[str, Any]]) -> Any:
            if test is None:
                raise Failure(f"Unknown test '{name}'")
            return members.invoke(name, test, (value, *given[0]), given[1])

        return blaming(node, check, operand, arguments)
