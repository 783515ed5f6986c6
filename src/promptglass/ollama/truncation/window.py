"""The size of a request's context."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from promptglass.ollama.options import integer_option
from promptglass.request.types import Json

if TYPE_CHECKING:
    from promptglass.ollama.model import Model

DEFAULT_NUM_CTX = 4096
"""The smallest of Ollama's defaults, which go by the server's video memory."""
_LEAST, _LEAST_WITH_VISION = 4, 2048


class Window:
    """The context of one request.

    The model is loaded with `num_ctx` tokens, and `source` says why. Messages are dropped down to `limit`, which
    is smaller where Ollama had to raise the size that was asked for.
    """

    __slots__ = ("images", "limit", "num_ctx", "source")

    def __init__(self, model: Model, options: Mapping[str, Json], context_length: int | None) -> None:
        weights = model.weights
        if "num_ctx" in options and (asked := integer_option(options, "num_ctx")) is not None:
            source = "option"
        else:
            asked, source = (context_length, "server") if context_length else (DEFAULT_NUM_CTX, "default")
        size = asked
        if size < _LEAST_WITH_VISION:
            least = _LEAST_WITH_VISION if "vision" in weights.capabilities else _LEAST
            if size < least:
                size, source = least, "minimum"
        # Where the smallest default already reaches the model's maximum, nothing is assumed.
        if 0 < weights.context_length < size + (source == "default"):
            size, source = weights.context_length, "maximum"
        self.num_ctx, self.source = size, source
        self.limit = asked if asked < size else size
        self.images = 0
        """How many go to the model with a chat, once its messages are fitted."""
