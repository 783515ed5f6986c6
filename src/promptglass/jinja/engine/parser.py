"""jinja2's parser, held to the grammar that llama.cpp has, and the places of its nodes."""

from __future__ import annotations

from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from promptglass.errors import LimitError
from promptglass.jinja.engine.lexer import Tokens, Unreadable
from promptglass.remarks import Remark

NESTING = 120
"""Of blocks, `elif`s and brackets together. llama.cpp refuses a template at 128."""

_OPENERS = ("if", "for", "macro", "call", "filter")
_NAMES: dict[type, str] = {
    nodes.Assign: "Set",
    nodes.AssignBlock: "Set",
    nodes.Break: "Break",
    nodes.Call: "CallExpression",
    nodes.CallBlock: "CallStatement",
    nodes.Dict: "ObjectLiteral",
    nodes.FilterBlock: "FilterStatement",
    nodes.For: "For",
    nodes.If: "If",
    nodes.Neg: "UnaryExpression",
    nodes.Not: "UnaryExpression",
    nodes.Pos: "UnaryExpression",
    nodes.Test: "TestExpression",
}


class Tree(Parser):
    """A parsed template: its statements are in `body`."""

    def __init__(self, text: str) -> None:
        super().__init__(jinja2.Environment(), "")
        self.tokens = Tokens(text)
        self.stream = TokenStream(self.tokens.items, None, None)
        self.extents: dict[int, tuple[int, int]] = {}
        """By a node's id, its first token and the one after its last, parentheses included."""
        self.setting_variables: set[int] = set()
        """The ids of the statements in which a `set` or a `macro` gives a variable a value."""
        self._depth = 0
        try:
            self.body = self.subparse()
        except jinja2.TemplateSyntaxError as error:
            raise Unreadable(*self.tokens.spans[error.lineno], error.message) from None

    @property
    def _index(self) -> int:
        return self.stream.current.lineno

    def _refuse(self, index: int) -> NoReturn:
        raise Unreadable(*self.tokens.spans[index])

    def _descend(self, levels: int) -> None:
        self._depth += levels
        if self._depth > NESTING:
            raise LimitError(Remark("jinja.too-nested", limit=NESTING))

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        start, depth, setting = self.stream.current, self._depth, len(self.setting_variables)
        if start.test_any("name:generation", "name:endgeneration", "name:break", "name:continue"):
            next(self.stream)
            jump = {"break": nodes.Break, "continue": nodes.Continue}.get(start.value)
            return jump(lineno=start.lineno) if jump else []
        if start.value not in ("set", *_OPENERS) and not str(start.value).startswith(("end", "el")):
            self._refuse(start.lineno)
        self._descend(1)
        node: Any = super().parse_statement()
        self._depth = depth
        self.extents[id(node)] = start.lineno, self._index
        is_setting = start.value == "macro" or (start.value == "set" and not isinstance(node.target, nodes.Getattr))
        if is_setting or len(self.setting_variables) > setting:
            self.setting_variables.add(id(node))
        self._check_statement(node)
        return node  # type: ignore[no-any-return]

    def _check_statement(self, node: Any) -> None:
        if isinstance(node, nodes.If):
            for branch in node.elif_:
                branch.lineno -= 2  # llama.cpp places an `elif` at its `{%`.
        elif (
            (isinstance(node, nodes.For) and node.recursive)
            or (isinstance(node, nodes.FilterBlock) and node.filter.node)
            or (isinstance(node, nodes.CallBlock) and not isinstance(node.call.node, nodes.Name))
        ):
            self._refuse(node.lineno)

    def parse_statements(self, end_tokens: tuple[str, ...], drop_needle: bool = False) -> list[nodes.Node]:
        if self.stream.current.type == "colon":
            self._refuse(self._index)
        body = super().parse_statements(end_tokens, drop_needle)
        self._descend(self.stream.current.test("name:elif"))
        return body

    def parse_set(self) -> nodes.Assign | nodes.AssignBlock:
        """Any object's member can be set, not only a namespace's."""
        start = next(self.stream).lineno
        target = self.parse_tuple()
        if isinstance(target, nodes.Getattr):
            if isinstance(target.node, nodes.Name):
                self._check_names(target.node)
        else:
            self._check_names(target)
            target.set_ctx("store")
        if self.stream.skip_if("assign"):
            return nodes.Assign(target, self.parse_tuple(), lineno=start)
        return nodes.AssignBlock(target, None, self.parse_statements(("name:endset",), True), lineno=start)

    def parse_assign_target(self, *args: Any, **kwargs: Any) -> Any:
        target = super().parse_assign_target(*args, **kwargs)
        self._check_names(target)
        return target

    def _check_names(self, target: nodes.Expr) -> None:
        for name in target.items if isinstance(target, nodes.Tuple) else [target]:
            if not isinstance(name, nodes.Name) or name.name == "loop":
                self._refuse(name.lineno)

    def parse_tuple(  # type: ignore[override]
        self, simplified: bool = False, *, explicit_parentheses: bool = False, **options: Any
    ) -> nodes.Expr:
        """`a if b` is allowed wherever an expression is. No tuple is empty, ends in a comma, or is printed bare."""
        start = self._index
        self._descend(1)
        node = super().parse_tuple(simplified, True, options.get("extra_end_rules"), explicit_parentheses)
        self._descend(-1)
        if isinstance(node, nodes.Tuple) and id(node) not in self.extents:
            may_be_bare = simplified or self.tokens.items[start - 1].value in ("(", "=", "set")
            if not may_be_bare or self.tokens.items[self._index - 1].type in ("comma", "lparen"):
                self._refuse(self._index - 1)
        self.extents[id(node)] = start, self._index
        return node

    def parse_condexpr(self) -> nodes.Expr:
        node = super().parse_condexpr()
        inner = node.expr1 if isinstance(node, nodes.CondExpr) else None
        if isinstance(inner, nodes.CondExpr) and id(inner) not in self.extents:
            self._refuse(self.after(inner))
        return node

    def parse_pow(self) -> nodes.Expr:
        node = self.parse_unary()
        if self.stream.current.type == "pow":
            self._refuse(self._index)
        return node

    def parse_unary(self, with_filter: bool = True) -> nodes.Expr:
        start = self.stream.current
        if start.value == "~" and start.type != "string":
            self._refuse(start.lineno)
        node = super().parse_unary(with_filter)
        self.extents[id(node)] = start.lineno, self._index
        return node

    def parse_filter(self, node: nodes.Expr | None, start_inline: bool = False) -> nodes.Expr | None:
        return self._check_suffix(super().parse_filter(node, start_inline), ("lparen",))  # type: ignore[no-any-return]

    def parse_test(self, node: nodes.Expr) -> nodes.Expr:
        return self._check_suffix(super().parse_test(node), ("lparen", "pipe"))  # type: ignore[no-any-return]

    def _check_suffix(self, node: Any, forbidden: tuple[str, ...]) -> Any:
        if self.stream.current.type in forbidden or "." in getattr(node, "name", ""):
            self._refuse(self._index)
        return node

    def parse_subscript(self, node: nodes.Expr) -> nodes.Getattr | nodes.Getitem:
        member = super().parse_subscript(node)
        if isinstance(member, nodes.Getitem) and isinstance(member.arg, nodes.Tuple):
            self._refuse(member.lineno)
        return member

    def after(self, node: Any) -> int:
        """The token that follows an operand."""
        while id(node) not in self.extents:
            if isinstance(node, nodes.CondExpr):
                node = node.expr2 or node.test
            elif isinstance(node, nodes.Compare):
                node = node.ops[-1].expr
            else:
                node = node.right if isinstance(node, nodes.BinExpr) else node.node
        return self.extents[id(node)][1]

    def operator(self, node: nodes.BinExpr) -> str:
        return self.tokens.items[self.after(node.left)].value

    def place(self, node: Any) -> tuple[str, int]:
        """What llama.cpp calls a node, and the token at which it says that the node is."""
        if isinstance(node, nodes.BinExpr):
            return "BinaryExpression", self.after(node.left)
        if isinstance(node, nodes.Compare):
            return "BinaryExpression" if len(node.ops) == 1 else "ComparisonChainExpression", self.after(node.expr)
        if isinstance(node, nodes.CondExpr):
            return ("Ternary", self.after(node.test)) if node.expr2 else ("SelectExpression", self.after(node.expr1))
        if isinstance(node, nodes.Filter):
            return "FilterExpression", node.lineno - 1
        if isinstance(node, (nodes.Getattr, nodes.Getitem)):
            while isinstance(node.node, (nodes.Getattr, nodes.Getitem)) and id(node.node) not in self.extents:
                node = node.node
            return "MemberExpression", node.lineno
        return _NAMES.get(type(node), "Expression"), node.lineno

    def tag_around(self, token: int) -> tuple[int, int]:
        """The characters of the `{{ }}` or `{% %}` that holds a token."""
        items, first, last = self.tokens.items, token, token
        while not items[first].type.endswith(("_begin", "data")):
            first -= 1
        while not items[last].type.endswith(("_end", "data")):
            last += 1
        return self.tokens.spans[first][0], self.tokens.spans[last][1]
