"""Pieces of a prompt or a request, made fit to stand in a sentence."""

from __future__ import annotations

from collections.abc import Iterable

_LONGEST = 48
_MOST_LISTED = 4
_ESCAPES = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})


def quoted(text: str) -> str:
    """The start of `text`, on one line, in backticks."""
    return f"`{text[:_LONGEST].translate(_ESCAPES)}{'…' * (len(text) > _LONGEST)}`"


def listed(texts: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return ", ".join([*map(quoted, distinct[:_MOST_LISTED]), *["…"] * (len(distinct) > _MOST_LISTED)])
