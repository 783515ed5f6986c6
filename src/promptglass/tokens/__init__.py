"""A GGUF's tokenizer, as Ollama's llama-server runs it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptglass.tokens.settings import SpecialTexts, special_texts, why_unknown

if TYPE_CHECKING:
    from promptglass.gguf import Header
    from promptglass.tokens.vocabulary import Vocabulary as Vocabulary

__all__ = ["SpecialTexts", "load_vocabulary", "special_texts", "why_unknown"]


def load_vocabulary(header: Header) -> Vocabulary:
    """Raises UnsupportedError for a tokenizer that is unknown or incomplete."""
    from promptglass.tokens.vocabulary import Vocabulary

    return Vocabulary(header)
