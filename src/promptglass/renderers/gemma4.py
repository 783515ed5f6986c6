"""Gemma 4. Results stand inside the turn that called for them, and neighbouring answers share one turn."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from promptglass.go.strings import SPACE
from promptglass.renderers.conversation import ImageTags, Messages, last_index, roles_of, split_leading
from promptglass.renderers.gemma4_schema import describe
from promptglass.renderers.gemma_notation import Notation
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool

_QUOTE = '<|"|>'
_END = "<turn|>\n"
_THOUGHT = "<|channel>thought\n"
_INLINE_THOUGHT = re.compile(r"<\|channel>.*?(?:<channel\|>|\Z)", re.DOTALL)


def _render(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think, *, no_thought: str) -> None:
    notation = Notation(out, _QUOTE)
    system, rest = split_leading(messages, "system", "developer")
    if system or tools or think:
        _write_system(notation, system, tools, think)
    turns, results = _attach_results(rest)
    roles = roles_of(turns)
    last_user = last_index(turns, "user")
    images = ImageTags()
    for i, message in enumerate(out.messages(turns)):
        by_model = message.role in ("assistant", "model")
        if not (by_model and roles[i - 1] == "assistant"):
            out.write("<|turn>model\n" if by_model else f"<|turn>{message.role}\n")
        if message.role == "assistant" and message.thinking and i > last_user:
            out.show("thinking", _THOUGHT, message.thinking, "\n<channel|>")
        if message.tool_calls:
            _write_calls(notation, message, results.get(i, ()), images)
        content = _INLINE_THOUGHT.sub("", message.content) if by_model else message.content
        content = images.add(message, content.strip(SPACE))
        if message.tool_calls and i not in results:
            ending = "<|tool_response>"
        elif (by_model and roles[i + 1] == "assistant") or (i in results and not content and not roles[i + 1]):
            ending = ""
        else:
            ending = _END
        out.show("content", "", content, ending)

    if not (turns and turns[-1].tool_calls):
        out.write("<|turn>model\n" if think else f"<|turn>model\n{no_thought}")
    elif think and len(turns) - 1 in results:
        out.write(_THOUGHT)


small = partial(_render, no_thought="")
large = partial(_render, no_thought=f"{_THOUGHT}<channel|>")


def _write_system(notation: Notation, system: Messages, tools: Sequence[Tool], think: Think) -> None:
    out = notation.out
    out.write("<|turn>system\n")
    if think:
        out.show_think("<|think|>\n")
    for message in out.messages(system):
        out.show("content", "", message.content.strip(SPACE))
    for tool in out.tools(tools):
        notation.write_declaration("<|tool>", tool.function, partial(describe, notation), "<tool|>")
    out.write(_END)


def _attach_results(messages: Messages) -> tuple[Messages, dict[int, list[Message]]]:
    """The other messages, and by their index the results that follow them. Results that follow no call are lost."""
    turns: list[Message] = []
    results: dict[int, list[Message]] = {}
    for message in messages:
        if message.role != "tool":
            turns.append(message)
        elif turns and turns[-1].tool_calls:
            results.setdefault(len(turns) - 1, []).append(message)
    return turns, results


def _write_calls(notation: Notation, message: Message, results: Messages, images: ImageTags) -> None:
    out = notation.out
    names: dict[str, str] = {}
    for call in out.calls(message):
        notation.write_call("<|tool_call>", call, "<tool_call|>")
        if call.id:
            names.setdefault(call.id, call.function.name)
    for result in out.messages(results):
        out.write("<|tool_response>response:")
        if result.tool_name and result.tool_call_id not in names:
            out.show("tool_name", "", result.tool_name)
        else:
            out.write(names.get(result.tool_call_id, "unknown"))
        out.show("content", "{value:" + _QUOTE, images.add(result), _QUOTE + "}<tool_response|>")
