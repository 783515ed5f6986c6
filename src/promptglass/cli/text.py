"""Styled text that is safe to print: what a terminal would act on, or hide, is spelled out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from promptglass.hidden import HIDDEN

Piece: TypeAlias = tuple[str, str]
"""Some text and the name of its style in `terminal.STYLES`, or "" for none."""
Text: TypeAlias = str | Piece | list[Piece]

_BLANK = r"\s\xad\u180e\u200c\u200d"
_BLANK_SIGNS = {" ": "·", "\t": "→\t", "\n": "↵\n"}
_CONTROL_PICTURES = 0x2400


def pieces(*texts: Text) -> list[Piece]:
    flat: list[Piece] = []
    for text in texts:
        flat += text if isinstance(text, list) else [(text, "") if isinstance(text, str) else text]
    return flat


def spelled(character: str) -> str:
    code = ord(character)
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    return "␡" if code == 0x7F else f"⟨U+{code:04X}⟩"


def visible(text: Text, *, whitespace: bool = False) -> list[Piece]:
    """`text` with hidden characters spelled out; with `whitespace`, each blank one gets a sign too."""
    shown: list[Piece] = []
    for plain, style in pieces(text):
        if not whitespace and plain.isascii() and plain.isprintable():
            shown.append((plain, style))
            continue
        for index, part in enumerate(re.split(f"( +|[{_BLANK}{HIDDEN}])" if whitespace else f"([{HIDDEN}])", plain)):
            if index % 2 == 0:
                shown.append((part, style))
            elif part[0] in _BLANK_SIGNS:
                shown.append((_BLANK_SIGNS[part[0]] * len(part), style or "dim"))
            else:
                shown.append((spelled(part), "control"))
    return [piece for piece in shown if piece[0]]


def width(text: Text) -> int:
    """How many columns of a terminal one line takes."""
    return sum(len(plain) if plain.isascii() else sum(map(_columns, plain)) for plain, _ in visible(text))


def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def shortened(text: str, room: int) -> str:
    """The start of `text` that fits in `room` columns, with a sign if there is more."""
    kept = text[: max(room, 0) + 1]
    if width(kept) <= room and kept == text:
        return text
    while kept and width(kept) >= room:
        kept = kept[:-1]
    return kept + "…"


def split_lines(text: Text) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    for plain, style in pieces(text):
        first, *rest = plain.split("\n")
        lines[-1].append((first, style))
        lines += [[(part, style)] for part in rest]
    return lines


def wrap(text: Text, columns: int | None) -> Iterator[list[Piece]]:
    """The lines of `text`, broken at spaces to fit `columns`. A longer word stays whole, so that it can be copied."""
    for line in split_lines(text):
        if columns is None or width(line) <= columns:
            yield line
            continue
        filled: list[Piece] = []
        used = 0
        for gap, word in _words(line):
            needed = width(gap) + width(word)
            if used and used + needed > columns:
                yield filled
                filled, used = word, width(word)
            else:
                filled += gap + word
                used += needed
        yield filled


def _words(line: Iterable[Piece]) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """Each word, which may change style midway, with the spaces before it."""
    gap: list[Piece] = []
    word: list[Piece] = []
    for plain, style in line:
        for part in re.findall(" +|[^ ]+", plain):
            if part[0] == " " and word:
                yield gap, word
                gap, word = [], []
            (gap if part[0] == " " else word).append((part, style))
    if word:
        yield gap, word


def fold(line: Iterable[Piece], columns: int) -> Iterator[list[Piece]]:
    """One line of visible text, broken wherever it fills `columns`. An empty line gives no row."""
    row: list[Piece] = []
    used = 0
    for plain, style in line:
        start = 0
        for index, character in enumerate(plain):
            needed = _columns(character)
            if used + needed > columns:
                yield [*row, (plain[start:index], style)]
                row, used, start = [], 0, index
            used += needed
        if plain:
            row.append((plain[start:], style))
    if row:
        yield row


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
