"""The messages that Ollama puts together from a model and a request, before any template sees them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from promptglass.go.strings import SPACE
from promptglass.remarks import Remark
from promptglass.request.types import Message, Request
from promptglass.run import Run

if TYPE_CHECKING:
    from promptglass.ollama.model import Model

_OPENING, _CLOSING = "<think>", "</think>"
_BLOCK_STARTS = frozenset(SPACE + "<")


def chat_messages(model: Model, request: Request, sent: list[Message], run: Run) -> list[Message]:
    messages = [*model.messages, *sent] if model.messages else sent
    if model.system and sent[0].role != "system":
        messages = [Message("system", model.system, origin="model.system"), *messages]
    if model.family == "qwen3" or model.called(request)[1].model == "deepseek-r1":
        return _without_old_thinking(messages)
    if model.family is None and _without_old_thinking(messages) is not messages:
        run.note(Remark("model.family-think-blocks"))
    return messages


def generate_messages(model: Model, request: Request) -> list[Message]:
    messages = []
    if system := request.system or model.system:
        messages.append(Message("system", system, origin="system" if request.system else "model.system"))
    if request.context is None:
        messages += model.messages
    messages.append(Message("user", request.prompt, images=request.images or None, origin="prompt"))
    return messages


def _without_old_thinking(messages: list[Message]) -> list[Message]:
    """Assistant turns before the last user message lose their think block. The same list if nothing changes."""
    suspects = [
        index
        for index, message in enumerate(messages)
        if message.role == "assistant" and message.content and message.content[0] in _BLOCK_STARTS
    ]
    if not suspects:
        return messages
    last_user = next((index for index in reversed(range(len(messages))) if messages[index].role == "user"), 0)
    changed = {
        index: replace(messages[index], content=answer)
        for index in suspects
        if index < last_user and (answer := _answer(messages[index].content)) != messages[index].content
    }
    return [changed.get(index, message) for index, message in enumerate(messages)] if changed else messages


def _answer(content: str) -> str:
    """Ollama reuses its streaming reader here, so text that might still become a block is held back, and lost."""
    text = content.lstrip(SPACE)
    if text.startswith(_OPENING):
        return text.partition(_CLOSING)[2].lstrip(SPACE)
    return "" if _OPENING.startswith(text) else content
