"""Poolside's two formats. Each turn is an element named after its role: `laguna` gives tags their own lines."""

from __future__ import annotations

from collections.abc import Sequence

from promptglass.go.strings import SPACE
from promptglass.renderers.chatml import write_tool_lines
from promptglass.renderers.conversation import Messages, split_leading
from promptglass.renderers.notation import key_value_tags, spaced_json
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool

_ELEMENTS = {"user": "user", "system": "system", "tool": "tool_response"}
_DEFAULT_SYSTEM = (
    "You are a helpful, conversationally-fluent assistant made by Poolside. "
    "You are here to be helpful to users through natural language conversations."
)
_INTRODUCTION = (
    "### Tools\n\nYou may call functions to assist with the user query.\n"
    "All available function signatures are listed below:\n<available_tools>\n"
)
_HOW_TO_THINK = "Wrap your thinking in '<think>', '</think>' tags, followed by a function call. "
_HOW_TO_CALL = (
    "For each function call, return an unescaped XML-like object with function name and arguments "
    "within '<tool_call>' and '</tool_call>' tags, like here:\n"
)
_EXAMPLE = (
    "<tool_call>function-name\n<arg_key>argument-key</arg_key>\n<arg_value>value-of-argument-key</arg_value>\n"
    "</tool_call>"
)


def laguna(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    system, turns = split_leading(messages, "system")
    if _has_instructions(system) or tools:
        out.write("<system>\n")
        _write_instructions(out, system, "\n", "")
        if tools:
            out.write(f"\n\n{_INTRODUCTION}")
            write_tool_lines(out, tools)
            how = f"{_HOW_TO_THINK}{_HOW_TO_CALL}<think> your thoughts here </think>\n" if think else _HOW_TO_CALL
            out.write(f"</available_tools>\n\n{how}{_EXAMPLE}")
        out.write("\n</system>\n")
    for i, message in enumerate(out.messages(turns)):
        if message.role == "assistant":
            _write_answer(out, message, last=i == len(turns) - 1)
        elif element := _ELEMENTS.get(message.role):
            out.show("content", f"<{element}>\n", message.content, f"\n</{element}>\n")
    if not turns or turns[-1].role != "assistant":
        out.write("<assistant>\n<think>" if think else "<assistant>\n</think>")


def _write_answer(out: Prompt, message: Message, *, last: bool) -> None:
    """The last answer stays open to be continued, unless it is empty."""
    key, thinking = "thinking", message.thinking
    if not thinking and "</think>" in message.content:
        key, thinking = "content", message.content.partition("</think>")[0].rpartition("<think>")[2]
    thinking = thinking.strip(SPACE)
    content = message.content.rpartition("</think>")[2].strip(SPACE)
    out.write("<assistant>\n")
    if thinking:
        out.show(key, "<think>\n", thinking, "\n")
    out.show("content", "</think>\n", content, "\n" if content else "")
    _write_calls(out, message, "\n")
    if not (last and (content or thinking or message.tool_calls)):
        out.write("</assistant>\n")


def poolside(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    system, turns = split_leading(messages, "system")
    if _has_instructions(system) or tools or think:
        out.write("<system>")
        _write_instructions(out, system, "", "\n\n" if tools else "")
        if tools:
            out.write(_INTRODUCTION)
            write_tool_lines(out, tools)
            out.write("</available_tools>")
        out.write("</system>\n")
    for message in out.messages(turns):
        if message.role == "assistant":
            out.write("<assistant>")
            if think:
                out.show("thinking", "<think>", message.thinking)
            out.show("content", "</think>", message.content)
            _write_calls(out, message, "")
            out.write("</assistant>\n")
        elif element := _ELEMENTS.get(message.role):
            out.show("content", f"<{element}>", message.content, f"</{element}>\n")
    out.write("<assistant><think>" if think else "<assistant></think>")


def _has_instructions(system: Messages) -> bool:
    """A blank system message is the way to be rid of the default one."""
    return not system or bool(system[0].content.strip(SPACE))


def _write_instructions(out: Prompt, system: Messages, before: str, after: str) -> None:
    if not system:
        out.write(before + _DEFAULT_SYSTEM + after)
    for message in out.messages(system):
        if content := message.content.rstrip(SPACE):
            out.show("content", before, content, after)


def _write_calls(out: Prompt, message: Message, gap: str) -> None:
    for call in out.calls(message):
        out.show("function.name", "<tool_call>", call.function.name, gap)
        out.show("function.arguments", "", key_value_tags(call, spaced_json, gap), f"</tool_call>{gap}")
