"""One request's way through Ollama: admit it, gather its messages, fit them to the context, write the prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptglass.errors import UnsupportedError
from promptglass.ollama.conversation import chat_messages, generate_messages
from promptglass.ollama.images import limit_images
from promptglass.ollama.options import effective_options
from promptglass.ollama.refusals import admit
from promptglass.ollama.result import Result
from promptglass.ollama.truncation.fitting import fit
from promptglass.ollama.truncation.window import Window
from promptglass.ollama.writers import choose_writer
from promptglass.remarks import Remark
from promptglass.request.types import GENERATE, Request
from promptglass.run import Run

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.selection import Selection


def answer(model: Model, selection: Selection, request: Request, context_length: int | None, run: Run) -> Result:
    empty = not (request.messages or request.prompt)
    if not (empty and request.unload):
        admit(model, selection, request)
        options = effective_options(model.parameters, request)
    else:
        options = model.parameters
    result = Result(model, request, selection.selected, options, Window(model, options, context_length), run)
    if empty:
        run.note(Remark("model.only-loads", key="prompt" if request.endpoint == GENERATE else "messages"))
        return result

    limit_images(model, request.images, 400)
    writer = result.writer = choose_writer(model, selection, request, run)
    sent = request.messages
    messages = chat_messages(model, request, sent, run) if sent else generate_messages(model, request)
    result.messages = messages
    if request.raw or request.template or request.suffix:
        result.written, prompt = messages, writer(messages, run)
    else:
        result.written, result.dropped, prompt = fit(model, request, messages, writer, result.window, run)
        if model.go and writer.mode in ("chat-template", "renderer"):
            run.note(Remark("model.template-unused", reason=selection.reason))
    if request.context:
        result.preamble = _earlier_text(model, request, request.context)
    result.prompt = result.preamble + prompt
    return result


def _earlier_text(model: Model, request: Request, context: list[int]) -> str:
    """/api/generate's `context` is token ids, whose text goes in front of the prompt."""
    if model.vocabulary is None:
        raise UnsupportedError(Remark("model.context-needs-vocabulary"))
    try:
        return model.vocabulary.decode(context)
    except UnsupportedError as error:
        from promptglass.request.locate import locate

        error.position = locate(request.text, "context")
        raise
