"""Qwen3-Coder: ChatML with tools in XML. It neither thinks nor sees."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from promptglass.remarks import Remark
from promptglass.renderers import chatml, xml_tools
from promptglass.renderers.conversation import Messages, roles_of, split_roles
from promptglass.renderers.notation import bare_value
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Json, Parameters, Property, Think, Tool
from promptglass.request.wire import parameters_json, property_json

_DEFAULT_SYSTEM = "You are Qwen, a helpful AI assistant that can interact with a computer to solve tasks."


def qwen3_coder(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    systems, turns = split_roles(messages, "system")
    _write_system(out, [message for message in systems if message.content][:1], tools)
    roles = roles_of(turns)
    spell = partial(bare_value, out)
    for i, message in enumerate(out.messages(turns)):
        if message.role == "tool":
            chatml.write_result(out, message.content, roles[i - 1], roles[i + 1])
        elif message.role == "assistant" and message.tool_calls:
            out.show("content", chatml.ASSISTANT, message.content, "\n" if message.content else "")
            for call in out.calls(message):
                out.write("\n")
                xml_tools.write_call(out, call, spell)
            out.write(chatml.END)
        elif message.role == "assistant" and i == len(turns) - 1:
            out.show("content", chatml.ASSISTANT, message.content)
        else:
            chatml.write_turn(out, message.role, message.content)
    if turns and turns[-1].role != "assistant":
        out.write(chatml.ASSISTANT)


def _write_system(out: Prompt, system: Messages, tools: Sequence[Tool]) -> None:
    if not (system or tools):
        return
    for message in out.messages(system):
        out.show("content", chatml.SYSTEM, message.content)
    if not system:
        out.write(chatml.SYSTEM + _DEFAULT_SYSTEM)
    if tools:
        out.write("\n\n")
        xml_tools.write_tools(out, tools, partial(_describe_property, out), partial(_describe_parameters, out))
    out.write(chatml.END)


def _describe_property(out: Prompt, schema: Property) -> xml_tools.Elements:
    keys = property_json(schema)
    fixed = [(key, bare_value(out, keys.pop(key))) for key in ("type", "description") if key in keys]
    return fixed + _in_any_order(out, keys)


def _describe_parameters(out: Prompt, parameters: Parameters) -> xml_tools.Elements:
    keys = parameters_json(parameters)
    del keys["type"], keys["properties"]
    return _in_any_order(out, keys)


def _in_any_order(out: Prompt, keys: dict[str, Json]) -> list[tuple[str, str]]:
    """Ollama reads these keys back into a Go map, which shuffles them and sorts every object inside them."""
    if len(keys) > 1:
        out.run.note(Remark("renderers.key-order"))
    return [(key, bare_value(out, value)) for key, value in _sorted_deeply(keys).items()]


def _sorted_deeply(value: Json) -> Json:
    if isinstance(value, dict):
        # `str` unmarks the keys of what was an ordered map, which JSON spells a little differently.
        return {str(key): _sorted_deeply(value[key]) for key in sorted(value)}
    return [_sorted_deeply(item) for item in value] if isinstance(value, list) else value
