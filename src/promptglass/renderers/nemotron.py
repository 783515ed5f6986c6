"""Nemotron Nano: ChatML with tools in XML, and a think block, empty if need be, in every answer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from promptglass.go.json import marshal
from promptglass.go.strings import SPACE, quote
from promptglass.renderers import chatml, xml_tools
from promptglass.renderers.conversation import ImageTags, Messages, last_index, roles_of, split_leading, thinks
from promptglass.renderers.notation import bare_value, quoted_list
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Json, Message, Parameters, Property, Think, Tool
from promptglass.request.wire import property_json

_NO_THINKING = "<think></think>"


def _render(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think, *, version: float) -> None:
    """Version 3 obeys and removes `/think` and `/no_think` in the text; 3.5 has a "medium" effort instead."""
    switches = version < 3.5
    system, turns = split_leading(messages, "system")
    out.write(chatml.SYSTEM)
    for message in out.messages(system):
        content = _without_switches(message.content) if switches else message.content
        out.show("content", "", content, "\n\n" if content and tools else "")
    if tools:
        xml_tools.write_tools(out, tools, _describe_property, partial(_describe_parameters, out), SPACE)
    out.write(chatml.END)

    roles = roles_of(turns)
    last_user = last_index(turns, "user")
    images = ImageTags()
    for i, message in enumerate(out.messages(turns)):
        if message.role == "assistant":
            _write_answer(out, message, i < last_user, "\n" if switches else "")
        elif message.role == "tool":
            if i and roles[i - 1] != "tool":
                out.write(f"{chatml.START}user\n")
            out.show("content", "<tool_response>\n", images.add(message), "\n</tool_response>\n")
            if roles[i + 1] != "tool":
                out.write(chatml.END)
        elif message.role not in ("user", "system"):
            chatml.write_turn(out, message.role, message.content)
        elif switches:
            chatml.write_turn(out, message.role, _without_switches(images.add(message)).strip(SPACE))
        else:
            out.show("content", f"{chatml.START}{message.role}\n", images.add(message))
            if i == last_user and think == "medium":
                out.show_think("\n\n{reasoning effort: efficient}")
            out.write(chatml.END)

    reasons = thinks(think, default=True)
    if switches:
        reasons = _last_switch(messages, reasons)
    out.write(chatml.ASSISTANT + ("<think>\n" if reasons else _NO_THINKING))


nano3 = partial(_render, version=3)
nano35 = partial(_render, version=3.5)


def _last_switch(messages: Messages, default: bool) -> bool:
    for message in reversed(messages):
        if message.role in ("user", "system"):
            if "/think" in message.content.replace("</think>", ""):
                return True
            if "/no_think" in message.content:
                return False
    return default


def _without_switches(text: str) -> str:
    # The stand-in is part of the format: one that was in the text also comes out as a closing tag.
    hidden = text.replace("</think>", "<_end_think>")
    return hidden.replace("/think", "").replace("/no_think", "").replace("<_end_think>", "</think>")


def _write_answer(out: Prompt, message: Message, past: bool, gap: str) -> None:
    """An answer before the last user message is `past`, and loses its thinking, inline or not.

    `gap` stands on either side of the tag that ends `thinking`.
    """
    content = message.content
    opened = bool(message.thinking) or "<think>" in content
    closed = bool(message.thinking) or "</think>" in content
    out.write(chatml.ASSISTANT)
    if past and message.tool_calls:
        content = content.rpartition("</think>")[2] if closed else content.partition("<think>")[0]
        out.show("content", _NO_THINKING, content.strip(SPACE))
    elif (past and "</think>" in content and opened) or not (opened or closed):
        out.show("content", _NO_THINKING, content.rpartition("</think>")[2].rstrip(SPACE))
    elif message.thinking:
        if past:
            out.write(_NO_THINKING)
        else:
            out.show("thinking", "<think>\n", message.thinking, f"{gap}</think>")
        content = content.rstrip(SPACE)
        out.show("content", gap if content else "", content)
    else:
        out.show("content", "", content.strip(SPACE))
    if message.tool_calls:
        spell = partial(_python_text, out)
        for call in out.calls(message):
            out.write("\n")
            xml_tools.write_call(out, call, spell)
        out.write("\n")
    out.write(chatml.END)


def _describe_property(schema: Property) -> xml_tools.Elements:
    if schema.type:
        yield "type", schema.type[0] if len(schema.type) == 1 else quoted_list(schema.type)
    if schema.description:
        yield "description", schema.description.strip(SPACE)
    keys = property_json(schema)
    for key in ("enum", "anyOf", "items", "properties", "required"):
        if key in keys:
            yield key, _go_quoted_json(keys[key])


def _describe_parameters(out: Prompt, parameters: Parameters) -> xml_tools.Elements:
    keys = {"$defs": parameters.defs, "items": parameters.items, "required": parameters.required or None}
    return [(key, _python_text(out, value)) for key, value in keys.items() if value is not None]


def _python_text(out: Prompt, value: Json) -> str:
    """`True`, `False` and `None` as Python has them, but only outside lists and objects."""
    return str(value) if value is None or isinstance(value, bool) else bare_value(out, value, _go_quoted_json)


def _go_quoted_json(value: Json) -> str:
    """Spaced JSON, except that strings have the escapes of Go source."""
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, list):
        return "[" + ", ".join([_go_quoted_json(item) for item in value]) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join([f"{quote(key)}: {_go_quoted_json(item)}" for key, item in value.items()]) + "}"
    return marshal(value)
