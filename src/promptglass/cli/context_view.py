"""How a prompt uses the context, for a person to read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptglass.cli.text import Piece

if TYPE_CHECKING:
    from promptglass.ollama.context import ContextUse


def usage(use: ContextUse) -> list[Piece]:
    """Such as `1,017 of 4,096 tokens (25%)`."""
    is_lossy = use.refusal or use.dropped or use.used < use.total
    text = f"{use.used:,} of {use.num_ctx:,} tokens ({use.used / use.num_ctx:.0%})"
    return [(text, "warning" if is_lossy else "strong"), (", and the images" if use.images else "", "")]
