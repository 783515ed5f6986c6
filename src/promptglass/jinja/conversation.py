"""Messages and tools as a template receives them, after Ollama and then llama-server have rewritten them."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from promptglass.go.json import marshal
from promptglass.jinja.engine.text import SPACE, Mark, concatenate, decode, encode, fuse, marked
from promptglass.jinja.engine.values import MarkedDict, MarkedFloat, MarkedInt, MarkedList
from promptglass.request.paths import join_path
from promptglass.request.types import Json, Message, Tool, ToolCall
from promptglass.request.wire import parameters_json

MEDIA_MARKER = f"<__ollama_media_{'0' * 32}__>"
"""Ollama draws the digits at random each time that it loads a model."""

Entry = dict[str, Any]
_MARKED: dict[type, Any] = {int: MarkedInt, float: MarkedFloat, list: MarkedList, dict: MarkedDict}


class Chat(NamedTuple):
    """What Ollama asks of llama-server."""

    messages: list[Message]
    tools: list[Tool]
    thinking: bool = True
    effort: str | None = None
    schema: Json = None
    preserves_reasoning: bool = True


def received(value: Json) -> Any:
    """A copy of a value, as llama.cpp reads what Go wrote."""
    if type(value) is str:
        return encode(value)
    if type(value) is dict:
        return {encode(key): encode(item) if type(item) is str else received(item) for key, item in value.items()}
    if type(value) is list:
        return [received(item) for item in value]
    if type(value) is float and value.is_integer() and -(2**63) < value <= 2**64:
        number = int(value) if abs(value) < 2**53 else int(marshal(value))
        # C++ reads up to 2**64 as unsigned, and the template engine takes that for signed.
        return value if number >= 2**64 else number - 2**64 if number >= 2**63 else number
    return value


def answer_schema(format: Json) -> Json:
    """The schema that `format` stands for, or None."""
    if format == "json" or format == {}:
        return {"type": "object"}
    return _as_go_holds(format) if isinstance(format, dict) else None


def _as_go_holds(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _as_go_holds(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [_as_go_holds(item) for item in value]
    return float(value) if type(value) is int else value


def with_marks(value: Any, path: str, owner: str | None) -> Any:
    """The value, with each of its parts marked as that part of the request."""
    mark = Mark(None, (path,), owner, is_input=True)
    if isinstance(value, str):
        return marked(value, mark)
    if type(value) is dict:
        paths = {key: path + _step(key) for key in value}
        value = {with_marks(key, at, owner): with_marks(value[key], at, owner) for key, at in paths.items()}
    elif type(value) is list:
        value = [with_marks(item, f"{path}[{index}]", owner) for index, item in enumerate(value)]
    return _holding(value, mark) if type(value) in _MARKED else value


@lru_cache(maxsize=1024)
def _step(key: str) -> str:
    return join_path(["_", decode(key)])[1:]


def _holding(value: Any, mark: Mark) -> Any:
    holder = _MARKED[type(value)](value)
    holder.mark = mark
    return holder


def text_parts(*texts: str) -> list[Entry]:
    return [{"type": "text", "text": text} for text in texts]


def tool_entry(tool: Tool) -> Entry:
    function = tool.function
    described = {"name": function.name, "description": function.description}
    entry: Entry = received(
        {"type": tool.type, "function": described | {"parameters": parameters_json(function.parameters)}}
    )
    return entry


def _call_entry(call: ToolCall, as_object: bool) -> Entry:
    sent = call.function.sent_arguments
    arguments = received(sent) if as_object else encode(marshal(sent))
    entry = {"type": "function", "function": {"name": encode(call.function.name), "arguments": arguments}}
    if call.id:
        entry["id"] = encode(call.id)
    return entry


def message_entry(message: Message, *, object_arguments: bool, trimmed: bool, traced: bool) -> Entry:
    """`thinking` is left out. With images, `content` is a list of the text and a marker for each."""
    content = encode(message.content)
    entry: Entry = {"role": encode(message.role), "content": content.strip(SPACE) if trimmed else content}
    if message.tool_name:
        entry["name"] = encode(message.tool_name)
    if message.tool_call_id:
        entry["tool_call_id"] = encode(message.tool_call_id)
    if message.tool_calls:
        entry["tool_calls"] = [_call_entry(call, object_arguments) for call in message.tool_calls]
    if traced:
        entry = _mark_message(entry, message)
    if message.images:
        markers = [MEDIA_MARKER] * len(message.images)
        if traced:
            markers = with_marks(
                markers, message.field_path("images") if message.path[-1] == "]" else "images", message.path
            )
        entry["content"] = [entry["content"], *markers] if content else list(markers)
    return entry


def _mark_message(entry: Entry, message: Message) -> Entry:
    owner = message.path
    # A message made from a plain string has no other field in the request.
    for key in entry if owner.endswith("]") else ["content"]:
        entry[key] = with_marks(entry[key], message.field_path("tool_name" if key == "name" else key), owner)
    for call in entry.get("tool_calls", ()):
        call["type"] = "function"
    result: Entry = _holding(entry, Mark(owner=owner))
    return result


def joined(*texts: str) -> str:
    """Texts that llama-server joins before the template runs."""
    return fuse(concatenate(texts), like="")
