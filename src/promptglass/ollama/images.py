"""The `[img-N]` tags that stand for images in a prompt."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from promptglass.errors import OllamaError
from promptglass.request.types import Message

if TYPE_CHECKING:
    from promptglass.ollama.model import Model


def limit_images(model: Model, images: list[bytes] | None, status: int) -> None:
    if images and len(images) > 1 and "mllama" in (model.weights.families or (model.family,)):
        raise OllamaError(status, "this model only supports one image while more than one image requested")


def tag_images(model: Model, messages: list[Message], *, keep_images: bool = True) -> list[Message]:
    """Number the images through the conversation. Each takes the next `[img]` of its message, or goes in front."""
    tagged, first = [], 0
    for message in messages:
        if message.images:
            limit_images(model, message.images, 500)
            if not model.renderer:
                from promptglass.renderers.conversation import place_tags

                content = "".join(place_tags(message.content, range(first, first + len(message.images))))
                first += len(message.images)
                message = replace(message, content=content, images=message.images if keep_images else None)
        tagged.append(message)
    return tagged
