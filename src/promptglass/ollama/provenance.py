"""Where a model came from: how to point into the user's own file, what was assumed, and what cannot be known."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Set
from typing import Any, NamedTuple

from promptglass.errors import Document, Position, UnsupportedError
from promptglass.remarks import Remark


class SourceMap(NamedTuple):
    """Where a value lies in a document: from `start`, with some characters dropped and the first `skipped` kept ones
    (white space and quotes) left off."""

    document: Document
    text: str
    path: str | None
    start: int = 0
    dropped: tuple[int, ...] = ()
    skipped: int = 0

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the document of `value[start:end]`."""
        start, end = start + self.start + self.skipped, end + self.start + self.skipped
        gaps, closed_up = range(len(self.dropped)), lambda index: self.dropped[index] - index
        start += bisect_right(gaps, start, key=closed_up)
        return start, max(start, end + bisect_left(gaps, end, key=closed_up))

    def position(self, start: int, end: int) -> Position:
        """For offsets in the document."""
        return Position(self.document, self.text, start, end, self.path)


class Caveat(NamedTuple):
    """A note that holds until one of the model's fields in `until` is replaced."""

    remark: Remark
    until: tuple[str, ...] = ()


class Decline(NamedTuple):
    """Why we cannot tell what model Ollama would make, unless one of the fields in `unless` is supplied."""

    reason: Remark
    hint: Remark | None = None
    unless: tuple[str, ...] = ()
    position: Position | None = None
    about_go_template: bool = False
    """Whether only a TEMPLATE is in doubt, and only where the server uses one."""
    only_without_go: bool = False
    """Whether it holds only where the server uses no TEMPLATE."""


class Provenance(NamedTuple):
    kind: str = "model"
    """modelfile, gguf, folder, installed, go, jinja or tokenizer_config; model for one made in code."""
    path: str | None = None
    modelfile: Any = None
    """The parsed `sources.modelfile.Modelfile`, if the source is one."""
    maps: tuple[tuple[str, SourceMap], ...] = ()
    """For `template` and `chat_template`, where the source's own text holds them."""
    caveats: tuple[Caveat, ...] = ()
    declines: tuple[Decline, ...] = ()
    stops_known: bool = True
    """False where the base model may bring stop strings that we cannot see."""
    supplied: frozenset[str] = frozenset()
    """The fields whose values come from the source's own text or from the caller, not from a base."""
    overridden: frozenset[str] = frozenset()
    """The fields that the caller replaced."""

    @property
    def notes(self) -> tuple[Remark, ...]:
        return tuple(caveat.remark for caveat in self.caveats)

    def locate(self, position: Position) -> Position:
        """From a place in a template to the place in the file that holds it; other places stay."""
        source_map = dict(self.maps).get(position.document)
        return source_map.position(*source_map.span(position.start, position.end)) if source_map else position

    def replacing(self, fields: Set[str], emptied: Set[str] = frozenset()) -> Provenance:
        """What still holds once the caller replaces these fields of the model, `emptied` of them by nothing."""
        return self.setting(fields, emptied)._replace(overridden=self.overridden.union(fields))

    def setting(self, fields: Set[str], emptied: Set[str] = frozenset()) -> Provenance:
        """Likewise for fields that the source's own text sets."""
        return self._replace(
            maps=tuple((field, source_map) for field, source_map in self.maps if field not in fields),
            caveats=tuple(caveat for caveat in self.caveats if fields.isdisjoint(caveat.until)),
            supplied=self.supplied.union(fields).difference(emptied),
        )

    def require_exact(self, go_template: bool | None) -> None:
        """Raise UnsupportedError if we cannot tell what model Ollama would make of the source."""
        # With a parser, Ollama runs the TEMPLATE whatever the server's setting.
        no_go_template = go_template is False and "parser" not in self.supplied
        for decline in self.declines:
            lifted = decline.about_go_template if no_go_template else decline.only_without_go
            if self.supplied.isdisjoint(decline.unless) and not lifted:
                raise UnsupportedError(decline.reason, decline.position, decline.hint)
