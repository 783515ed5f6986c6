"""Every error that promptglass raises, and the place that it points at."""

from __future__ import annotations

from typing import Any, ClassVar, Literal, NamedTuple

from promptglass.remarks import Remark

Document = Literal["template", "chat_template", "modelfile", "request"]


class Position(NamedTuple):
    """The characters `text[start:end]` of a document; `path` is its file, where it has one."""

    document: Document
    text: str
    start: int
    end: int
    path: str | None = None

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        """Counted in characters, from 1."""
        return self.start - self.text.rfind("\n", 0, self.start)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("document", "path", "line", "column", "start", "end")}

    def __repr__(self) -> str:
        return f"<Position {self.path or self.document}:{self.line}:{self.column}>"


class PromptglassError(Exception):
    """The base of all our errors."""

    kind: ClassVar[str]

    def __init__(self, message: str, position: Position | None = None, hint: Remark | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.position = position
        self.hint = hint

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return {
            "kind": self.kind,
            "message": self.message,
            "position": self.position and self.position.to_json(),
            "hint": self.hint and self.hint.to_json(language),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses take other arguments than `args` holds, so unpickling must not call __init__.
        return Exception.__new__, (type(self), *self.args), self.__dict__


class OllamaError(PromptglassError):
    """Ollama would refuse, with this HTTP `status` and exactly this `message`."""

    kind = "ollama"

    def __init__(self, status: int, message: str, position: Position | None = None, hint: Remark | None = None) -> None:
        super().__init__(message, position, hint)
        self.status = status

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return super().to_json(language) | {"status": self.status}


class _ReasonedError(PromptglassError):
    """An error in our own words, which `reason` holds in translatable form."""

    def __init__(self, reason: Remark, position: Position | None = None, hint: Remark | None = None) -> None:
        super().__init__(reason.text(), position, hint)
        self.reason = reason

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return super().to_json(language) | {"message": self.reason.text(language), "reason": self.reason.id}


class UnsupportedError(_ReasonedError):
    """We cannot reproduce what Ollama would do here, and decline rather than guess."""

    kind = "declined"


class InputError(_ReasonedError):
    """A file or an argument cannot be read or used."""

    kind = "input"


class LimitError(_ReasonedError):
    """The input passes one of the limits in `limits.py`."""

    kind = "limit"
