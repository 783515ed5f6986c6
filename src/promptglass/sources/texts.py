"""A source that is text, to its draft. Nothing here touches a file."""

from __future__ import annotations

from typing import Literal

from promptglass import limits
from promptglass.errors import InputError, LimitError
from promptglass.ollama.provenance import Decline, SourceMap
from promptglass.remarks import Remark
from promptglass.sources import tokenizer_config
from promptglass.sources.draft import Draft
from promptglass.sources.files import parse_json_object
from promptglass.sources.kinds import Kind, kind_of

_UNNAMED = "<text>"


def draft_of_text(text: str, base: Draft | None) -> Draft:
    if len(text) > limits.SOURCE_SIZE:
        raise LimitError(Remark("reading.too-large", path=_UNNAMED, limit=limits.SOURCE_SIZE // limits.MIB))
    text = text.removeprefix("\ufeff")
    kind = kind_of(text)
    if kind == "modelfile":
        return _from_modelfile(text, base)
    if kind == "tokenizer_config":
        return from_tokenizer_config(text, None, base=base)
    return from_template(text, kind, None, base) if text else base or Draft(kind)


def _from_modelfile(text: str, base: Draft | None) -> Draft:
    from promptglass.sources.create import create, unknown_base
    from promptglass.sources.modelfile import parse_modelfile

    modelfile = parse_modelfile(text)
    if base and base.provenance.kind == "installed":
        # A model made from another does not take its name.
        del base.fields["name"]
    source = modelfile.all("from")[0]
    return create(modelfile, lambda: base or unknown_base(source, Remark("sources.from-unread", name=source.value)))


def from_template(text: str, kind: Kind, path: str | None, base: Draft | None = None) -> Draft:
    """A Go template becomes the model's TEMPLATE, and a Jinja one its GGUF's chat template."""
    draft = base or Draft(kind)
    draft.record(kind=kind, path=path, modelfile=None)
    field: Literal["template", "chat_template"] = "template" if kind == "go" else "chat_template"
    draft.set(field, text, SourceMap(field, text, path))
    if kind == "jinja":
        _ask_for_chat_template(draft, text, "")
    elif "{{" not in text:
        draft.note(Remark("sources.plain-text"), field)
    return draft


def from_tokenizer_config(
    text: str, path: str | None, beside: tuple[str, str] | None = None, base: Draft | None = None
) -> Draft:
    """`beside` is the path and text of a chat_template.jinja next to it, which Hugging Face's loader prefers."""
    name = path or _UNNAMED
    config = parse_json_object(text, name)
    templates = tokenizer_config.named_templates(config, name)
    draft = base or Draft("tokenizer_config")
    draft.fields |= tokenizer_config.token_fields(config)
    if beside:
        from_template(beside[1], "jinja", beside[0], draft)
        draft.note(Remark("sources.template-beside", path=beside[0]), "chat_template")
    elif templates.get("default"):
        draft.set("chat_template", templates["default"])
        _ask_for_chat_template(draft, templates["default"], templates.get("tool_use", ""))
    else:
        if config.keys().isdisjoint(tokenizer_config.USUAL_KEYS):
            raise InputError(Remark("sources.other-json", path=name))
        draft.decline(Decline(Remark("sources.no-chat-template", path=name), unless=("template", "chat_template")))
    draft.record(kind="tokenizer_config", path=path, modelfile=None)
    return draft


def _ask_for_chat_template(draft: Draft, template: str, tool_use_template: str) -> None:
    from promptglass.sources.built_in import possible_built_in

    draft.fields["weights"] = draft.weights._replace(tool_use_template=tool_use_template)
    if "\r" in template:
        draft.note(Remark("sources.jinja-carriage-returns"), "chat_template")
    if not draft.fields.get("template") and (built_in := possible_built_in(template)):
        draft.note(Remark("sources.built-in-instead", name=built_in.name), "template", "chat_template", "renderer")
