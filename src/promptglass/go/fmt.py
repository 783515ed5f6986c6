"""Go's Sprint, Sprintln and Sprintf."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from promptglass.go.printer import Printer
from promptglass.go.strings import join, replace_invalid
from promptglass.go.types import ANY, INVALID, STRING, Value, concrete
from promptglass.go.verbs import Spec
from promptglass.go.work import check_size

_LARGEST_WIDTH = 1_000_000


def sprint(*operands: Any) -> str:
    """Sprint of plain JSON data."""
    return print_values(Printer(), [concrete(Value(ANY, operand)) for operand in operands])


def print_values(printer: Printer, values: Sequence[Value], *, line: bool = False) -> str:
    """Sprint, which puts a space between operands only where neither is a string; or Sprintln, which always does."""
    parts, size = [], 0
    for index, value in enumerate(values):
        if index and (line or STRING not in (value.type, values[index - 1].type)):
            parts.append(" ")
        parts.append(printer.argument(value))
        size += len(parts[-1])
        check_size(size)
    return join(parts) + ("\n" if line else "")


class Formatter:
    """One call of Sprintf. `used` gathers the operands that its result shows."""

    def __init__(self, printer: Printer, template: str, values: Sequence[Value]) -> None:
        self.printer = printer
        self.template = template
        self.values = values
        self.used: list[Value] = []
        self.last_bracket = template.rfind("]")
        self.offset = 0
        self.next = 0
        self.reordered = False
        self.bad_index = False

    def format(self) -> str:
        parts, size = [], 0
        while (percent := self.template.find("%", self.offset)) >= 0:
            parts.append(self.template[self.offset : percent])
            self.offset = percent + 1
            parts.append(self._directive())
            size += len(parts[-1])
            check_size(size)
        parts.append(self.template[self.offset :])
        if not self.reordered and self.next < len(self.values):
            parts.append(self._extras())
        return join(parts)

    def _directive(self) -> str:
        """% flags [index] width . [index] precision [index] verb"""
        self.bad_index = False
        complaints, precision = "", None
        flags = self._take("[-+# 0]*")
        indexed = self._index()
        if self._take(r"\*"):
            width, indexed = self._number_operand(), False
            if width is None:
                complaints += "%!(BADWIDTH)"
            elif width < 0:
                width, flags = -width, flags + "-"
        else:
            width = self._number()
            self.bad_index |= indexed and width is not None
        if self._take(r"\.(?=[\s\S])"):
            self.bad_index |= indexed
            indexed = self._index()
            if self._take(r"\*"):
                precision, indexed = self._number_operand(), False
                if precision is None or precision < 0:
                    precision, complaints = None, complaints + "%!(BADPREC)"
            else:
                precision = self._number() or 0
        if not indexed:
            self._index()
        verb = replace_invalid(self._take(r"[\s\S]"))
        return complaints + self._operand(Spec(verb, flags, width or 0, precision))

    def _operand(self, spec: Spec) -> str:
        if not spec.verb:
            return "%!(NOVERB)"
        if spec.verb == "%":
            return "%"
        if self.bad_index:
            return f"%!{spec.verb}(BADINDEX)"
        if self.next >= len(self.values):
            return f"%!{spec.verb}(MISSING)"
        value = self.values[self.next]
        self.next += 1
        if spec.verb not in "Tp":
            self.used.append(value)
        return self.printer.argument(value, spec)

    def _extras(self) -> str:
        parts, size = [], 0
        for value in self.values[self.next :]:
            self.used.append(value)
            parts.append(("" if value.type is INVALID else value.type.name + "=") + self.printer.argument(value))
            size += len(parts[-1])
            check_size(size)
        return f"%!(EXTRA {', '.join(parts)})"

    def _take(self, pattern: str) -> str:
        match = re.compile(pattern).match(self.template, self.offset)
        if not match:
            return ""
        self.offset = match.end()
        return match[0]

    def _number(self) -> int | None:
        digits = self._take("[0-9]*")
        number = _parse_number(digits)
        if digits and number is None:
            self.offset = len(self.template)
        return number

    def _number_operand(self) -> int | None:
        if self.next >= len(self.values):
            return None
        value = self.values[self.next]
        self.next += 1
        return value.raw if value.type.kind == "int" and abs(value.raw) <= _LARGEST_WIDTH else None

    def _index(self) -> bool:
        """Read an operand's index such as `[2]`, and say whether a well-formed one was there."""
        if not self._take(r"\["):
            return False
        self.reordered = True
        inside = self._take(r"[^\]]*\]") if self.offset <= min(self.last_bracket, len(self.template) - 2) else ""
        number = _parse_number(inside[:-1])
        if number is not None and 1 <= number <= len(self.values):
            self.next = number - 1
        else:
            self.bad_index = True
        return number is not None


def _parse_number(digits: str) -> int | None:
    """Go gives up on a number that is already too large before its last digit."""
    if not (digits.isascii() and digits.isdigit()):
        return None
    digits = digits.lstrip("0") or "0"
    return int(digits) if len(digits) < 9 and int(digits) // 10 <= _LARGEST_WIDTH else None
