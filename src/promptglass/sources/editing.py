"""A source, split into a text for an editor and the model that the text is laid over."""

from __future__ import annotations

from promptglass.ollama.model import Model
from promptglass.sources.base import BaseFinder
from promptglass.sources.create import UNKNOWN_BASE
from promptglass.sources.draft import Draft
from promptglass.sources.files import TEMPLATE_FILE, StrPath
from promptglass.sources.modelfile import parse_until_error
from promptglass.sources.opening import TextFile, draft_of, open_source


def split_source(source: StrPath, store: StrPath | None) -> tuple[str, Model | None]:
    opened = open_source(source, store)
    if isinstance(opened, Draft):
        template = opened.fields.get("template") or ""
        # The template may be the very thing that does not parse.
        opened.fields["template"] = None
        return template, opened.build({})
    if opened.kind == "modelfile":
        return opened.text, _base_of(opened, store)
    if opened.kind == "tokenizer_config" and opened.path.with_name(TEMPLATE_FILE).is_file():
        model = draft_of(opened, store).build({})
        return model.chat_template or "", model
    return opened.text, None


def _base_of(file: TextFile, store: StrPath | None) -> Model | None:
    modelfile = parse_until_error(file.text, str(file.path))[0]
    if not modelfile.last("from"):
        return None
    finder = BaseFinder(modelfile, file.path, store)
    for command in modelfile.commands:
        finder.visit(command)
    base = finder.open()
    return None if base.provenance.kind == UNKNOWN_BASE else base.build({})
