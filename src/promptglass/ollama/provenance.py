"""Where a model came from, so that messages can point into the user's own file."""

from __future__ import annotations

from typing import NamedTuple

from promptglass.errors import Position
from promptglass.remarks import Remark


class Provenance(NamedTuple):
    notes: tuple[Remark, ...] = ()

    def locate(self, position: Position) -> Position:
        """From a place in a template to the place in the file that holds it; other places stay."""
        return position

    def replacing(self, fields: set[str]) -> Provenance:
        """What still holds once these fields of the model are replaced."""
        return self

    def require_exact(self, go_template: bool | None) -> None:
        """Raise UnsupportedError if we cannot tell what model Ollama would make of the source."""
