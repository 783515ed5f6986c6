"""FunctionGemma: Gemma 3's turns, with a call, its results and the answer all inside one model turn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from promptglass.go.strings import SPACE
from promptglass.renderers.conversation import Messages, roles_of, split_leading
from promptglass.renderers.gemma_notation import Notation, to_upper
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Property, Think, Tool, ToolCall

_QUOTE = "<escape>"
_END = "<end_of_turn>\n"
_RESULT = "<start_function_response>"
_INTRODUCTION = "You can do function calling with the following functions:"


def functiongemma(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    notation = Notation(out, _QUOTE, has_null=False)
    system, turns = split_leading(messages, "system", "developer")
    _write_developer_turn(notation, [message for message in system if message.content], tools)
    roles = roles_of(turns)
    unanswered: Iterator[ToolCall] = iter(())
    after_result = False
    for i, message in enumerate(out.messages(turns)):
        role = message.role
        if role == "tool":
            # Results are named by their order alone, whatever name or id they carry.
            answered = next(unanswered, None)
            if not (roles[i - 1] == "assistant" and turns[i - 1].tool_calls):
                out.write(_RESULT)
            out.write(f"response:{answered.function.name if answered else ''}")
            out.show("content", "{" + _QUOTE, message.content, _QUOTE + "}<end_function_response>")
            after_result = True
            continue
        opening = f"<start_of_turn>{'model' if role == 'assistant' else role}\n"
        if after_result and role in ("user", "assistant"):
            opening, after_result = "", False
        out.show("content", opening, message.content.strip(SPACE))
        if role == "assistant" and message.tool_calls:
            for call in out.calls(message):
                notation.write_call("<start_function_call>", call, "<end_function_call>")
            unanswered = iter(message.tool_calls)
            out.write(_RESULT if roles[i + 1] == "tool" else _END)
        else:
            out.write(_END)
    if not after_result:
        out.write("<start_of_turn>model\n")


def _write_developer_turn(notation: Notation, system: Messages, tools: Sequence[Tool]) -> None:
    if not (system or tools):
        return
    out = notation.out
    out.write("<start_of_turn>developer\n")
    content = ""
    for message in out.messages(system):
        content = message.content.strip(SPACE)
        out.show("content", "", content, "\n" if tools else "")
    if tools and content != _INTRODUCTION:
        out.write(_INTRODUCTION)
    describe = partial(_describe, notation)
    for tool in out.tools(tools):
        notation.write_declaration(
            "<start_function_declaration>", tool.function, describe, "<end_function_declaration>"
        )
    out.write(_END)


def _describe(notation: Notation, properties: dict[str, Property]) -> str:
    """Only the description and the first type of each property are shown."""
    return notation.value(
        {
            name: {"description": schema.description} | ({"type": to_upper(schema.type[0])} if schema.type else {})
            for name, schema in properties.items()
        }
    )
