"""A template's variables, as Python locals."""

from __future__ import annotations

import ast
from collections.abc import Callable

from promptglass.errors import UnsupportedError
from promptglass.go.compiler import syntax
from promptglass.go.compiler.code import Code, Names
from promptglass.go.nodes import Node
from promptglass.remarks import Remark

_MOST_DOUBTS = 8


class Slot:
    """One declaration, and the one of the same name that it hides."""

    def __init__(self, variable: str, declaration: Node, local: str, value: Code, outer: Slot | None) -> None:
        self.variable = variable
        self.declaration = declaration
        self.local = local
        self.value = value
        self.outer = outer
        self.in_scope = True
        self.doubts = 0
        """If a short circuit may skip it, which leaves None in its local: how many such it hides, itself included."""


class Scope:
    """A variable takes the type of its first value. One that is later given another is added to `mixed`.

    The code is then wrong, and has to be compiled again: declarations in `mixed` hold a `Value` from the start.
    """

    def __init__(self, names: Names, mixed: set[Node]) -> None:
        self.names = names
        self.mixed = mixed
        self.slots: list[Slot] = []
        self.written: list[Slot] = []
        """The slot of each declaration and assignment so far."""
        self.visible: dict[str, Slot | None] = {}

    def declare(self, variable: str, declaration: Node, value: Code, doubtful: bool = False) -> tuple[Slot, ast.expr]:
        """The new slot, and the expression that fills it."""
        local = self.names.local()
        kept = Code(syntax.load(local), None) if doubtful or declaration in self.mixed else value.kept_in(local)
        slot = Slot(variable, declaration, local, kept, self.visible.get(variable))
        if doubtful:
            slot.doubts = 1 + (slot.outer.doubts if slot.outer else 0)
            if slot.doubts > _MOST_DOUBTS:
                raise UnsupportedError(Remark("go.redeclared", name=variable))
        self.slots.append(slot)
        self.visible[variable] = slot
        return slot, self._store(slot, value)

    def _store(self, slot: Slot, value: Code) -> ast.expr:
        self.written.append(slot)
        held = slot.value
        if held.type not in (None, value.type) or held.untraced().type not in (None, value.untraced().type):
            self.mixed.add(slot.declaration)
        return syntax.keep(slot.local, value.python if held.type else self.names.boxed(value))

    def drop(self, mark: int) -> None:
        while len(self.slots) > mark:
            slot = self.slots.pop()
            slot.in_scope = False
            self.visible[slot.variable] = slot.outer

    def read(self, variable: str, undefined: Callable[[], ast.expr]) -> Code:
        slot = self.visible.get(variable)
        if slot and not slot.doubts:
            return slot.value
        return Code(self._first_set(slot, lambda found: self.names.boxed(found.value), undefined), None)

    def assign(self, variable: str, value: Code, undefined: Callable[[], ast.expr]) -> ast.expr:
        """`value` must be safe to evaluate in more than one place."""
        return self._first_set(self.visible.get(variable), lambda slot: self._store(slot, value), undefined)

    def _first_set(
        self, slot: Slot | None, use: Callable[[Slot], ast.expr], undefined: Callable[[], ast.expr]
    ) -> ast.expr:
        if slot is None:
            return undefined()
        if not slot.doubts:
            return use(slot)
        is_set = syntax.compare(syntax.load(slot.local), (ast.IsNot, syntax.constant(None)))
        return syntax.choose(is_set, use(slot), self._first_set(slot.outer, use, undefined))
