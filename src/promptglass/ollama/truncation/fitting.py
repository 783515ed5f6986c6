"""The size of the context, and which messages Ollama keeps to fit it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from promptglass.ollama.images import tag_images
from promptglass.request.types import GENERATE, Json, Message, Request
from promptglass.run import Run

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.writers import Writer

DEFAULT_NUM_CTX = 4096
"""The smallest of Ollama's defaults, which go by the server's video memory."""
IMAGE_TOKENS = 768
"""What Ollama allows for an image when it drops messages, for a model with a projector file."""

_LEAST, _LEAST_WITH_VISION = 4, 2048
_ADDED_TOKENS = 3
_LONG_WORDS = 200_000
_INT64 = 1 << 63


def integer_option(options: Mapping[str, Json], name: str) -> int | None:
    value = options.get(name)
    if not isinstance(value, (int, float)):
        return None
    return int(value) if abs(value) < _INT64 else -_INT64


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


def most_tokens(prompt: str) -> int:
    """A token takes at least a byte. Only a BOS, an EOS and a leading space come on top."""
    return (len(prompt) if prompt.isascii() else len(prompt.encode(errors="replace"))) + _ADDED_TOKENS


def count_images(messages: list[Message]) -> int:
    return sum(len(message.images) for message in messages if message.images)


def fit(
    model: Model, request: Request, messages: list[Message], writer: Writer, window: Window, run: Run
) -> tuple[list[Message], tuple[str, ...], str]:
    """The messages as finally written, the paths of those dropped, and the prompt."""
    has_images = False
    for message in messages:
        if message.images:
            has_images = True
            break
    is_native = writer.mode == "chat-template"
    start, noted, moment = 0, len(run.notes), run.moment

    # A model in another format runs on MLX, which truncates nothing.
    may_drop = request.truncate is not False and model.weights.format == "gguf"
    if may_drop and not (is_native and (window.limit <= 0 or len(messages) == 1)):
        # Ollama measures prompts without their image tags.
        prompt = writer(messages, run)
        if model.weights.header is not None and len(messages) > 1:
            allowance = IMAGE_TOKENS * count_images(messages) if has_images and model.weights.projector else 0
            if most_tokens(prompt) + allowance > window.limit and (vocabulary := model.vocabulary):
                from promptglass.ollama.truncation.search import Search

                counter = vocabulary.new_counter(_LONG_WORDS + 3 * len(prompt))
                start = Search(model, counter, messages, writer, window, run).first_kept(prompt)
        if not start and not has_images:
            return messages, (), prompt
        # What the tries noted need not hold for the prompt that is sent.
        del run.notes[noted:]
        run.moment = moment

    system = [message for message in messages[:start] if message.role == "system"]
    dropped = tuple(message.path for message in messages[:start] if message.role != "system")
    kept = messages[start:]
    if is_native:
        written = system + kept
        window.images = count_images(written)
        if request.endpoint == GENERATE:
            written = tag_images(model, written, keep_images=False)
    else:
        if system and writer.mode != "renderer":
            from promptglass.ollama.truncation.repeated_system import after_last_try

            system = after_last_try(system, kept, run)
        window.images = count_images(kept)
        written = system + tag_images(model, kept)
    return written, dropped, writer(written, run)
