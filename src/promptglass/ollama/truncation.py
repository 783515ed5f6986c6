"""Which messages Ollama keeps to fit the context."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from promptglass.ollama.images import tag_images
from promptglass.request.types import GENERATE, Json, Message, Request
from promptglass.run import Run

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.writers import Writer


class Window:
    def __init__(self, model: Model, options: Mapping[str, Json], context_length: int | None) -> None:
        self.num_ctx = int(options.get("num_ctx", context_length or 4096))


def fit(
    model: Model, request: Request, messages: list[Message], writer: Writer, window: Window, run: Run
) -> tuple[list[Message], tuple[str, ...], str]:
    """The messages as finally written, the paths of those dropped, and the prompt."""
    if writer.mode != "chat-template":
        messages = tag_images(model, messages)
    elif request.endpoint == GENERATE:
        messages = tag_images(model, messages, keep_images=False)
    return messages, (), writer(messages, run)
