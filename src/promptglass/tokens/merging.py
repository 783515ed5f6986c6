"""The step that BPE and SentencePiece share: joining the best pair of neighbours until none is left."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heapify, heappop, heappush

from promptglass.errors import LimitError
from promptglass.remarks import Remark

WORD_SIZE = 500_000
"""Characters, or bytes for a byte-level vocabulary, with no place between them where a token must end."""


def merge(word: str, rank_of: Callable[[str], float | None], separator: str) -> list[str]:
    """`rank_of(left + separator + right)` is lowest for the best pair, and None for no pair. Ties go leftmost."""
    size = len(word)
    if size > WORD_SIZE:
        raise LimitError(Remark("tokens.word-too-long", limit=WORD_SIZE))
    # A symbol sits at the offset where it starts, and leaves empty strings behind it.
    symbols = [*word, ""]
    previous = list(range(-1, size))
    pairs = [
        (rank, at, at + 2)
        for at in range(size - 1)
        if (rank := rank_of(word[at] + separator + word[at + 1])) is not None
    ]
    heapify(pairs)
    while pairs:
        _, start, end = heappop(pairs)
        middle = start + len(symbols[start])
        if not start < middle < end or middle + len(symbols[middle]) != end:
            continue
        symbols[start] = joined = word[start:end]
        symbols[middle] = ""
        previous[end] = start
        if start and (rank := rank_of(symbols[previous[start]] + separator + joined)) is not None:
            heappush(pairs, (rank, previous[start], end))
        if end < size and (rank := rank_of(joined + separator + symbols[end])) is not None:
            heappush(pairs, (rank, start, end + len(symbols[end])))
    return list(filter(None, symbols))
