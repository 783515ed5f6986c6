"""What turns a conversation into text for one request: a Go template, a chat template or a built-in renderer."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from promptglass.errors import OllamaError
from promptglass.go.strings import quote
from promptglass.remarks import Remark
from promptglass.request.types import GENERATE, Message, Request, Think, Tool
from promptglass.run import Run, Span
from promptglass.spelling import near_words

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.names import Name
    from promptglass.ollama.selection import Selection
    from promptglass.ollama.template import GoTemplate
    from promptglass.renderers import Renderer

Render = Callable[[list[Message], list[Tool] | None, Think, Run], str]


class Writer:
    """Called with messages, it gives their prompt. It adds no image tags and drops nothing."""

    __slots__ = ("leading_bos", "mode", "render", "source", "think", "tools")

    def __init__(
        self,
        mode: str,
        source: str | None,
        render: Render,
        tools: list[Tool] | None,
        think: Think,
        leading_bos: str = "",
    ) -> None:
        self.mode, self.source, self.render = mode, source, render
        self.tools, self.think, self.leading_bos = tools, think, leading_bos

    def __call__(self, messages: list[Message], run: Run) -> str:
        return self.render(messages, self.tools, self.think, run)


def choose_writer(model: Model, selection: Selection, request: Request, run: Run) -> Writer:
    think = request.think
    if think is None and "thinking" in selection.capabilities:
        think = True
    elif think == "max" and selection.harmony:
        think = "high"

    tools = request.tools
    if request.endpoint == GENERATE:
        if request.raw:
            return Writer("raw", None, _raw, None, think)
        if request.template or request.suffix:
            return _direct_writer(model, request, think)
        tools = []
    elif selection.parser:
        from promptglass.renderers.parsers import prepare_tools

        tools = prepare_tools(selection.parser, tools)

    # /api/generate never reaches llama-server's ChatML fallback: it runs the TEMPLATE, or the default one.
    if selection.native and (model.chat_template or request.endpoint != GENERATE):
        render = functools.partial(model.jinja.render, format=request.format)
        return Writer("chat-template", model.jinja.source_for(request.tools), render, request.tools, think)
    if model.renderer:
        renderer = find_renderer(model, model.renderer, model.called(request)[1], run)
        return Writer("renderer", None, renderer.render, tools, think, renderer.leading_bos)
    template = model.go or _default_template()
    return Writer(template.mode, template.source, template.render, tools, think)


def _direct_writer(model: Model, request: Request, think: Think) -> Writer:
    """A request's own template, and fill-in-the-middle, go past selection and truncation."""
    from promptglass.ollama.template import GoTemplate

    try:
        template = GoTemplate(request.template) if request.template else model.go or _default_template()
    except OllamaError as error:
        error.status = 500
        raise
    if request.suffix:
        render = functools.partial(_insert, template, request.prompt, request.suffix)
        return Writer("fill-in-the-middle", template.source, render, None, think)
    return Writer(template.mode, template.source, template.render, None, think)


def find_renderer(model: Model, name: str, model_name: Name, run: Run) -> Renderer:
    from promptglass import renderers

    size = model.weights.parameter_size
    if renderer := renderers.find(name, str(model_name), size):
        if not size and renderer != renderers.find(name, str(model_name), "1000B"):
            run.note(Remark("model.size-unknown", renderer=renderer.name))
        return renderer
    near = near_words(name, renderers.RENDERER_NAMES)
    hint = Remark("model.renderer-near", near=near[0]) if near else Remark("model.renderer-unknown")
    raise OllamaError(500, f"unknown renderer {quote(name)}", hint=hint)


@functools.cache
def _default_template() -> GoTemplate:
    from promptglass.ollama.template import GoTemplate

    return GoTemplate("{{ .Prompt }}")


def _insert(
    template: GoTemplate, prompt: str, suffix: str, _messages: object, _tools: object, think: Think, run: Run
) -> str:
    return template.render_insert(prompt, suffix, think, run)


def _raw(messages: list[Message], _tools: object, _think: object, run: Run) -> str:
    prompt = messages[-1]
    if run.spans is not None:
        run.spans.append(Span(0, len(prompt.content), fields=(prompt.path,), owner=prompt.path))
    return prompt.content
