"""A GGUF's tokenizer, as Ollama's llama-server runs it."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

from promptglass.tokens.settings import SpecialTexts, special_texts, why_unknown

if TYPE_CHECKING:
    from promptglass.gguf import Header
    from promptglass.tokens.vocabulary import Vocabulary as Vocabulary

__all__ = ["SpecialTexts", "load_vocabulary", "special_texts", "why_unknown"]

# An editor makes a new model over the same header at each keystroke.
_recent: deque[Vocabulary] = deque(maxlen=2)


def load_vocabulary(header: Header) -> Vocabulary:
    """Raises UnsupportedError for a tokenizer that is unknown or incomplete."""
    from promptglass.tokens.vocabulary import Vocabulary

    for vocabulary in tuple(_recent):
        if vocabulary.header is header:
            return vocabulary
    _recent.append(vocabulary := Vocabulary(header))
    return vocabulary
