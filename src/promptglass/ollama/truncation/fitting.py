"""Which messages Ollama keeps to fit the context."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptglass.ollama.images import tag_images
from promptglass.request.types import GENERATE, Message, Request
from promptglass.run import Run

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.truncation.window import Window
    from promptglass.ollama.writers import Writer

IMAGE_TOKENS = 768
"""What Ollama allows for an image when it drops messages, for a model with a projector file."""

_ADDED_TOKENS = 3
_LONG_WORDS = 200_000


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
