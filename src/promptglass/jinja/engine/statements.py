"""Statements, each compiled to a closure that takes the variables in scope and the output so far.

A loop's turn and a macro's call work on a copy of the scope. So a macro sees its caller's variables.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from jinja2 import nodes

from promptglass.jinja.engine.expressions import Expression, Scope, call
from promptglass.jinja.engine.loops import LOOP, Break, Continue, check_unpacking, items_of
from promptglass.jinja.engine.operations import OperationCompiler
from promptglass.jinja.engine.printing import write
from promptglass.jinja.engine.state import MACRO_DEPTH, STATE, Exhausted, Failure, Stop, nested, spend, too_many_steps
from promptglass.jinja.engine.text import concatenate
from promptglass.jinja.engine.values import UNDEFINED, Macro, Namespace, Undefined, about_to_change
from promptglass.remarks import Remark

Statement = Callable[[Scope, list[str]], None]
Binder = Callable[[Scope, Any], None]


class Compiler(OperationCompiler):
    def block(self, body: Sequence[nodes.Node]) -> list[Statement]:
        statements: list[Statement] = []
        for node in body:
            if isinstance(node, nodes.Output):
                statements += [self.output(child) for child in node.nodes]
            else:
                statements.append(getattr(self, f"_{type(node).__name__.lower()}")(node))
        return statements

    def captured(self, body: Sequence[nodes.Node]) -> Expression:
        """The text that a block writes."""
        statements: list[Statement] | None = None

        def run(scope: Scope) -> str:
            nonlocal statements
            if statements is None:
                statements = self.block(body)
            out: list[str] = []
            for statement in statements:
                statement(scope, out)
            return concatenate(out)

        return run

    def output(self, node: nodes.Expr) -> Statement:
        if isinstance(node, nodes.TemplateData):
            text = node.data
            return lambda _, out: out.append(text)
        return self.writing(node, self.expression(node))

    def writing(self, node: nodes.Node, expression: Expression) -> Statement:
        def run(scope: Scope, out: list[str]) -> None:
            value = expression(scope)
            if type(value) is str:
                out.append(value)
            else:
                write(value, out)

        return run

    def _cost(self, node: nodes.Node) -> int:
        """The steps that one run of a body is charged, whichever of its branches it takes."""
        first, end = self.tree.extents[id(node)]
        spans = self.tree.tokens.spans
        return 8 + (end - first) // 4 + (spans[end][0] - spans[first][0]) // 1024

    def _if(self, node: nodes.If) -> Statement:
        # Most branches never run, so each is compiled when it first does.
        branches = [(index, branch, self.expression(branch.test)) for index, branch in enumerate([node, *node.elif_])]
        if node.else_:
            branches.append((len(branches), nodes.If(None, node.else_, [], []), lambda _: True))
        bodies: list[list[Statement] | None] = [None] * len(branches)

        def run(scope: Scope, out: list[str]) -> None:
            for index, branch, test in branches:
                try:
                    if not test(scope):
                        continue
                except Stop as stop:
                    stop.blame(branch)
                    raise
                body = bodies[index]
                if body is None:
                    body = bodies[index] = self.block(branch.body)
                for statement in body:
                    statement(scope, out)
                return

        return run

    def binder(self, target: Any, where: str = "") -> Binder:
        if isinstance(target, nodes.Name):
            name = target.name

            def bind(scope: Scope, value: Any) -> None:
                scope[name] = value

        elif isinstance(target, nodes.Tuple):
            names = [item.name for item in target.items if isinstance(item, nodes.Name)]

            def bind(scope: Scope, value: Any) -> None:
                check_unpacking(value, len(names), where)
                scope.update(zip(names, value, strict=True))

        else:
            owner, name = self.expression(target.node), target.attr

            def bind(scope: Scope, value: Any) -> None:
                container = owner(scope)
                if type(container) is not Namespace:
                    if not isinstance(container, dict):
                        raise Failure("Cannot assign to member of non-object")
                    container.get(name)  # Declines what `dictsort` returns.
                    about_to_change(container)
                # A list that a loop keeps replacing is let go. It can deepen only by means that call `nested`.
                container[name] = value if type(container) is Namespace and type(value) is list else nested(value)

        return bind

    def _assign(self, node: nodes.Assign | nodes.AssignBlock) -> Statement:
        value = self.expression(node.node) if isinstance(node, nodes.Assign) else self.captured(node.body)
        bind = self.binder(node.target, " in set")

        def run(scope: Scope, _: list[str]) -> None:
            try:
                bind(scope, value(scope))
            except Stop as stop:
                stop.blame(node)
                raise

        return run

    _assignblock = _assign

    def _loop_items(self, node: nodes.For, bind: Binder, cost: int) -> Callable[[Scope], list[Any]]:
        source: Any = node.iter
        condition = None
        if isinstance(source, nodes.CondExpr) and not source.expr2:
            condition, source = self.expression(source.test), source.expr1
        iterable, unpacked = self.operand(source, "(index)"), isinstance(node.target, nodes.Tuple)

        def run(scope: Scope) -> list[Any]:
            items = items_of(iterable(scope), unpacked=unpacked)
            if not condition and not unpacked:
                return items
            # Every item is unpacked and tested before the first turn.
            spend(len(items) * cost + len(scope))
            trial, kept = scope.copy(), []
            for item in items:
                bind(trial, item)
                if not condition or condition(trial):
                    kept.append(item)
            return kept

        return run

    def _for(self, node: nodes.For) -> Statement:
        bind, cost = self.binder(node.target), self._cost(node)
        loop_items, body, otherwise = self._loop_items(node, bind, cost), self.block(node.body), self.block(node.else_)
        sets_variables = id(node) in self.tree.setting_variables

        def run(scope: Scope, out: list[str]) -> None:
            state, price, completed = STATE.get(), cost + (len(scope) >> 3), False
            try:
                state.steps -= len(scope) >> 3
                items, inner = loop_items(scope), scope.copy()
                for index, item in enumerate(items):
                    state.steps -= price
                    if state.steps < 0:
                        raise too_many_steps()
                    if sets_variables and index:
                        inner = scope.copy()
                    inner[LOOP] = index, items
                    bind(inner, item)
                    try:
                        for statement in body:
                            kept = len(out)
                            statement(inner, out)
                        completed = True
                    except (Continue, Break) as jump:
                        # What the statement around the jump had written is lost.
                        del out[kept:]
                        if type(jump) is Break:
                            break
            except Stop as stop:
                stop.blame(node)
                raise
            if not completed:
                for statement in otherwise:
                    statement(scope, out)

        return run

    def _break(self, node: nodes.Break | nodes.Continue) -> Statement:
        def run(*_: Any) -> None:
            raise Break if isinstance(node, nodes.Break) else Continue

        return run

    _continue = _break

    def _callable(self, node: nodes.Macro | nodes.CallBlock, name: str) -> Callable[[Scope | None], Macro]:
        """Makes the macro, given the scope that its body sees: None for that of whoever calls it."""
        defaults = [None] * (len(node.args) - len(node.defaults)) + [self.expression(value) for value in node.defaults]
        parameters = list(enumerate(zip([arg.name for arg in node.args], defaults, strict=True)))
        body, cost = self.captured(node.body), self._cost(node)

        def make(home: Scope | None) -> Macro:
            def run(caller: Scope, args: list[Any], kwargs: dict[str, Any]) -> str:
                state, scope = STATE.get(), (caller if home is None else home).copy()
                if state.depth >= MACRO_DEPTH:
                    raise Exhausted(Remark("jinja.too-many-calls", limit=MACRO_DEPTH))
                spend(48 + cost + (len(scope) >> 3))
                # Keywords are looked for only among as many parameters as there are arguments.
                for index, (parameter, default) in parameters:
                    if index < len(args) + len(kwargs):
                        value = kwargs.get(parameter, UNDEFINED)
                        scope[parameter] = args[index] if type(value) is Undefined and index < len(args) else value
                    elif default:
                        scope[parameter] = default(caller)
                    else:
                        raise Failure(f"Not enough arguments provided to '{name}'")
                state.depth += 1
                try:
                    return body(scope)  # type: ignore[no-any-return]
                finally:
                    state.depth -= 1

            return Macro(run)

        return make

    def _macro(self, node: nodes.Macro) -> Statement:
        macro = self._callable(node, node.name)(None)
        return lambda scope, _: scope.__setitem__(node.name, macro)

    def _callblock(self, node: nodes.CallBlock) -> Statement:
        callee, arguments = self.expression(node.call.node), self.arguments(node.call)
        make_caller = self._callable(node, "caller")

        def run(scope: Scope) -> Any:
            try:
                spend(len(scope))
                function, (args, kwargs) = callee(scope), arguments(scope)
                return call(function, scope | {"caller": make_caller(nested(scope.copy()))}, args, kwargs)
            except Stop as stop:
                stop.blame(node)
                raise

        return self.writing(node, run)

    def _filterblock(self, node: nodes.FilterBlock) -> Statement:
        return self.writing(node, self.filtered(node, node.filter, self.captured(node.body)))
