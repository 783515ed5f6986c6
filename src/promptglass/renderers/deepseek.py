"""DeepSeek V3.1, and Cogito, which is built on DeepSeek V3 and shares its markers."""

from __future__ import annotations

from collections.abc import Sequence

from promptglass.go.json import marshal
from promptglass.renderers.conversation import Messages, last_index, roles_of, split_leading, split_roles
from promptglass.renderers.notation import indented_json
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool
from promptglass.request.wire import parameters_json, tool_json

_USER = "<｜User｜>"
_ASSISTANT = "<｜Assistant｜>"
_END = "<｜end▁of▁sentence｜>"
_CALLS, _END_CALLS = "<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"
_CALL, _END_CALL = "<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>"
_SEPARATOR = "<｜tool▁sep｜>"
_RESULTS, _END_RESULTS = "<｜tool▁outputs▁begin｜>", "<｜tool▁outputs▁end｜>"
_RESULT, _END_RESULT = "<｜tool▁output▁begin｜>", "<｜tool▁output▁end｜>"

_INSTRUCTIONS = (
    "\nIMPORTANT: ALWAYS adhere to this exact format for tool use:\n"
    f"{_CALLS}{_CALL}tool_call_name{_SEPARATOR}tool_call_arguments{_END_CALL}"
    "{{additional_tool_calls}}"
    f"{_END_CALLS}\n\nWhere:\n\n"
    "- `tool_call_name` must be an exact match to one of the available tools\n"
    "- `tool_call_arguments` must be valid JSON that strictly follows the tool's Parameters Schema\n"
    "- For multiple tool calls, chain them directly without separators or spaces\n"
)
_COGITO = "You are Cogito, an AI assistant created by Deep Cogito, which is an AI research lab based in San Francisco."


def deepseek31(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    """Only an answer that follows a user message is opened with a marker. The `thinking` text is never shown."""
    systems, turns = split_roles(messages, "system")
    for place, message in enumerate(out.messages(systems)):
        out.show("content", "\n\n" if place else "", message.content)
    if tools:
        _write_tools(out, tools)
    last_user = last_index(turns, "user")
    speaker = ""
    for i, message in enumerate(out.messages(turns)):
        if message.role == "user":
            out.show("content", _USER, message.content)
        elif message.role == "tool":
            out.show("content", _RESULT, message.content, _END_RESULT)
        elif message.role == "assistant":
            if speaker == "user":
                reasons = think and message.thinking and i > last_user and not message.tool_calls
                out.write(f"{_ASSISTANT}<think>" if reasons else f"{_ASSISTANT}</think>")
            _write_answer(out, message, after_result=speaker == "tool")
        else:
            continue
        speaker = message.role
    if speaker == "user":
        out.write(f"{_ASSISTANT}<think>" if think else f"{_ASSISTANT}</think>")


def _write_tools(out: Prompt, tools: Sequence[Tool]) -> None:
    out.write("\n\n## Tools\nYou have access to the following tools:\n")
    for tool in out.tools(tools):
        out.show("function.name", "\n### ", tool.function.name)
        out.show("function.description", "\nDescription: ", tool.function.description)
        out.show("function.parameters", "\n\nParameters: ", marshal(parameters_json(tool.function.parameters)), "\n")
    out.write(_INSTRUCTIONS)


def _write_answer(out: Prompt, message: Message, *, after_result: bool) -> None:
    if not message.tool_calls:
        out.show("content", "", message.content if after_result else message.content.split("</think>", 1)[-1], _END)
        return
    out.show("content", "", message.content, _CALLS)
    for call in out.calls(message):
        out.show("function.name", _CALL, call.function.name)
        out.show("function.arguments", _SEPARATOR, marshal(call.function.sent_arguments), _END_CALL)
    out.write(_END_CALLS + _END)


def cogito(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    """Each user message opens the answer to it. Only a leading system message is shown."""
    system, turns = split_leading(messages, "system")
    out.write(f"Enable deep thinking subroutine.\n\n{_COGITO}" if think else _COGITO)
    for message in out.messages(system):
        if message.content:
            out.show("content", "\n\n", message.content, "\n\n" if think else "")
    if tools:
        out.write("\nYou have the following functions available:\n")
    for tool in out.tools(tools):
        out.show("", "```json\n", indented_json(tool_json(tool)), "\n```\n")

    roles = roles_of(turns)
    speaker = ""
    for i, message in enumerate(out.messages(turns)):
        if message.role == "user":
            out.show("content", _USER, message.content, _ASSISTANT)
        elif message.role == "tool":
            out.show("content", _RESULT if roles[i - 1] == "tool" else _RESULTS + _RESULT, message.content, _END_RESULT)
            out.write("\n" if roles[i + 1] == "tool" else _END_RESULTS)
        elif message.role == "assistant":
            _write_cogito_answer(out, message)
        else:
            continue
        speaker = message.role
    if speaker != "user":
        out.write(_ASSISTANT)
    if think:
        out.write("<think>\n")


def _write_cogito_answer(out: Prompt, message: Message) -> None:
    out.show("content", "", message.content)
    for place, call in enumerate(out.calls(message)):
        out.write("\n" if place else _CALLS)
        out.show("function.name", f"{_CALL}function{_SEPARATOR}", call.function.name)
        out.show("function.arguments", "\n```json\n", marshal(call.function.sent_arguments), f"\n```{_END_CALL}")
    out.write(_END_CALLS + _END if message.tool_calls else _END)
