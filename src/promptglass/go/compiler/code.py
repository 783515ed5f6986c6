"""A compiled expression, and the names that compiled code draws on."""

from __future__ import annotations

import ast
from typing import Any

from promptglass.go.compiler import syntax
from promptglass.go.strings import byte_length
from promptglass.go.types import ANY, Type, Value, concrete


class Code:
    """An expression that gives the raw form of `type`, or a `Value` if that is None.

    The rest are cheaper ways to part of that: `test` to its truth, `length` to its length, and `bare` to the raw
    form of a traced `Value`, without its origin. Only one of them all is ever used.
    """

    __slots__ = ("bare", "in_interface", "length", "python", "test", "type")

    def __init__(self, python: ast.expr, type: Type | None, test: ast.expr | None = None) -> None:
        self.python = python
        self.type = type
        self.test = test
        self.length: ast.expr | None = None
        self.bare: Code | None = None
        self.in_interface = False
        """Whether Go holds the value in an interface, which some errors name."""

    @staticmethod
    def traced(local: str, go_type: Type | None) -> Code:
        """A local that holds a `Value` of this type, if that is known."""
        code = Code(syntax.load(local), None)
        code.bare = Code(syntax.attribute(code.python, "raw"), go_type) if go_type else None
        return code

    def untraced(self) -> Code:
        return self.bare or self

    def kept_in(self, local: str) -> Code:
        """This value, once it is in a local."""
        return Code(syntax.load(local), self.type) if self.type else Code.traced(local, self.untraced().type)

    def truth(self) -> ast.expr:
        if self.test:
            return self.test
        if self.bare:
            return self.bare.truth()
        if self.type and self.type.kind in ("pointer", "func"):
            return syntax.compare(self.python, (ast.IsNot, syntax.constant(None)))
        return self.python


class LeaveElse(Exception):
    """A `break` in the else part of a range."""


class Names:
    """The globals of the compiled functions, and a supply of local names."""

    def __init__(self) -> None:
        helpers = (len, enumerate, sorted, str, Value, concrete, byte_length, LeaveElse)
        self.globals: dict[str, Any] = {"__builtins__": {}} | {helper.__name__: helper for helper in helpers}
        self._locals = 0

    def local(self) -> str:
        self._locals += 1
        return f"v{self._locals}"

    def refer(self, thing: object) -> ast.expr:
        name = f"g{id(thing)}"
        self.globals[name] = thing
        return syntax.load(name)

    def boxed(self, code: Code) -> ast.expr:
        """An expression that gives a `Value`."""
        if code.type is None:
            return code.python
        if isinstance(code.python, ast.Constant):
            return self.refer(Value(code.type, code.python.value))
        value = syntax.call("Value", self.refer(code.type), code.python)
        return syntax.call("Value", self.refer(ANY), value) if code.in_interface else value

    def opened(self, code: Code) -> Code:
        """Out of its interface, as each stage of a pipeline leaves a value."""
        if code.type not in (None, ANY):
            return Code(code.python, code.type) if code.in_interface else code
        opened = Code(syntax.call("concrete", self.boxed(code)), None, code.truth())
        if code.bare and code.bare.type is not ANY:
            opened.bare = self.opened(code.bare)
        return opened
