"""Counting tokens quickly in texts that have much in common, as the tries of a truncation do."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from promptglass.errors import LimitError
from promptglass.remarks import Remark
from promptglass.tokens.memo import Memo

if TYPE_CHECKING:
    from promptglass.tokens.encoders import Encoder
    from promptglass.tokens.specials import Specials

_LONG_WORD = 256


class TokenCounter:
    """Remembers the counts of words, of phrases, and of the fragments between special tokens.

    Long words are slow to tokenize, so it refuses once it has met `allowance` characters in different ones.
    """

    def __init__(self, specials: Specials, encoder: Encoder, space: str, allowance: float = math.inf) -> None:
        self._specials, self._encoder, self._allowance = specials, encoder, allowance
        self._words = Memo(self._count_word)
        self._phrases = Memo(lambda phrase: sum(map(self._words.__getitem__, encoder.words(phrase))))
        self._fragments = Memo(lambda text: self._count_phrases(encoder.phrases(space + text)) if text else 0)

    def count(self, text: str) -> int:
        """Without the BOS or EOS that the tokenizer may add."""
        return self._count_parts(self._specials.partition(text)[0])

    def least_count(self, ending: str) -> int:
        """No text that ends with `ending` has fewer tokens than this."""
        (first, *rest), _ = self._specials.partition(ending[self._specials.first_clean_start(ending) :])
        # What comes before may run on into the first phrase.
        return self._count_phrases(self._encoder.phrases(first)[1:]) + self._count_parts(["", *rest])

    def _count_parts(self, parts: list[str]) -> int:
        return len(parts) // 2 + sum(map(self._fragments.__getitem__, parts[::2]))

    def _count_phrases(self, phrases: list[str]) -> int:
        return sum(map(self._phrases.__getitem__, phrases))

    def _count_word(self, word: str) -> int:
        if len(word) > _LONG_WORD:
            self._allowance -= len(word)
            if self._allowance < 0:
                raise LimitError(Remark("tokens.too-many-long-words"))
        return sum(id is not None for id, _ in self._encoder.pieces[word])
