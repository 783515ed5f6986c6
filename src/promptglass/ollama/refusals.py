"""The requests that Ollama turns down because of what the model can do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptglass.errors import OllamaError
from promptglass.go.strings import quote
from promptglass.remarks import Remark
from promptglass.request.faults import refusal
from promptglass.request.types import GENERATE, Request

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.selection import Selection


def admit(model: Model, selection: Selection, request: Request) -> None:
    """Raise the first refusal that applies, in Ollama's order."""
    able, generate = selection.capabilities, request.endpoint == GENERATE
    if generate and "image" in able:
        raise OllamaError(400, "image generation models are not currently supported")
    if request.raw and (request.template or request.system or request.context):
        raise refusal(request.text, "raw", "raw mode does not support template, system, or context")
    if request.think and "thinking" not in able:
        message = f"{quote(model.called(request)[0])} does not support thinking"
        raise refusal(request.text, "think", message, _why_not("thinking", model, selection))
    if model.weights.projector and "mllama" in model.weights.families:
        raise OllamaError(
            500,
            "'llama3.2-vision' is no longer compatible with your version of Ollama and has been replaced by a newer "
            "version. To re-download, run 'ollama pull llama3.2-vision'",
        )
    if "completion" not in able:
        message = f"{quote(model.called(request)[0])} does not support {'generate' if generate else 'chat'}"
        raise OllamaError(400, message, hint=Remark("model.no-completion"))
    if (request.tools and "tools" not in able) or (request.suffix and "insert" not in able):
        key, needed = ("suffix", "insert") if generate else ("tools", "tools")
        message = f"{model.called(request)[1]} does not support {needed}"
        raise refusal(request.text, key, message, _why_not(needed, model, selection))


def _why_not(capability: str, model: Model, selection: Selection) -> Remark:
    """An error carries no notes, so what was assumed about the model goes with the hint."""
    hint = _cause(capability, model, selection)
    for note in model.notes:
        hint = Remark("model.hint-and-note", hint=hint, note=note)
    return hint


def _cause(capability: str, model: Model, selection: Selection) -> Remark:
    if (model.renderer or selection.parser) and capability in (selection.go_capabilities or ()):
        return Remark("model.setting-removes", capability=capability)
    for candidate in (selection.go_capabilities, selection.chat_capabilities):
        if candidate and capability in candidate:
            return Remark("model.unused-template-could", capability=capability, reason=selection.reason)
    if model.renderer and capability != "insert":
        return Remark("model.parser-grants", capability=capability)
    if selection.native and model.chat_template and capability != "insert":
        return Remark(f"model.chat-lacks-{capability}")
    return Remark(f"model.go-lacks-{capability}")
