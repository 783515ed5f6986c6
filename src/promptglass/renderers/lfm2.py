"""Liquid's LFM2: ChatML with a `tool` role, and calls written as a Python list before the content."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from promptglass.go.strings import SPACE
from promptglass.renderers import chatml
from promptglass.renderers.conversation import ImageTags, Messages, last_index, split_leading
from promptglass.renderers.notation import keyword_arguments, unescaped_json, unescaped_schema
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool
from promptglass.request.wire import function_json, tool_json

_CALLS = "<|tool_call_start|>"
_RESULT = "<|tool_response_start|>"


def _render(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think, *, reasons: bool) -> None:
    system, turns = split_leading(messages, "system")
    images = ImageTags()
    opening = chatml.SYSTEM
    for message in out.messages(system):
        images.add(message)  # Counted, but not shown.
        if message.content:
            out.show("content", opening, message.content, "\n" if tools else chatml.END)
            opening = ""
    if tools:
        out.write(opening)
        _write_tools(out, tools)

    thinking_from = 0 if reasons and think else last_index(turns, "assistant")
    for i, message in enumerate(out.messages(turns)):
        content = images.add(message)
        if message.role == "assistant":
            _write_answer(out, message, content, message.thinking if reasons else "", past=i < thinking_from)
            if i < len(turns) - 1:
                out.write(chatml.END)
        elif message.role == "tool" and _RESULT not in content:
            out.show("content", f"{chatml.START}tool\n{_RESULT}", content, f"<|tool_response_end|>{chatml.END}")
        else:
            chatml.write_turn(out, message.role, content)
    if not turns or turns[-1].role != "assistant":
        out.write(chatml.ASSISTANT)


instruct = partial(_render, reasons=False)
thinking = partial(_render, reasons=True)


def _write_tools(out: Prompt, tools: Sequence[Tool]) -> None:
    out.write("List of tools: <|tool_list_start|>[")
    for place, tool in enumerate(out.tools(tools)):
        key, plain = ("function", function_json(tool.function)) if tool.function.name else ("", tool_json(tool))
        out.show(key, ", " if place else "", unescaped_schema(plain, tool.function.parameters))
    out.write(f"]<|tool_list_end|>{chatml.END}")


def _write_answer(out: Prompt, message: Message, content: str, thinking: str, *, past: bool) -> None:
    """A `past` answer loses everything up to its last `</think>`, be that in its content or inside a call."""
    calls = []
    if message.tool_calls and _CALLS not in content:
        calls = [f"{call.function.name}({keyword_arguments(call, unescaped_json, ',')})" for call in message.tool_calls]
    closing_calls = [place for place, call in enumerate(calls) if "</think>" in call]
    out.write(chatml.ASSISTANT)
    opening = f"{_CALLS}["
    if past and "</think>" in content:
        calls, content = [], content.rpartition("</think>")[2].strip(SPACE)
    elif past and closing_calls:
        cut = closing_calls[-1]
        calls[: cut + 1] = [*[""] * cut, calls[cut].rpartition("</think>")[2].lstrip(SPACE)]
        opening, content = "", content.rstrip(SPACE)
    elif past and thinking:
        content = content.rstrip(SPACE) if calls else content.strip(SPACE)
    elif thinking and not closing_calls and "</think>" not in content:
        out.show("thinking", "<think>", thinking, "</think>")
    if calls:
        for place, _ in enumerate(out.calls(message)):
            if calls[place]:
                out.show("function", opening, calls[place])
                opening = ","
        out.write("]<|tool_call_end|>\n" if content.strip(SPACE) else "]<|tool_call_end|>")
    out.show("content", "", content)
