"""Messages as templates see them: runs of one role merged, and with Go's types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from promptglass.go.json import marshal
from promptglass.go.types import ANY, BYTE, INT, STRING, Field, Origin, Type
from promptglass.ollama.template.tools import with_stringer
from promptglass.request.types import Message, NilImage, ToolCall


class Merged(Message):
    """A run of messages: the text of them all, and everything else from the first alone."""

    __slots__ = ("parts",)

    def __init__(self, parts: list[Message]) -> None:
        for name in Message.__slots__:
            setattr(self, name, getattr(parts[0], name))
        self.content = "\n\n".join([part.content for part in parts])
        self.parts = parts


def merge_roles(messages: Sequence[Message]) -> tuple[list[Message], list[Message]]:
    """The conversation with each run of one role merged, tool results apart; and its system messages."""
    merged: list[Message] = []
    systems = []
    runs: dict[int, list[Message]] = {}
    previous = None
    for message in messages:
        role = message.role
        if message.images or (message.tool_calls is not None and not message.tool_calls):
            message = _with_nils(message)
        if role == "system":
            systems.append(message)
        if role != previous or role == "tool":
            merged.append(message)
            previous = role
        else:
            runs.setdefault(len(merged) - 1, [merged[-1]]).append(message)
    for index, parts in runs.items():
        merged[index] = Merged(parts)
    return merged, systems


def _with_nils(message: Message) -> Message:
    """Ollama copies the tool calls one by one, so none at all leaves nil. So does an image sent as null."""
    images: Any = message.images and [None if isinstance(image, NilImage) else image for image in message.images]
    return replace(message, images=images, tool_calls=message.tool_calls or None)


def content_origin(message: Message) -> Origin:
    parts = message.parts if isinstance(message, Merged) else [message]
    return tuple([part.field_path("content") for part in parts])


def _field_origin(message: Message, name: str) -> Origin:
    return content_origin(message) if name == "Content" else (message.field_path(MESSAGE.fields[name].key),)


def _message_origin(messages: Sequence[Message], index: int) -> Origin:
    message = messages[index]
    return (message.path, *content_origin(message)[1:]) if isinstance(message, Merged) else (message.path,)


def _sorted_arguments(arguments: Any) -> Any:
    return dict(sorted(arguments.items())) if arguments and len(arguments) > 1 else arguments


ARGUMENTS = with_stringer(
    Type("map", "template.templateArgs", ANY, plain=_sorted_arguments),
    lambda arguments: marshal(_sorted_arguments(arguments)) if arguments else "{}",
)
CALLED_FUNCTION = Type(
    "struct",
    "template.templateToolCallFunction",
    fields={
        "Index": Field(INT, "index", "index"),
        "Name": Field(STRING, "name", "name"),
        "Arguments": Field(ARGUMENTS, "arguments", "arguments"),
    },
)
TOOL_CALL = Type(
    "struct",
    "template.templateToolCall",
    fields={"ID": Field(STRING, "id", "id"), "Function": Field(CALLED_FUNCTION, "function", "function")},
    zero=ToolCall,
)
IMAGE = Type("slice", "api.ImageData", BYTE, appended=True)
MESSAGE = Type(
    "struct",
    "template.templateMessage",
    fields={
        "Role": Field(STRING, "role", "role"),
        "Content": Field(STRING, "content", "content"),
        "Thinking": Field(STRING, "thinking", "thinking"),
        "Images": Field(Type("slice", "[]api.ImageData", IMAGE, appended=True), "images", "images"),
        "ToolCalls": Field(
            Type("slice", "[]template.templateToolCall", TOOL_CALL, appended=True), "tool_calls", "tool_calls"
        ),
        "ToolName": Field(STRING, "tool_name", "tool_name"),
        "ToolCallID": Field(STRING, "tool_call_id", "tool_call_id"),
    },
    locate=_field_origin,
)
MESSAGE_POINTER = Type("pointer", "*template.templateMessage", MESSAGE, never_nil=True, owner=True)
MESSAGES = Type("slice", "[]*template.templateMessage", MESSAGE_POINTER, locate=_message_origin)
