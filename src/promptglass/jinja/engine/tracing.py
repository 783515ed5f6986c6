"""Compilers whose closures also record: where each piece of output came from, or which values a template touches."""

from __future__ import annotations

from typing import Any

from jinja2 import nodes

from promptglass.jinja.engine.expressions import Expression, Scope
from promptglass.jinja.engine.loops import LOOP
from promptglass.jinja.engine.parser import Tree
from promptglass.jinja.engine.printing import write
from promptglass.jinja.engine.source import Source
from promptglass.jinja.engine.state import STATE, spend
from promptglass.jinja.engine.statements import Binder, Compiler, Statement
from promptglass.jinja.engine.text import Mark, Text, marked, pieces_of
from promptglass.jinja.engine.values import MarkedDict

_OWNER = "(owner)"
"""The key under which a scope holds the path of the message or tool that is being written."""


class TracingCompiler(Compiler):
    def __init__(self, tree: Tree, source: Source) -> None:
        super().__init__(tree)
        self.source = source

    def _literal(self, node: nodes.Node, text: str) -> Expression:
        span = self.source.span(*self.tree.tokens.spans[node.lineno])
        return lambda scope: marked(text, Mark(span, (), scope.get(_OWNER)))

    def _const(self, node: nodes.Const) -> Expression:
        return self._literal(node, node.value) if isinstance(node.value, str) else super()._const(node)

    def output(self, node: nodes.Expr) -> Statement:
        if not isinstance(node, nodes.TemplateData):
            return super().output(node)
        literal = self._literal(node, node.data)
        return lambda scope, out: out.append(literal(scope))

    def writing(self, node: nodes.Node, expression: Expression) -> Statement:
        """Pieces that have no source or owner yet get those of the tag that prints them."""
        tag = self.source.span(*self.tree.tag_around(node.lineno))

        def run(scope: Scope, out: list[str]) -> None:
            written: list[str] = []
            write(expression(scope), written)
            owner = scope.get(_OWNER)
            for text in written:
                pieces = pieces_of(text)
                spend(4 * len(pieces))
                placed = [(size, Mark(m.source or tag, m.fields, m.owner or owner, *m[3:])) for size, m in pieces]
                out.append(Text.of(text, placed))

        return run

    def binder(self, target: Any, where: str = "") -> Binder:
        """A message or tool owns a loop's turn once a variable holds it, be it the loop's or `messages[i]`."""
        bind = super().binder(target, where)
        is_loop_variable = not where

        def run(scope: Scope, value: Any) -> None:
            bind(scope, value)
            is_free = is_loop_variable or (LOOP in scope and _OWNER not in scope)
            if is_free and type(value) is MarkedDict and value.mark.owner:
                scope[_OWNER] = value.mark.owner

        return run


class WatchingCompiler(TracingCompiler):
    """Fills `State.uses` where llama.cpp counts a value as used. Tracing gives every string an identity of its own."""

    takes_shortcuts = False

    @staticmethod
    def _noting(expression: Expression, use: str) -> Expression:
        def run(scope: Scope) -> Any:
            value = expression(scope)
            _note(value, use)
            return value

        return run

    def expression(self, node: nodes.Node) -> Expression:
        compiled = super().expression(node)
        return self._noting(compiled, "") if isinstance(node, (nodes.Name, nodes.Getattr, nodes.Getitem)) else compiled

    def operand(self, node: nodes.Node, use: str) -> Expression:
        return self._noting(self.expression(node), use)

    def subscript(self, node: nodes.Getitem, owner: Expression, index: Expression) -> Expression:
        def run(scope: Scope) -> Any:
            value, key = owner(scope), index(scope)
            _note(value, "(index)" if isinstance(key, int) else "")
            return self._slow_member(node, value, key)

        return run


def _note(value: Any, use: str) -> None:
    uses = STATE.get().uses
    assert uses is not None
    uses[id(value), "used"] = uses[id(value), use] = value
