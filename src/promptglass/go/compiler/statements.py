"""Compiles text, actions and control structures."""

from __future__ import annotations

import ast

from promptglass.go import nodes
from promptglass.go.compiler import syntax
from promptglass.go.compiler.code import Code
from promptglass.go.compiler.expressions import Dialect, Expressions
from promptglass.go.compiler.scope import Slot
from promptglass.go.compiler.syntax import HERE
from promptglass.go.nodes import Body, Branch, Node
from promptglass.go.types import INT, INVALID, STRING, Type
from promptglass.go.work import DYNAMIC_STEPS

# Python allows 20 nested loops in a function, and its compiler recurses in C once for each `elif`.
_MOST_LOOPS = 12
_MOST_ELIFS = 24
_MOST_VERSIONS = 3
"""How many types of dot a template is compiled for, before one version takes all the rest."""


class Compiler(Expressions):
    """Makes one function, taking the machine, its output and dot, for each template and each type of its dot."""

    def __init__(self, tree: nodes.Tree, dialect: Dialect, traced: bool, mixed: set[Node]) -> None:
        super().__init__(dialect, traced, mixed)
        self.tree = tree
        self._functions: dict[str, dict[Type | None, str]] = {}
        self._waiting: list[tuple[str, Type | None]] = []
        self._loops = self._elifs = 0
        self._in_else = self._breaks = False

    def module(self, dot: Type) -> ast.Module:
        """The module's `main` is the top-level template."""
        main, functions = self._function_name("", dot), []
        while self._waiting:
            functions.append(self._function(*self._waiting.pop()))
        return ast.Module([*functions, syntax.assign("main", syntax.load(main))], [])

    def _function_name(self, template: str, dot: Type | None) -> str:
        versions = self._functions.setdefault(template, {})
        if dot not in versions:
            versions[dot] = self.names.local()
            self._waiting.append((template, dot))
        return versions[dot]

    def _local(self, name: str, go_type: Type | None) -> Code:
        """A local that the data arrives in."""
        return Code.traced(name, go_type) if self.traced else Code(syntax.load(name), go_type)

    def _function(self, template: str, dot: Type | None) -> ast.stmt:
        body, value, self.cost = self.tree.templates[template], self._local("dot", dot), 0
        _, store = self.scope.declare("$", body, value)
        statements = [syntax.do(store), *self._body(body, value)]
        self.scope.drop(0)
        payment = syntax.do(syntax.machine("spend", syntax.constant(self.cost)))
        return syntax.function(self._functions[template][dot], ["machine", "out", "dot"], [payment, *statements])

    def _body(self, body: Body, dot: Code) -> list[ast.stmt]:
        outer, self.dot = (self.dot, self.doubtful, len(self.scope.slots)), dot
        statements: list[ast.stmt] = []
        for node in body.nodes:
            self.cost += 1
            self.doubtful = []
            compiled = self._statement(node)
            statements += [syntax.assign(local, syntax.constant(None)) for local in self.doubtful] + compiled
        self.dot, self.doubtful, mark = outer
        self.scope.drop(mark)
        return statements

    def _statement(self, node: Node) -> list[ast.stmt]:
        if isinstance(node, nodes.Text):
            if self.traced:
                return [syntax.do(syntax.machine("write_text", self.names.refer(node)))]
            return [_append(syntax.constant(node.text))]
        if isinstance(node, nodes.Action):
            return self._action(node)
        if isinstance(node, nodes.TemplateCall):
            return self._template_call(node)
        if isinstance(node, Branch):
            mark = len(self.scope.slots)
            statements = self._range(node) if node.keyword == "range" else self._conditional(node)
            self.scope.drop(mark)
            return statements
        assert isinstance(node, nodes.Jump)
        if node.text == "continue":
            return [ast.Continue(**HERE)]
        self._breaks = True
        return [ast.Raise(syntax.load("LeaveElse"), None, **HERE) if self._in_else else ast.Break(**HERE)]

    def _action(self, node: nodes.Action) -> list[ast.stmt]:
        value, pipeline = self.pipeline(node.pipeline, bind=False), node.pipeline
        if pipeline.variables:
            steps: list[ast.expr] = []
            value = self.hold(value, steps) if pipeline.assigns else value
            return [syntax.do(step) for step in [*steps, self.bind(pipeline, pipeline.variables[0], value)]]
        if self.traced or value.type is None:
            return [syntax.do(syntax.machine("write", self.names.boxed(value), self.names.refer(node)))]
        if value.type is STRING:
            return [_append(value.python)]
        return [_append(syntax.machine("display", self.names.refer(value.type), value.python, self.names.refer(node)))]

    def _template_call(self, node: nodes.TemplateCall) -> list[ast.stmt]:
        self.at = node
        if node.name not in self.tree.templates:
            return [syntax.do(self.failure(f"template {node.quoted_name} not defined").python)]
        value = self.pipeline(node.pipeline) if node.pipeline else Code(syntax.constant(None), INVALID)
        dot_type, versions = value.untraced().type, self._functions.get(node.name, {})
        if dot_type not in versions and len(versions) >= _MOST_VERSIONS:
            dot_type = None
        function, dot = syntax.load(self._function_name(node.name, dot_type)), self.names.local()
        argument = value.python if dot_type and not self.traced else self.names.boxed(value)
        return [
            syntax.do(syntax.machine("enter", self.names.refer(node), function, syntax.keep(dot, argument))),
            syntax.do(syntax.call(function, syntax.load("machine"), syntax.load("out"), syntax.load(dot))),
            syntax.do(syntax.call(syntax.attribute(syntax.attribute(syntax.load("machine"), "calls"), "pop"))),
        ]

    def _conditional(self, node: Branch) -> list[ast.stmt]:
        elifs = len(node.arms) - 1
        nested = self._elifs + elifs <= _MOST_ELIFS
        self._elifs += nested * elifs
        arms = []
        for pipeline, body in node.arms:
            value, dot = self.pipeline(pipeline), self.dot
            if node.keyword == "with":
                local = self.names.local()
                value, dot = Code(syntax.keep(local, value.python), value.type), value.kept_in(local)
            arms.append((value.truth(), self._body(body, dot)))
        otherwise = self._body(node.otherwise, self.dot) if node.otherwise else []
        self._elifs -= nested * elifs
        if nested:
            for test, then in reversed(arms):
                otherwise = [syntax.when(test, then, otherwise)]
            return otherwise
        undecided = self.names.local()
        decide, still = syntax.assign(undecided, syntax.constant(False)), syntax.load(undecided)
        flat = [syntax.when(syntax.logical("and", [still, test]), [decide, *then]) for test, then in arms]
        return [syntax.assign(undecided, syntax.constant(True)), *flat, syntax.when(still, otherwise)]

    def _range(self, node: Branch) -> list[ast.stmt]:
        (pipeline, body), steps = node.arms[0], list[ast.expr]()
        whole = self.hold(self.pipeline(pipeline, bind=False), steps)
        # Go first gives the variables the whole value, which is what the else part sees.
        if pipeline.assigns or node.otherwise:
            steps += [self.bind(pipeline, variable, whole) for variable in pipeline.variables]
        turns = whole
        known = whole.untraced().type
        if known and (known.kind not in ("slice", "map") or known.fields):
            known = None
        if self.traced or not known:
            details = self.names.refer(pipeline), syntax.constant(len(pipeline.variables)), self.place()
            turns = self.hold(Code(syntax.machine("iterate", self.names.boxed(whole), *details), None), steps)
        loop = self._loop(pipeline, body, turns, known)
        otherwise = self._range_else(node.otherwise) if node.otherwise else []
        return [*map(syntax.do, steps), syntax.when(turns.python, loop, otherwise)]

    def _loop(self, pipeline: nodes.Pipeline, body: Body, turns: Code, known: Type | None) -> list[ast.stmt]:
        """`turns` is a slice or map of the type `known`, or else what the machine's `iterate` gave."""
        outer, mark = (self.cost, self._loops, self._in_else, self._breaks), len(self.scope.slots)
        apart, writes = self._loops >= _MOST_LOOPS, len(self.scope.written)
        self.cost = 1 if turns.type else DYNAMIC_STEPS
        self._loops, self._in_else, self._breaks = 1 if apart else self._loops + 1, False, False
        key, element = self.names.local(), self.names.local()
        target, source = syntax.target(key, element), turns.python
        if turns.type and turns.type.kind == "map":
            source = syntax.call("sorted", syntax.call(syntax.attribute(source, "items")))
        elif turns.type and len(pipeline.variables) > 1:
            source = syntax.call("enumerate", source)
        elif turns.type:
            target = syntax.target(element)
        dot = self._local(element, known and known.elem)
        key_type = known and (STRING if known.kind == "map" else INT)
        values = [self._local(key, key_type), dot][2 - len(pipeline.variables) :]
        inside = [syntax.do(self.bind(pipeline, *pair)) for pair in zip(pipeline.variables, values, strict=True)]
        inside += self._body(body, dot)
        self.scope.drop(mark)
        statements = self._paid_loop(target, source, inside, turns)
        self.cost, self._loops, self._in_else, self._breaks = outer
        if self.traced:
            owner, machine = self.names.local(), syntax.load("machine")
            restore = ast.Assign([ast.Attribute(machine, "owner", ast.Store(), **HERE)], syntax.load(owner), **HERE)
            statements = [syntax.assign(owner, syntax.attribute(machine, "owner")), *statements, restore]
        return self._apart(statements, self.scope.written[writes:]) if apart else statements

    def _paid_loop(self, target: ast.expr, source: ast.expr, inside: list[ast.stmt], turns: Code) -> list[ast.stmt]:
        """Pay for all the turns at once, which is fast and refuses early, unless the loop may end sooner."""
        cost = syntax.constant(self.cost)
        if self._breaks and not (turns.type and turns.type.kind == "map"):
            return [ast.For(target, source, [syntax.do(syntax.machine("spend", cost)), *inside], [], **HERE)]
        total = syntax.arithmetic(syntax.call("len", turns.python), ast.Mult, cost)
        return [syntax.do(syntax.machine("spend", total)), ast.For(target, source, syntax.block(inside), [], **HERE)]

    def _apart(self, loop: list[ast.stmt], written: list[Slot]) -> list[ast.stmt]:
        """Move a loop into a function of its own, where Python counts nested loops afresh."""
        name, shared = self.names.local(), sorted({slot.local for slot in written if slot.in_scope})
        body = [ast.Nonlocal(shared, **HERE), *loop] if shared else loop
        return [syntax.function(name, [], body), syntax.do(syntax.call(name))]

    def _range_else(self, body: Body) -> list[ast.stmt]:
        """Here `continue` belongs to the loop outside, but `break` only ends this range."""
        outer, self._in_else, self._breaks = (self._in_else, self._breaks), True, False
        statements = self._body(body, self.dot)
        if self._breaks:
            handler = ast.ExceptHandler(syntax.load("LeaveElse"), None, syntax.block([]), **HERE)
            statements = [ast.Try(statements, [handler], [], [], **HERE)]
        self._in_else, self._breaks = outer
        return statements


def _append(text: ast.expr) -> ast.stmt:
    return syntax.do(syntax.call(syntax.attribute(syntax.load("out"), "append"), text))
