"""Strings of bytes, and `Text`, a string that remembers where each of its pieces came from."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from promptglass.go.strings import to_bytes
from promptglass.jinja.engine.state import pay_for_text, spend

SPACE = " \t\n\v\f\r"


def encode(text: str) -> str:
    """The UTF-8 bytes of a text, one in each character."""
    return text if text.isascii() else to_bytes(text).decode("latin-1")


def decode(data: str) -> str:
    return data if data.isascii() else data.encode("latin-1").decode("utf-8", "replace")


class Mark(NamedTuple):
    """Where a piece came from. The first three fields are those of a `Span`."""

    source: tuple[int, int] | None = None
    fields: tuple[str, ...] = ()
    owner: str | None = None
    is_input: bool = False
    """Whether llama.cpp still takes it for the request's own text."""
    fused: bool = False
    """Whether llama.cpp holds it in one part with the piece before."""


Piece = tuple[int, Mark]
UNMARKED = Mark()


class Text(str):
    """The operations that templates cut and join strings with keep the marks."""

    pieces: Sequence[Piece]

    @classmethod
    def of(cls, data: str, pieces: Sequence[Piece]) -> Text:
        text = cls(data)
        text.pieces = pieces
        return text

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(length for length, _ in self.pieces))

    def runs(self) -> list[tuple[str, Mark]]:
        """The text of each piece, with its mark."""
        pairs = zip(self._ends, self.pieces, strict=True)
        return [(str.__getitem__(self, slice(end - length, end)), mark) for end, (length, mark) in pairs]

    def cut(self, start: int, end: int) -> Text:
        pieces: list[Piece] = []
        at, index = start, bisect_right(self._ends, start)
        while at < end:
            stop, mark = min(self._ends[index], end), self.pieces[index][1]
            pieces.append((stop - at, mark._replace(fused=False) if mark.fused and not pieces else mark))
            at, index = stop, index + 1
        spend(len(pieces))
        return Text.of(str.__getitem__(self, slice(start, end)), pieces)

    def __add__(self, other: str) -> str:
        return concatenate((self, other))

    def __radd__(self, other: str) -> str:
        return concatenate((other, self))

    def __getitem__(self, key: Any) -> str:
        chosen = range(len(self))[key if isinstance(key, slice) else slice(key, key + 1)]
        if chosen.step == 1:
            return self.cut(chosen.start, chosen.stop)
        return derived(str.__getitem__(self, key), self)

    def lstrip(self, chars: str | None = None) -> str:
        return self.cut(len(self) - len(str.lstrip(self, chars)), len(self))

    def rstrip(self, chars: str | None = None) -> str:
        return self.cut(0, len(str.rstrip(self, chars)))

    def strip(self, chars: str | None = None) -> str:
        return self.lstrip(chars).rstrip(chars)

    def divide(self, parts: list[str], gap: int) -> list[str]:
        """Mark `parts`, which lie in this text with `gap` characters between them."""
        starts = accumulate((len(part) + gap for part in parts), initial=0)
        return [self.cut(start, start + len(part)) for start, part in zip(starts, parts, strict=False)]


def marked(data: str, mark: Mark) -> Text:
    return Text.of(data, ((len(data), mark),) if data else ())


def pieces_of(data: str) -> Sequence[Piece]:
    if isinstance(data, Text):
        return data.pieces
    return ((len(data), UNMARKED),) if data else ()


def concatenate(strings: Sequence[str]) -> str:
    """Join strings, keeping any marks."""
    pay_for_text(sum(map(len, strings)))
    if Text not in set(map(type, strings)):
        return "".join(strings)
    pieces: list[Piece] = []
    for string in strings:
        more = pieces_of(string)
        spend(len(more) >> 2)
        pieces += more
    return Text.of("".join(strings), pieces)


def fuse(data: str, *, like: str | None = None) -> str:
    """The text as one part, as most of llama.cpp's functions return it. It is input if all of `like` is."""
    if not isinstance(data, Text):
        return data
    spend(4 * len(data.pieces))
    is_input = like is not None and all(mark.is_input for _, mark in pieces_of(like))
    pieces = [(size, Mark(*mark[:3], is_input, index > 0)) for index, (size, mark) in enumerate(data.pieces)]
    return Text.of(data, pieces)


def derived(data: str, original: str) -> str:
    """`data` as one piece, which shows whatever `original` showed."""
    if not isinstance(original, Text) or not original.pieces:
        return data
    marks = [mark for _, mark in original.pieces]
    spend(len(marks))
    fields = tuple(dict.fromkeys(field for mark in marks for field in mark.fields))
    return marked(data, Mark(None, fields, sole(mark.owner for mark in marks), all(mark.is_input for mark in marks)))


def parts_of(data: str) -> list[str]:
    """The parts that llama.cpp holds a string in."""
    if not isinstance(data, Text):
        return [data]
    ends = accumulate(length for length, _ in data.pieces)
    starts = [end - length for end, (length, mark) in zip(ends, data.pieces, strict=True) if not mark.fused]
    return [data.cut(start, end) for start, end in zip(starts, [*starts[1:], len(data)], strict=False)]


def sole(owners: Iterable[str | None]) -> str | None:
    """The only owner among these, if there is just one."""
    distinct = set(owners) - {None}
    return distinct.pop() if len(distinct) == 1 else None
