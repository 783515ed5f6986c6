"""What a template is given in each run mode."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from promptglass.go.types import ANY, BOOL, STRING, Field, Origin, Type
from promptglass.ollama.template.messages import MESSAGES, content_origin
from promptglass.ollama.template.tools import TOOLS
from promptglass.request.types import Message, Think, Tool

Data = dict[str, Any]
"""Its type's fields and, if it was made from messages, `sources`: for each text, the messages that it came from."""


def _origin(data: Data, name: str) -> Origin:
    if "Think" in name:
        return ("think",)
    if name == "Tools" or "sources" not in data:
        return () if name == "Response" else (name.lower(),)
    return tuple([path for message in data["sources"].get(name, ()) for path in content_origin(message)])


def _record(**types: Type) -> Type:
    types |= {"Response": STRING, "Think": BOOL, "ThinkLevel": STRING, "IsThinkSet": BOOL}
    fields = {name: Field(go_type, name) for name, go_type in types.items()}
    return Type("map", "map[string]interface {}", ANY, fields=fields, locate=_origin)


CONVERSATION = _record(System=STRING, Messages=MESSAGES, Tools=TOOLS)
TURN = _record(System=STRING, Prompt=STRING)
INSERTION = _record(Prompt=STRING, Suffix=STRING)
EVERY_MODE = _record(System=STRING, Messages=MESSAGES, Tools=TOOLS, Prompt=STRING, Suffix=STRING)


def _data(think: Think, **values: Any) -> Data:
    values.setdefault("Response", "")
    values["Think"] = bool(think)
    # Ollama calls plain `true` medium.
    values["ThinkLevel"] = "medium" if think is True else think or ""
    values["IsThinkSet"] = think is not None
    return values


def conversation(messages: list[Message], systems: list[Message], tools: Sequence[Tool] | None, think: Think) -> Data:
    system = "\n\n".join([message.content for message in systems])
    return _data(think, System=system, Messages=messages or None, Tools=tools, sources={"System": systems})


def insertion(prompt: str, suffix: str, think: Think) -> Data:
    return _data(think, Prompt=prompt, Suffix=suffix)


def turns(messages: Sequence[Message], think: Think) -> Iterator[Data]:
    """At least one turn. Other roles are passed over, and a later text of the same turn replaces an earlier one."""
    blank = _data(think, System="", Prompt="")
    turn: Data = dict(blank, sources={})
    for message in messages:
        name = _TURN_NAMES.get(message.role)
        if name is None:
            continue
        if name != "Response" and (turn["Response"] or (name == "System" and turn["Prompt"])):
            yield turn
            turn = dict(blank, sources={})
        turn[name] = message.content
        turn["sources"][name] = (message,)
    yield turn


_TURN_NAMES = {"system": "System", "user": "Prompt", "assistant": "Response"}
