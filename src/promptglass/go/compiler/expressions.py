"""Compiles pipelines."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from promptglass.go import nodes
from promptglass.go.compiler import syntax
from promptglass.go.compiler.code import Code, Names
from promptglass.go.compiler.scope import Scope
from promptglass.go.compiler.shortcuts import shortcut
from promptglass.go.nodes import Node
from promptglass.go.strings import quote
from promptglass.go.types import BOOL, INT, INVALID, PLAIN_TYPES, STRING, Function, Type
from promptglass.remarks import Remark


class Dialect:
    """The functions in force, and whether a missing key gives a zero value (`missingkey=zero`) or no value."""

    def __init__(self, functions: Mapping[str, Function], missing_is_zero: bool) -> None:
        self.functions = functions
        self.missing_is_zero = missing_is_zero


class _Fork:
    """After an `and` or `or`, the last node that Go looked at depends on where it stopped."""

    def __init__(self, operands: list[list[ast.expr]], places: list[Node | _Fork]) -> None:
        self.operands = operands
        self.places = places
        self.local: str | None = None


class Expressions:
    def __init__(self, dialect: Dialect, traced: bool, mixed: set[Node]) -> None:
        self.dialect = dialect
        self.traced = traced
        self.names = Names()
        self.scope = Scope(self.names, mixed)
        self.dot = Code(syntax.load("dot"), None)
        self.at: Node | _Fork = Node(0, 0)
        """The last node that Go would have looked at: the one that its errors quote."""
        self.cost = 0
        self.doubtful: list[str] = []
        """The locals of declarations that a short circuit may skip."""
        self._skippable = 0
        self.lookups: list[tuple[nodes.Lookup, int, Type]] = []
        """For each name asked of a value of known type: its node, its index there, and that type."""

    def place(self, at: Node | _Fork | None = None) -> ast.expr:
        """An expression for `at`, to be evaluated after the code that led there."""
        at = at or self.at
        if isinstance(at, Node):
            return self.names.refer(at)
        if at.local is None:
            at.local = self.names.local()
            for index, place in enumerate(at.places):
                record = syntax.keep(at.local, self.place(place))
                for operands in at.operands:
                    operands[index] = syntax.sequence([operands[index], record], 0)
        return syntax.load(at.local)

    def failure(self, reason: str, culprit: Node | None = None) -> Code:
        return Code(syntax.machine("fail", syntax.constant(reason), self.place(), self.names.refer(culprit)), None)

    def hold(self, code: Code, steps: list[ast.expr]) -> Code:
        """Evaluate now, as one of `steps`, for use later."""
        local = self.names.local()
        steps.append(syntax.keep(local, code.python))
        return code.kept_in(local)

    def pipeline(self, pipeline: nodes.Pipeline, *, bind: bool = True) -> Code:
        self.at = pipeline
        steps: list[ast.expr] = []
        value = self.names.opened(self._command(pipeline.commands[0], None))
        for command in pipeline.commands[1:]:
            value = self.names.opened(self._command(command, self.hold(value, steps)))
        if bind and pipeline.variables:
            value = self.hold(value, steps)
            steps += [self.bind(pipeline, variable, value) for variable in pipeline.variables]
        return Code(syntax.sequence([*steps, value.python]), value.type) if steps else value

    def bind(self, pipeline: nodes.Pipeline, variable: nodes.Variable, value: Code) -> ast.expr:
        name = variable.variable
        if pipeline.assigns:
            return self.scope.assign(name, value, lambda: self.failure(f"undefined variable: {name}", variable).python)
        slot, store = self.scope.declare(name, variable, value, doubtful=self._skippable > 0)
        if slot.doubts:
            self.doubtful.append(slot.local)
        return store

    def _command(self, command: nodes.Command, piped: Code | None) -> Code:
        first, *rest = command.operands
        if isinstance(first, nodes.Identifier):
            return self._call(first, command, rest, piped)
        arguments = len(rest) + (piped is not None)
        if isinstance(first, nodes.Lookup) and first.names:
            return self._lookup(first, arguments)
        if not isinstance(first, nodes.Pipeline):
            self.at = first
        if arguments:
            before = [self._operand(first).python] if isinstance(first, nodes.Variable) else []
            failure = self.failure(f"can't give argument to non-function {first}", command)
            return Code(syntax.sequence([*before, failure.python]), None)
        if isinstance(first, nodes.Literal) and first.value is None:
            return self.failure("nil is not a command")
        return self._operand(first)

    def _operand(self, node: Node) -> Code:
        self.at = node
        self.cost += 1
        if isinstance(node, nodes.Lookup):
            return self._lookup(node, 0)
        if isinstance(node, nodes.Pipeline):
            return self.pipeline(node)
        if isinstance(node, nodes.Identifier):
            return self._call(node, node, [], None)
        return self._literal(node) if isinstance(node, nodes.Literal) else self.dot

    def _literal(self, node: nodes.Literal) -> Code:
        if isinstance(node.value, complex):
            return Code(syntax.machine("decline", self.names.refer(Remark("go.complex")), self.place()), None)
        if isinstance(node.value, int) and node.value >= 2**63:
            return self.failure(f"{node} overflows int")
        return Code(syntax.constant(node.value), PLAIN_TYPES[type(node.value)])

    def _lookup(self, node: nodes.Lookup, arguments: int) -> Code:
        self.at = node
        self.cost += len(node.names)
        if isinstance(node, nodes.Variable):
            value = self.scope.read(node.variable, lambda: self.failure(f"undefined variable: {node.variable}").python)
        else:
            value = self._operand(node.base) if isinstance(node, nodes.Chain) else self.dot
        code = self._follow(node, value, arguments)
        if value.bare and node.names and (bare := self._follow(node, value.bare, arguments)).type:
            code.bare = bare
        return code

    def _follow(self, node: nodes.Lookup, value: Code, arguments: int) -> Code:
        for index, name in enumerate(node.names):
            is_last = index == len(node.names) - 1
            if value.type:
                self.lookups.append((node, index, value.type))
            field = None if is_last and arguments else _known_field(value, name)
            if field is None:
                options = map(syntax.constant, (index, self.dialect.missing_is_zero, arguments))
                receiver = self.names.boxed(value)
                return Code(syntax.machine("lookup", receiver, self.names.refer(node), *options, self.place()), None)
            value = field
        return value

    def _call(self, identifier: nodes.Identifier, node: Node, operands: list[Node], piped: Code | None) -> Code:
        self.at, name = identifier, identifier.text
        self.cost += 1
        function = self.dialect.functions.get(name)
        if function is None:
            return self.failure(f"{quote(name)} is not a defined function")
        count, wanted = len(operands) + (piped is not None), len(function.parameters) - function.variadic
        if function.variadic and count < wanted:
            return self.failure(f"wrong number of args for {name}: want at least {wanted} got {len(operands)}", node)
        if not function.variadic and count != wanted:
            return self.failure(f"wrong number of args for {name}: want {wanted} got {count}", node)
        if name in ("and", "or"):
            return self._short_circuit(name, operands, piped)
        arguments: list[Code] = []
        given: list[Node | Code] = [*operands, piped] if piped else [*operands]
        for operand in given:
            parameter = function.parameters[min(len(arguments), len(function.parameters) - 1)]
            value = operand if isinstance(operand, Code) else self._operand(operand)
            arguments.append(self._as_string(operand, value) if parameter is STRING else value)
        if name == "call":
            arguments.insert(0, Code(syntax.constant(str(operands[0]) if operands else ""), STRING))
        return self._apply(function, name, node, arguments)

    def _as_string(self, operand: Node | Code, value: Code) -> Code:
        if value.type is STRING:
            return value
        if isinstance(operand, nodes.Literal):
            is_nil = value.type is INVALID
            return self.failure("cannot assign nil to string" if is_nil else f"expected string; found {operand}")
        return Code(syntax.machine("as_string", self.names.boxed(value), self.place()), None)

    def _apply(self, function: Function, name: str, node: Node, arguments: list[Code]) -> Code:
        refer = self.names.refer

        def general(arguments: list[Code]) -> ast.expr:
            values = [self.names.boxed(argument) for argument in arguments]
            return syntax.machine("call", refer(function), syntax.constant(name), refer(node), *values)

        if function.direct and arguments[0].type:
            text = syntax.call(refer(function.direct), refer(arguments[0].type), arguments[0].python)
            return Code(syntax.machine("made", text), STRING)
        direct = shortcut(name, [argument.untraced() for argument in arguments], general, self.names)
        # Truths and lengths show nothing of the data, so they need no origin.
        if not self.traced or function.result in (BOOL, INT):
            if direct:
                return direct
            if function.result:
                return Code(syntax.attribute(general(arguments), "raw"), function.result)
        code = Code(general(arguments), None)
        code.bare = direct
        return code

    def _short_circuit(self, word: str, operands: list[Node], piped: Code | None) -> Code:
        codes: list[Code] = []
        places: list[Node | _Fork] = []
        skippable = self._skippable
        for operand in operands:
            codes.append(self._operand(operand))
            places.append(self.at)
            self._skippable += 1
        self._skippable = skippable
        if piped:
            codes.append(piped)
        shared = codes[0].type
        if any(code.type is not shared for code in codes) or (shared and shared.kind in ("pointer", "func")):
            shared = None
        values = [code.python if shared else self.names.boxed(code) for code in codes]
        tests = [code.truth() for code in codes]
        if places:
            self.at = _Fork([values, tests], places)
        return Code(syntax.logical(word, values), shared, syntax.logical(word, tests))


def _known_field(value: Code, name: str) -> Code | None:
    """Direct access to a field that is sure to be there."""
    go_type = value.type
    if go_type and go_type.kind == "pointer":
        go_type = go_type.elem if go_type.never_nil else None
    field = go_type and go_type.fields.get(name)
    if not (go_type and field and field.attribute):
        return None
    if go_type.kind == "map":
        entry = Code(syntax.item(value.python, syntax.constant(name)), field.type)
        entry.in_interface = True
        return entry
    return Code(syntax.attribute(value.python, field.attribute), field.type)
