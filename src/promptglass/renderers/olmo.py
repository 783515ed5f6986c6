"""Olmo 3: ChatML with calls written as Python. Only the first system message is shown, wherever it stands."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from promptglass.go.json import marshal
from promptglass.renderers import chatml
from promptglass.renderers.conversation import Messages, split_roles
from promptglass.renderers.notation import keyword_arguments, spaced_json
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool
from promptglass.request.wire import tool_json

_OLMO = (
    "You are Olmo, a helpful AI assistant built by Ai2. Your date cutoff is December 2024, "
    "and your model weights are available at https://huggingface.co/allenai."
)
_NO_FUNCTIONS = " You do not currently have access to any functions. <functions></functions>"
_FUNCTIONS = (
    " You are provided with function signatures within <functions></functions> XML tags. "
    "You may call one or more functions to assist with the user query. "
    "Output any function calls within <function_calls></function_calls> XML tags. "
    "Do not make assumptions about what values to plug into functions."
)


def _instruct(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think, *, identity: str) -> None:
    systems, turns = split_roles(messages, "system")
    for message in out.messages(systems[:1]):
        out.show("content", chatml.SYSTEM, message.content)
    if not systems:
        out.write(chatml.SYSTEM + identity + (_FUNCTIONS if tools else _NO_FUNCTIONS))
    for place, tool in enumerate(out.tools(tools)):
        out.show("", ", " if place else "<functions>[", spaced_json(tool_json(tool)))
    out.write(f"]</functions>{chatml.END}" if tools else chatml.END)

    for i, message in enumerate(out.messages(turns)):
        if message.role == "user":
            chatml.write_turn(out, "user", message.content)
        elif message.role == "tool":
            chatml.write_turn(out, "environment", message.content)
        elif message.role == "assistant":
            out.show("content", chatml.ASSISTANT, message.content)
            if message.tool_calls:
                _write_calls(out, message)
            if message.tool_calls or i < len(turns) - 1:
                out.write(chatml.END)
    # An empty last answer is left open, and then another is opened inside it.
    if not (turns and turns[-1].role == "assistant" and turns[-1].content and not turns[-1].tool_calls):
        out.write(chatml.ASSISTANT)


def _write_calls(out: Prompt, message: Message) -> None:
    for place, call in enumerate(out.calls(message)):
        out.show("function.name", "\n" if place else "<function_calls>", call.function.name)
        out.show("function.arguments", "(", keyword_arguments(call, marshal, ", "), ")")
    out.write("</function_calls>")


def _think(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think, *, identity: str) -> None:
    """These models have no tools, and think whatever the request says."""
    systems, turns = split_roles(messages, "system")
    for message in out.messages(systems[:1]):
        out.show("content", chatml.SYSTEM, message.content, _NO_FUNCTIONS + chatml.END)
    if not systems:
        out.write(chatml.SYSTEM + identity + chatml.END)
    for message in out.messages(turns):
        if message.role in ("user", "assistant"):
            chatml.write_turn(out, message.role, message.content)
    out.write(f"{chatml.ASSISTANT}<think>")


olmo3 = partial(_instruct, identity="You are a helpful function-calling AI assistant.")
olmo31 = partial(_instruct, identity=_OLMO)
olmo3_think = partial(_think, identity=_OLMO)
olmo3_32b_think = partial(_think, identity="You are a helpful AI assistant.")
