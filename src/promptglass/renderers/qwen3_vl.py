"""Qwen3-VL: ChatML with tools and calls in JSON. Nothing is trimmed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from promptglass.renderers import chatml
from promptglass.renderers.conversation import ImageTags, Messages, roles_of, split_leading, thinks
from promptglass.renderers.notation import spaced_json
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool

_INSTRUCTIONS = (
    "</tools>\n\nFor each function call, return a json object with function name and arguments within "
    '<tool_call></tool_call> XML tags:\n<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n'
    "</tool_call>"
)


def _render(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think, *, by_default: bool) -> None:
    reasons = thinks(think, default=by_default)
    system, turns = split_leading(messages, "system")
    images = ImageTags()
    for message in out.messages(system):
        images.add(message)  # Counted, but not shown.
        out.show("content", chatml.SYSTEM, message.content, "\n\n" if tools else chatml.END)
    if tools:
        out.write(chatml.TOOLS_INTRODUCTION if system else chatml.SYSTEM + chatml.TOOLS_INTRODUCTION)
        chatml.write_tool_lines(out, tools)
        out.write(_INSTRUCTIONS + chatml.END)

    roles = roles_of(turns)
    query = chatml.last_query(turns, trim="")
    for i, message in enumerate(out.messages(turns)):
        content = images.add(message)
        if message.role in ("user", "system"):
            chatml.write_turn(out, message.role, content)
        elif message.role == "tool":
            chatml.write_result(out, content, roles[i - 1], roles[i + 1])
        elif message.role == "assistant":
            last = i == len(turns) - 1
            _write_answer(out, message, content, reasons and i > query and (last or bool(message.thinking)))
            if not last:
                out.write(chatml.END)
    if messages and messages[-1].role != "assistant":
        out.write(f"{chatml.ASSISTANT}<think>\n" if reasons else chatml.ASSISTANT)


def _write_answer(out: Prompt, message: Message, content: str, with_thinking: bool) -> None:
    if with_thinking:
        out.show("thinking", f"{chatml.ASSISTANT}<think>\n", message.thinking.strip("\n"))
        # Without content the block stays open, even when calls follow.
        if content:
            out.show("content", "\n</think>\n\n", content.lstrip("\n"))
    else:
        out.show("content", chatml.ASSISTANT, content)
    for place, call in enumerate(out.calls(message)):
        if place or content:
            out.write("\n")
        out.show("function.name", '<tool_call>\n{"name": "', call.function.name)
        out.show("function.arguments", '", "arguments": ', spaced_json(call.function.sent_arguments), "}\n</tool_call>")


instruct = partial(_render, by_default=False)
thinking = partial(_render, by_default=True)
