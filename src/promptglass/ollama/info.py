"""What `Model.inspect` reports."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from promptglass.errors import OllamaError
from promptglass.ollama.writers import find_renderer
from promptglass.remarks import Remark
from promptglass.run import Run

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.selection import Selection


@dataclass(frozen=True)
class Info:
    selected: str
    """In the words of the server's log: go_template, gguf_chat_template, renderer, renderer_parser, parser..."""
    reason: Remark
    to_switch: Remark | None
    """What would make the other template win, where there is one."""
    capabilities: tuple[str, ...]
    go_capabilities: tuple[str, ...] | None
    """What the model would support with its TEMPLATE; None if it has none."""
    chat_capabilities: tuple[str, ...] | None
    mode: str
    """How a chat is written: messages, per-turn, chat-template or renderer."""
    names: tuple[str, ...]
    """The names in the TEMPLATE, as Ollama lists them."""
    thinking_tags: tuple[str, str] | None
    tool_call_tag: str | None
    """The text by which Ollama knows a tool call in a reply; None where a TEMPLATE does not decide that."""
    renderer: str | None
    parser: str | None
    notes: tuple[Remark, ...]

    def to_json(self, language: str = "en") -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, Remark):
                return value.to_json(language)
            return [plain(item) for item in value] if isinstance(value, tuple) else value

        return {field.name: plain(getattr(self, field.name)) for field in fields(self)}


def describe(model: Model, selection: Selection) -> Info:
    go, renderer, run = model.go, model.renderer, Run()
    if renderer:
        try:
            renderer = find_renderer(model, renderer, model.full_name, run).name
        except OllamaError as error:
            run.note(Remark("model.requests-fail", message=error.message, hint=error.hint or ""))
    # Replies are read by the tags of the TEMPLATE only where Ollama writes the prompt and no parser takes over.
    reads_replies = go if not selection.native else None
    thinking_tags = reads_replies.thinking_tags if reads_replies and not selection.parser else ("", "")
    tools_by_tag = reads_replies and "tools" in selection.capabilities and "tools" not in selection.parser_capabilities
    return Info(
        selected=selection.selected,
        reason=selection.reason,
        to_switch=selection.to_switch,
        capabilities=selection.capabilities,
        go_capabilities=selection.go_capabilities,
        chat_capabilities=selection.chat_capabilities,
        mode="chat-template" if selection.native else "renderer" if renderer else go.mode if go else "per-turn",
        names=tuple(go.names) if go else (),
        thinking_tags=thinking_tags if all(thinking_tags) else None,
        tool_call_tag=go.tool_call_tag if go and tools_by_tag else None,
        renderer=renderer,
        parser=selection.parser or None,
        notes=(*model.notes, *run.notes),
    )
