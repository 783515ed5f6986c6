"""Cohere's Command and North models. Calls are numbered through the conversation, and results cite the numbers."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from promptglass.go.json import marshal
from promptglass.renderers.conversation import Messages, roles_of, split_leading, thinks
from promptglass.renderers.notation import spaced_json
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool
from promptglass.request.wire import parameters_json

_SYSTEM = "<|START_OF_TURN_TOKEN|><|SYSTEM_TOKEN|>"
_USER = "<|START_OF_TURN_TOKEN|><|USER_TOKEN|>"
_CHATBOT = "<|START_OF_TURN_TOKEN|><|CHATBOT_TOKEN|>"
_END = "<|END_OF_TURN_TOKEN|>"
_TEXT, _END_TEXT = "<|START_TEXT|>", f"<|END_TEXT|>{_END}"
_THINKING, _END_THINKING = "<|START_THINKING|>", "<|END_THINKING|>"

# The first role is compared by Unicode case folding, under which a long s is an s.
_SYSTEM_ROLES = ("system", "ſystem", "syſtem", "ſyſtem")


def cohere(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    system, turns = split_leading(messages, *_SYSTEM_ROLES)
    _write_preamble(out, system, tools)
    roles = roles_of(turns)
    counter = itertools.count()
    numbers: dict[str, int] = {}
    continued = False
    for i, message in enumerate(out.messages(turns)):
        if message.role in ("user", "system"):
            out.show("content", (_USER if message.role == "user" else _SYSTEM) + _TEXT, message.content, _END_TEXT)
        elif message.role == "tool":
            out.write("," if roles[i - 1] == "tool" else f"{_SYSTEM}<|START_TOOL_RESULT|>[")
            _write_result(out, message, str(numbers.get(message.tool_call_id, message.tool_call_id)))
            if roles[i + 1] != "tool":
                out.write(f"\n\n]<|END_TOOL_RESULT|>{_END}")
        elif message.role in ("assistant", "chatbot"):
            out.write(f"{_CHATBOT}\n{' ' * 12}\n{' ' * 16}" if message.tool_calls else _CHATBOT)
            if message.thinking:
                out.show("thinking", _THINKING, message.thinking, _END_THINKING)
            if message.tool_calls:
                _write_calls(out, message, counter, numbers)
            else:
                continued = i == len(turns) - 1
                out.show("content", _TEXT, message.content, "" if continued else _END_TEXT)
    if not continued:
        out.write(_CHATBOT + (_THINKING if thinks(think, default=True) else _THINKING + _END_THINKING))


def _write_preamble(out: Prompt, system: Messages, tools: Sequence[Tool]) -> None:
    """The list of tools is there even when it is empty."""
    out.write(_SYSTEM + _TEXT)
    for message in out.messages(system):
        out.show("content", "", message.content, "\n\n\n\n" if message.content else "")
    out.write("# Available Tools\n```json\n[\n")
    for place, tool in enumerate(out.tools(tools)):
        function = tool.function
        entry = {
            "name": function.name,
            "description": function.description,
            "parameters": parameters_json(function.parameters),
            "responses": None,
        }
        out.show("function", ",\n\n\n    " if place else "\n    ", spaced_json(entry))
    out.write(f"\n\n\n]\n```{_END_TEXT}")


def _write_calls(out: Prompt, message: Message, counter: Iterator[int], numbers: dict[str, int]) -> None:
    """The content of an answer with calls is not shown."""
    for place, call in enumerate(out.calls(message)):
        number = next(counter)
        if call.id:
            numbers.setdefault(call.id, number)
        out.write("," if place else "<|START_ACTION|>[")
        out.show("function.name", f'\n\n    {{"tool_call_id": "{number}", "tool_name": "', call.function.name)
        out.show("function.arguments", '", "parameters": ', spaced_json(call.function.sent_arguments), "}")
    out.write(f"\n\n]<|END_ACTION|>{_END}")


def _write_result(out: Prompt, message: Message, call: str) -> None:
    out.show("tool_call_id", '\n    {\n        "tool_call_id": "', call, '",\n        "results": {\n\n            \n')
    out.show("content", '            "0": {"content": "', marshal(message.content)[1:-1], '"}\n\n')
    out.write('        },\n        "is_error": null\n    }')
