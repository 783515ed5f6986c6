"""What `ollama create` adds to a model unasked."""

from __future__ import annotations

from promptglass.ollama.provenance import Decline
from promptglass.remarks import Remark
from promptglass.sources.built_in import possible_built_in
from promptglass.sources.draft import Draft

_RENDERERS = {"gemma4": "gemma4", "laguna": "laguna"}
_RENDERERS |= dict.fromkeys(("nemotron_h", "nemotron_h_moe", "nemotron_h_omni"), "nemotron-3-nano")
_STOPS = {"gemma4": "<turn|>"}


def attach_built_in(draft: Draft, chat_template: str) -> None:
    """A built-in template that may match is one that we cannot show. Its stop strings stay under any TEMPLATE."""
    built_in = possible_built_in(chat_template) if chat_template else None
    if built_in is None:
        return
    if built_in.stops is None:
        draft.record(stops_known=False)
        reason = Remark("sources.built-in-possible", name=built_in.name)
    else:
        draft.fields["parameters"] = {"stop": built_in.stops}
        reason = Remark("sources.built-in-certain", name=built_in.name)
    # Under a renderer the template writes nothing, but it can still grant tools.
    unless = ("template", "chat_template", *(() if built_in.may_add_tools else ("renderer",)))
    draft.decline(Decline(reason, Remark("sources.built-in-ways-out"), unless, about_go_template=True))


def add_architecture_defaults(draft: Draft, *, has_own_stops: bool = False) -> None:
    """Some architectures get a renderer and the parser of that name, whatever the TEMPLATE."""
    family = draft.fields.get("family", "")
    missing = [field for field in ("renderer", "parser") if not draft.fields.get(field)]
    if family not in _RENDERERS or not missing:
        return
    for field in missing:
        draft.set(field, _RENDERERS[family])
    if "renderer" in missing:
        draft.note(Remark("sources.renderer-by-architecture", family=family, name=_RENDERERS[family]), "renderer")
    if family in _STOPS and not has_own_stops:
        draft.fields["parameters"] = draft.fields.get("parameters", {}) | {"stop": [_STOPS[family]]}
        draft.record(stops_known=True)
