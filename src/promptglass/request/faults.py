"""Values that Ollama's decoder refuses, worded as it words them."""

from __future__ import annotations

from typing import Any

from promptglass.errors import OllamaError
from promptglass.remarks import Remark
from promptglass.request.paths import join_path
from promptglass.request.tree import Number

KINDS = {str: "string", Number: "number", bool: "bool", list: "array", tuple: "object", type(None): "null"}


def refusal(text: str, path: str, message: str, hint: Remark | None = None, status: int = 400) -> OllamaError:
    """Ollama's error for the part `path` of the request `text`."""
    from promptglass.request.locate import locate

    return OllamaError(status, message, locate(text, path), hint)


class Fault(Exception):
    """A value that Ollama refuses. It learns its place on the way up."""

    def __init__(self, message: str, hint: Remark | None = None, *, final: bool = False) -> None:
        self.message, self.hint, self.final = message, hint, final
        self.steps: list[str | int] = []
        self.go_fields: list[str] = []
        self.go_struct = ""
        self.struct_known = False

    def within(self, step: str | int, earlier: Fault | None) -> Fault:
        """Add a step to its path; raise it if it ends the reading, or else return the fault to remember."""
        self.steps.insert(0, step)
        if self.final:
            raise self
        return earlier or self

    def escalate(self) -> Fault:
        """Pass out of a type that has a decoder of its own."""
        self.final, self.struct_known = True, False
        return self

    def worded(self) -> str:
        return self.message

    def advice(self, path: str) -> Remark | None:
        return self.hint

    def located(self, text: str) -> OllamaError:
        return refusal(text, join_path(self.steps), self.worded(), self.advice(join_path(self.steps)))


class Mismatch(Fault):
    def __init__(self, value: Any, go_type: str, wanted: str, *, quote_number: bool = False) -> None:
        super().__init__(f"number {value}" if quote_number else KINDS[type(value)])
        self.go_type, self.wanted = go_type, wanted
        self.found = "out-of-range" if quote_number else KINDS[type(value)]

    def worded(self) -> str:
        target = f"struct field {self.go_struct}.{'.'.join(self.go_fields)}" if self.go_fields else "value"
        return f"json: cannot unmarshal {self.message} into Go {target} of type {self.go_type}"

    def advice(self, path: str) -> Remark:
        wanted, found = Remark(f"request.kind-{self.wanted}"), Remark(f"request.kind-{self.found}")
        if not path:
            return Remark("request.not-a-body", found=found)
        return Remark("request.wrong-type", path=path, wanted=wanted, found=found)


class NotAnObject(Mismatch):
    def __init__(self, value: Any) -> None:
        super().__init__(value, "", "object")

    def worded(self) -> str:
        return "Value looks like object, but can't find closing '}' symbol"
