"""How a prompt uses the context."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.result import Result


class ContextUse:
    token_count: int | None = None

    def to_json(self, language: str = "en", tokens: bool = True) -> dict[str, Any]:
        return {}


def measure(result: Result) -> ContextUse | None:
    return None


def length_notes(result: Result) -> tuple[Remark, ...]:
    return ()
