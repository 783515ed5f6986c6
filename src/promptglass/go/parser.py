"""Builds a template's tree, or raises Go's own parse error."""

from __future__ import annotations

import re
from collections.abc import Container

from promptglass.errors import LimitError, Position, UnsupportedError
from promptglass.go import literals, nodes
from promptglass.go.lexer import Token
from promptglass.go.nodes import Body, Node, Pipeline
from promptglass.go.strings import SPACE, quote
from promptglass.go.tokens import TokenStream
from promptglass.limits import TEMPLATE_DEPTH
from promptglass.remarks import Remark

_TERMS = frozenset(["bool", "char", "complex", ".", "field", "identifier", "number", "nil", "string", "variable", "("])
_PLAIN_COMPLEX = r"[-+]?[0-9]{1,99}(\.[0-9]*)?[-+][0-9]{1,99}(\.[0-9]*)?i"


def parse(source: str, functions: Container[str]) -> nodes.Tree:
    return _Parser(source, functions).parse()


class _Closer(nodes.Jump):
    """An `end` or an `else`, which ends a body and is not kept."""


class _Parser(TokenStream):
    def __init__(self, source: str, functions: Container[str]) -> None:
        super().__init__(source)
        self.functions = functions
        self.templates: dict[str, Body] = {}
        self.variables = {"$": None}
        """Those in scope, oldest first."""
        self.loops = 0
        self.depth = 0

    def parse(self) -> nodes.Tree:
        items = []
        while (token := self.peek()).kind != "EOF":
            start = self.index
            if self.take().kind == "{{" and self.take_past_space().kind == "define":
                name = self._name(self.take_past_space(), "define clause")
                self._definition(name, _span(token, self.expect("}}", "define clause")), "define clause")
                continue
            self.index = start
            items.append(self._item())
            if isinstance(items[-1], _Closer):
                self.fail(f"unexpected {items[-1]}", items[-1])
        self._add("", Body(0, len(self.source), items), token)
        return nodes.Tree(self.source, self.templates)

    def _definition(self, name: str, header: Node, context: str) -> _Closer:
        """The body of a `define` or a `block`, which sees none of the variables and loops around it."""
        outer, line = (self.variables, self.loops), self.furthest
        self.variables, self.loops = {"$": None}, 0
        body, closer = self._body(header)
        if closer.text != "end":
            if context == "block clause":
                self.furthest = line
            self.fail(f"unexpected {closer} in {context}", closer)
        self._add(name, body, header)
        self.variables, self.loops = outer
        return closer

    def _add(self, name: str, body: Body, place: Token | Node) -> None:
        if name not in self.templates or _is_blank(self.templates[name]):
            self.templates[name] = body
        elif not _is_blank(body):
            self.fail(f"template: multiple definition of template {quote(name)}", place)

    def _body(self, header: Node) -> tuple[Body, _Closer]:
        """item* followed by `end` or `else`"""
        self._deepen(header)
        items: list[Node] = []
        while True:
            if self.peek_past_space().kind == "EOF":
                self.fail("unexpected EOF", header)
            item = self._item()
            if isinstance(item, _Closer):
                self.depth -= 1
                return Body(header.end, item.start, items), item
            items.append(item)

    def _deepen(self, place: Token | Node) -> None:
        self.depth += 1
        if self.depth > TEMPLATE_DEPTH:
            raise LimitError(Remark("go.too-deep", levels=TEMPLATE_DEPTH), self._position(place))

    def _position(self, place: Token | Node) -> Position:
        return Position("template", self.source, place.start, place.end)

    def _item(self) -> Node:
        """text | {{ action }}"""
        token = self.take_past_space()
        if token.kind == "text":
            return nodes.Text(token.start, token.end, token.text)
        if token.kind != "{{":
            self.unexpected(token, "input")
        self.opening = token
        node = self._action(token)
        self.opening = None
        return node

    def _action(self, opening: Token) -> Node:
        keyword = self.take_past_space()
        if keyword.kind in ("if", "with", "range"):
            return self._branch(opening, keyword.kind)
        if keyword.kind in ("template", "block"):
            return self._template_call(opening, keyword.kind)
        if keyword.kind == "else" and self.peek_past_space().kind in ("if", "with"):
            return _Closer(opening.start, keyword.end, "else")
        if keyword.kind in ("else", "end"):
            return _Closer(opening.start, self.expect("}}", keyword.kind).end, keyword.kind)
        if keyword.kind in ("break", "continue"):
            form = f"{{{{{keyword.kind}}}}}"
            jump = nodes.Jump(opening.start, self.expect("}}", form).end, keyword.kind)
            if not self.loops:
                self.fail(f"{form} outside {{{{range}}}}", jump)
            return jump
        self.index -= 1
        pipeline = self._pipeline("command")
        return nodes.Action(opening.start, self._previous().end, pipeline)

    def _previous(self) -> Token:
        return self.tokens[self.index - 1]

    def _branch(self, opening: Token, keyword: str) -> Node:
        """keyword pipeline body (else keyword pipeline body)* (else body)? end"""
        in_scope, arms, otherwise = len(self.variables), [], None
        start: Token | Node = opening
        while True:
            pipeline = self._pipeline(keyword)
            self.loops += keyword == "range"
            body, closer = self._body(_span(start, self._previous()))
            self.loops -= keyword == "range"
            arms.append((pipeline, body))
            if closer.text == "end" or self.peek().kind != keyword:
                break
            self.take()
            start = closer
        if closer.text == "else":
            otherwise, closer = self._body(closer)
            if closer.text != "end":
                self.fail(f"expected end; found {closer}", closer)
        while len(self.variables) > in_scope:
            self.variables.popitem()
        return nodes.Branch(opening.start, closer.end, keyword, arms, otherwise)

    def _template_call(self, opening: Token, keyword: str) -> Node:
        """template name pipeline? | block name pipeline body end"""
        context, token, pipeline = f"{keyword} clause", self.take_past_space(), None
        name = self._name(token, context)
        if keyword == "template" and self.peek_past_space().kind == "}}":
            self.take()
        else:
            pipeline = self._pipeline(context)
        header = _span(opening, self._previous())
        if keyword == "block":
            self.opening = None
            self._definition(name, header, context)
        call = nodes.TemplateCall(header.start, header.end, name, quote(name), pipeline)
        call.anchor = token.start
        return call

    def _name(self, token: Token, context: str) -> str:
        if token.kind != "string":
            self.unexpected(token, context)
        return str(self._literal(token).value)

    def _pipeline(self, context: str, closing: str = "}}") -> Pipeline:
        """declarations? command (| command)*"""
        first = self.peek_past_space()
        variables, assigns = self._declarations(context)
        commands = []
        while (token := self.peek_past_space()).kind != closing:
            if token.kind not in _TERMS:
                self.unexpected(token, context)
            commands.append(self._command())
        self.take()
        if not commands:
            self.fail(f"missing value for {context}", token)
        for stage, command in enumerate(commands[1:], 2):
            if isinstance(command.operands[0], (nodes.Literal, nodes.Dot)):
                self.fail(f"non executable command in pipeline stage {stage}", command)
        return Pipeline(first.start, commands[-1].end, variables, assigns, commands)

    def _declarations(self, context: str) -> tuple[list[nodes.Variable], bool]:
        """$x := | $x = | and for range, $i, $x := | $i, $x ="""
        variables: list[nodes.Variable] = []
        while (token := self.peek_past_space()).kind == "variable":
            start = self.index
            self.take()
            sign = self.take_past_space()
            if sign.kind not in (":=", "=", ","):
                self.index = start
                break
            variables.append(nodes.Variable(token.start, token.end, token.text))
            self.variables.setdefault(token.text)
            if sign.kind != ",":
                return variables, sign.kind == "="
            if context != "range" or len(variables) > 1:
                self.fail(f"too many declarations in {context}", sign)
            if self.peek_past_space().kind not in ("variable", "}}", ")"):
                self.fail("range can only initialize variables", self.peek())
        return variables, False

    def _command(self) -> nodes.Command:
        """operand (space operand)*"""
        operands = []
        while True:
            if self.peek_past_space().kind in _TERMS:
                operands.append(self._operand())
            token = self.peek()
            if token.kind in ("}}", ")", "|"):
                self.index += token.kind == "|"
                return nodes.Command(operands[0].start, operands[-1].end, operands)
            if token.kind != "space":
                self.unexpected(token, "operand")

    def _operand(self) -> Node:
        """term .Field*"""
        term = self._term(self.take())
        first, names = self.peek(), []
        while self.peek().kind == "field":
            names.append(self.take().text[1:])
        if not names:
            return term
        start, end = term.start, self._previous().end
        if isinstance(term, (nodes.Literal, nodes.Dot)):
            self.fail(f"unexpected . after term {quote(term.text)}", Node(start, end))
        node: Node
        if isinstance(term, nodes.Field):
            node = nodes.Field(start, end, (*term.names, *names))
        elif isinstance(term, nodes.Variable):
            node = nodes.Variable(start, end, term.variable, tuple(names))
        else:
            node = nodes.Chain(start, end, term, tuple(names))
        node.anchor = first.start
        return node

    def _term(self, token: Token) -> Node:
        """.Field | $variable | function | . | ( pipeline ) | literal"""
        kind, start, end, text = token.kind, token.start, token.end, token.text
        if kind == "field":
            return nodes.Field(start, end, (text[1:],))
        if kind == "variable":
            if text not in self.variables:
                self.fail(f"undefined variable {quote(text)}", token)
            return nodes.Variable(start, end, text)
        if kind == "identifier":
            if text not in self.functions:
                self.fail(f"function {quote(text)} not defined", token)
            return nodes.Identifier(start, end, text)
        if kind == ".":
            return nodes.Dot(start, end, text)
        if kind != "(":
            return self._literal(token)
        self._deepen(token)
        pipeline = self._pipeline("parenthesized pipeline", ")")
        self.depth -= 1
        pipeline.start, pipeline.end = start, self._previous().end
        return pipeline

    def _literal(self, token: Token) -> nodes.Literal:
        if token.kind == "complex" and not re.fullmatch(_PLAIN_COMPLEX, token.text):
            raise UnsupportedError(Remark("go.complex"), self._position(token))
        try:
            return nodes.Literal(token.start, token.end, token.text, literals.value_of(token.kind, token.text))
        except ValueError as error:
            self.fail(str(error), token)


def _span(first: Token | Node, last: Token) -> Node:
    return Node(first.start, last.end)


def _is_blank(body: Body) -> bool:
    return all(isinstance(node, nodes.Text) and not node.text.strip(SPACE) for node in body.nodes)
