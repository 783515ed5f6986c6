"""A Modelfile's commands laid over its base model, as `ollama create` lays them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from promptglass.errors import OllamaError
from promptglass.go.strings import to_lower
from promptglass.ollama.provenance import Decline
from promptglass.remarks import Remark
from promptglass.request.types import Message
from promptglass.sources.defaults import add_architecture_defaults
from promptglass.sources.draft import Draft
from promptglass.sources.modelfile import Command, Modelfile
from promptglass.sources.modelfile_words import DEPRECATED_PARAMETERS
from promptglass.sources.parameters import add_parameter, require_finite

UNKNOWN_BASE = "unknown"
"""The kind of a draft that stands in for a base which is not at hand."""

_NUMBER = "(?:0|[1-9][0-9]*)"
_LABEL = r"(?!0[0-9]+(?![\w-]))(?:(?!_)[\w-])+"
_VERSION = (
    rf"(?a)v?{_NUMBER}(?:\.{_NUMBER}(?:\.{_NUMBER}"
    rf"(?:-{_LABEL}(?:\.{_LABEL})*)?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?)?)?"
)


def create(
    modelfile: Modelfile, open_base: Callable[[], Draft], visit: Callable[[Command], None] | None = None
) -> Draft:
    """`visit` sees each command before the base is opened, so that faults are met in Ollama's order."""
    parameters = _read_commands(modelfile, visit)
    draft = open_base()
    draft.record(kind="modelfile", path=modelfile.path, modelfile=modelfile)
    for field in ("template", "system", "renderer", "parser"):
        # Only the last counts, and an empty one leaves the base's in place.
        if (command := modelfile.last(field)) and command.value:
            draft.set(field, command.value, command.source_map if field == "template" else None)
            _note_changes(draft, command, field)
    if commands := modelfile.all("message"):
        draft.set("messages", [_message(command) for command in commands])
        for command in commands:
            _note_changes(draft, command, "messages")

    draft.fields["parameters"] = draft.fields.get("parameters", {}) | parameters
    if "stop" in parameters:
        draft.record(stops_known=True)
    for name in dict.fromkeys(command.name for command in modelfile.all("parameter")):
        if name in DEPRECATED_PARAMETERS:
            draft.note(Remark("modelfile.deprecated", name=name))
    add_architecture_defaults(draft, has_own_stops="stop" in parameters)
    return draft


def unknown_base(command: Command, why: Remark) -> Draft:
    draft = Draft(UNKNOWN_BASE)
    draft.record(stops_known=False)
    draft.note(Remark("sources.base-could-change", why=why))
    unless = ("template", "chat_template", "renderer")
    draft.decline(
        Decline(Remark("sources.no-template", why=why), Remark("sources.give-base"), unless, command.position)
    )
    # With no TEMPLATE in use, all depends on the base's chat template.
    reason = Remark("sources.base-decides", why=why)
    draft.decline(
        Decline(reason, None, ("chat_template", "renderer", "parser"), command.position, only_without_go=True)
    )
    return draft


def _read_commands(modelfile: Modelfile, visit: Callable[[Command], None] | None) -> dict[str, Any]:
    """The parameters. Raises for the first command that Ollama refuses."""
    parameters: dict[str, Any] = {}
    for command in modelfile.commands:
        if visit:
            visit(command)
        if command.keyword == "requires" and not re.fullmatch(_VERSION, command.value):
            message = "requires must be a valid semver (e.g. 0.14.0)"
            raise OllamaError(400, message, command.position, Remark("modelfile.requires"))
        if command.keyword == "parameter" and command.name not in DEPRECATED_PARAMETERS:
            add_parameter(parameters, command)
    require_finite(parameters, modelfile.all("parameter"))
    return parameters


def _message(command: Command) -> Message:
    if command.name:
        return Message(command.name, command.value)
    # `PARAMETER message role: text` is the form in which Ollama holds a MESSAGE.
    role, _, content = command.value.partition(": ")
    return Message(to_lower(role), content)


def _note_changes(draft: Draft, command: Command, field: str) -> None:
    """What reaches the prompt otherwise than an editor shows it; once for each field."""
    keyword, said = command.keyword.upper(), {(note.remark.id, note.until) for note in draft.provenance.caveats}
    remarks = []
    if "\r" in command.value:
        remarks.append(Remark("modelfile.carriage-returns", keyword=keyword))
    if "\ufffd" in command.value:
        remarks.append(Remark("modelfile.not-utf8", keyword=keyword))
    if command.stripped:
        code = f"U+{ord(command.source_map.text[command.stripped[0]]):04X}"
        remarks.append(Remark("modelfile.stripped", keyword=keyword, code=code))
    for remark in remarks:
        if (remark.id, (field,)) not in said:
            draft.note(remark, field)
