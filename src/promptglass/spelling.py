"""Known words that a misspelt one may stand for."""

from __future__ import annotations

from collections.abc import Iterable


def near_words(word: str, known: Iterable[str]) -> list[str]:
    """Up to three, the nearest first, whatever their case."""
    import difflib

    spellings = {name.lower(): name for name in known}
    return [spellings[name] for name in difflib.get_close_matches(word.lower()[:200], spellings, cutoff=0.75)]
