"""A template's variables, as Python locals."""

from __future__ import annotations

import ast
from collections.abc import Callable

from promptglass.go.compiler import syntax
from promptglass.go.compiler.code import Code, Names
from promptglass.go.nodes import Node
from promptglass.go.types import Type


class Slot:
    """One declaration. If it is `doubtful`, a short circuit may skip it, and its local then holds None."""

    __slots__ = ("declaration", "doubtful", "local", "outer", "type", "variable")

    def __init__(self, variable: str, declaration: Node, local: str, type: Type | None, outer: Slot | None) -> None:
        self.variable = variable
        self.declaration = declaration
        self.local = local
        self.type = type
        self.outer = outer
        self.doubtful = False


class Scope:
    """A variable takes the type of its first value. One that is later given another is added to `mixed`.

    The code is then wrong, and has to be compiled again: declarations in `mixed` hold a `Value` from the start.
    """

    def __init__(self, names: Names, mixed: set[Node]) -> None:
        self.names = names
        self.mixed = mixed
        self.slots: list[Slot] = []
        self.visible: dict[str, Slot | None] = {}

    def declare(self, variable: str, declaration: Node, value: Code, doubtful: bool = False) -> tuple[Slot, ast.expr]:
        """The new slot, and the expression that fills it."""
        dynamic = doubtful or declaration in self.mixed
        slot = Slot(
            variable, declaration, self.names.local(), None if dynamic else value.type, self.visible.get(variable)
        )
        slot.doubtful = doubtful
        self.slots.append(slot)
        self.visible[variable] = slot
        return slot, self._store(slot, value)

    def _store(self, slot: Slot, value: Code) -> ast.expr:
        if slot.type not in (None, value.type):
            self.mixed.add(slot.declaration)
        return syntax.keep(slot.local, value.python if slot.type else self.names.boxed(value))

    def drop(self, mark: int) -> None:
        while len(self.slots) > mark:
            slot = self.slots.pop()
            self.visible[slot.variable] = slot.outer

    def _boxed(self, slot: Slot) -> ast.expr:
        return self.names.boxed(Code(syntax.load(slot.local), slot.type))

    def read(self, variable: str, undefined: Callable[[], ast.expr]) -> Code:
        slot = self.visible.get(variable)
        if slot and not slot.doubtful:
            return Code(syntax.load(slot.local), slot.type)
        return Code(self._first_set(slot, self._boxed, undefined), None)

    def assign(self, variable: str, value: Code, undefined: Callable[[], ast.expr]) -> ast.expr:
        """`value` must be safe to evaluate in more than one place."""
        return self._first_set(self.visible.get(variable), lambda slot: self._store(slot, value), undefined)

    def _first_set(
        self, slot: Slot | None, use: Callable[[Slot], ast.expr], undefined: Callable[[], ast.expr]
    ) -> ast.expr:
        if slot is None:
            return undefined()
        if not slot.doubtful:
            return use(slot)
        is_set = syntax.compare(syntax.load(slot.local), (ast.IsNot, syntax.constant(None)))
        return syntax.choose(is_set, use(slot), self._first_set(slot.outer, use, undefined))
