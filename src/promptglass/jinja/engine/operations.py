"""The expressions that are made of operators, compiled like those of `expressions`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jinja2 import nodes

from promptglass.jinja.engine import operators
from promptglass.jinja.engine.expressions import Expression, ExpressionCompiler, Scope, blaming
from promptglass.jinja.engine.state import SHORT_TEXT, Stop
from promptglass.jinja.engine.values import (
    UNDEFINED,
)

_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">=", "in": "in", "notin": "not in"}


def _is_top(node: nodes.Node | None, expression: nodes.Node) -> bool:
    """Whether the node is the whole expression. `a is not b` is one node to llama.cpp, and two to jinja2."""
    if isinstance(expression, nodes.Not) and expression.lineno == expression.node.lineno:
        return node is expression.node
    return node is expression


class OperationCompiler(ExpressionCompiler):
    def _not(self, node: nodes.Not) -> Expression:
        operand = self.expression(node.node)

        def run(scope: Scope) -> bool:
            try:
                return not operand(scope)
            except Stop as stop:
                stop.blame(node)
                raise

        return run

    def _neg(self, node: nodes.Neg | nodes.Pos) -> Expression:
        return blaming(node, lambda value: operators.signed(node.operator, value), self.expression(node.node))

    _pos = _neg

    def _binary(self, node: nodes.BinExpr) -> Expression:
        symbol = self.tree.operator(node)
        if symbol not in ("and", "or"):
            return self._arithmetic(node)
        left, right, is_or = self.expression(node.left), self.expression(node.right), symbol == "or"

        def run(scope: Scope) -> Any:
            try:
                return (left(scope) or right(scope)) if is_or else (left(scope) and right(scope))
            except Stop as stop:
                stop.blame(node)
                raise

        return run

    def _arithmetic(self, last: nodes.BinExpr) -> Expression:
        """A whole chain such as `a + b + c` is one closure, however long it is."""
        steps = []
        node: nodes.Node = last
        while isinstance(node, nodes.BinExpr) and not isinstance(node, (nodes.And, nodes.Or)):
            symbol = self.tree.operator(node)
            steps.append((node, symbol, symbol in "+~", self.expression(node.right)))
            node = node.left
        first, binary = self.expression(node), operators.binary
        steps.reverse()

        def run(scope: Scope) -> Any:
            value = first(scope)
            for step, symbol, joins, operand in steps:
                right = operand(scope)
                if joins and type(value) is str is type(right) and len(value) + len(right) < SHORT_TEXT:
                    value += right
                    continue
                try:
                    value = binary(symbol, value, right)
                except Stop as stop:
                    stop.blame(step)
                    raise
            return value

        return run

    def _compare(self, node: nodes.Compare) -> Expression:
        first = self.expression(node.expr)
        steps: Sequence[tuple[str, Expression]] = [(_COMPARISONS[op.op], self.expression(op.expr)) for op in node.ops]
        other = node.ops[0].expr
        if len(steps) == 1 and steps[0][0] in ("==", "!=") and isinstance(other, nodes.Const):
            constant = other.value
            if steps[0][0] == "==":
                return lambda scope: first(scope) == constant
            return lambda scope: first(scope) != constant

        def run(scope: Scope) -> bool:
            left = first(scope)
            try:
                for symbol, operand in steps:
                    right = operand(scope)
                    if not operators.binary(symbol, left, right):
                        return False
                    left = right
            except Stop as stop:
                stop.blame(node)
                raise
            return True

        return run

    def _condexpr(self, node: nodes.CondExpr) -> Expression:
        test, chosen = self.expression(node.test), self.expression(node.expr1)
        otherwise = self.expression(node.expr2) if node.expr2 else lambda _: UNDEFINED

        def run(scope: Scope) -> Any:
            try:
                return chosen(scope) if test(scope) else otherwise(scope)
            except Stop as stop:
                # With no `else`, llama.cpp lays the failures of both sides at the `if`.
                if not node.expr2 and any(_is_top(stop.node, side) for side in (node.test, node.expr1)):
                    stop.node = None
                stop.blame(node)
                raise

        return run
