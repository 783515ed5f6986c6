"""SOURCE, and the options that replace parts of the model that it names."""

from __future__ import annotations

import functools
import os
import re
from typing import TYPE_CHECKING, Any

import click

from promptglass import limits
from promptglass.cli.command import bundle, option
from promptglass.cli.inputs import is_inline_json, is_piped, is_request, label, read_input, typed_text
from promptglass.cli.report import name_document
from promptglass.errors import Document
from promptglass.sources import decode_text, from_text, kind_of, load, load_piped

if TYPE_CHECKING:
    from promptglass.ollama.model import Model

_TEMPLATE_FILES: tuple[Document, ...] = ("template", "chat_template")


class ModelOptions:
    def __init__(self, model_system: str | None, **given: Any) -> None:
        self._given = {name: value for name, value in (given | {"system": model_system}).items() if value is not None}

    @property
    def needs_source(self) -> bool:
        return self._given.keys().isdisjoint(("renderer", *_TEMPLATE_FILES))

    @functools.cached_property
    def overrides(self) -> dict[str, Any]:
        """The fields of `Model` that the options set."""
        return self._given | {
            name: _read_part(self._given[name], name) for name in _TEMPLATE_FILES if name in self._given
        }

    def load(self, source: str | None) -> Model:
        if source is None:
            if self.needs_source:
                raise click.UsageError("Give a SOURCE: a model's name, a Modelfile, a GGUF or a template.")
            return from_text("", **self._usual_parser() | self.overrides)
        if is_piped(source):
            return load_piped(_read(source, *_TEMPLATE_FILES), label(source), **self.overrides)
        if (is_inline_json(source) or source.lower().endswith(".json")) and is_request(source):
            raise click.UsageError(f"{source} looks like a REQUEST, and the SOURCE comes first.")
        return load(source, **self.overrides)

    def _usual_parser(self) -> dict[str, Any]:
        """A renderer by itself would refuse tools and thinking: it is the parser that grants them."""
        if "renderer" not in self._given:
            return {}
        from promptglass.renderers.parsers import usual_parser

        return {"parser": usual_parser(self._given["renderer"])}


def _read_part(argument: str, part: Document) -> str:
    """A file that holds more than a template would otherwise render as one, with no error."""
    if ("{{" in argument or "{%" in argument) and not os.path.exists(argument):  # noqa: PTH110
        raise click.UsageError(f"--{part.replace('_', '-')} takes a file, not the template's text. - reads stdin.")
    text = _read(argument, part)
    kind = kind_of(text)
    if kind == "tokenizer_config" and part == "chat_template":
        name_document(part, f"chat_template of {label(argument)}")
        if found := (from_text(text) if is_piped(argument) else load(argument)).chat_template:
            return found
    if kind in ("modelfile", "tokenizer_config"):
        raise click.UsageError(f"{label(argument)} is more than a template. Give it as the SOURCE.")
    if kind == "go" and part == "chat_template" and re.search(r"\{\{-?\s*end\s*-?\}\}", text) and "{%" not in text:
        raise click.UsageError(f"{label(argument)} is a Go template, not a Jinja one. Give it with --template.")
    return text


def _read(argument: str, *documents: Document) -> str:
    for document in documents:
        name_document(document, label(argument))
    return decode_text(read_input(argument, limits.SOURCE_SIZE), label(argument))


_option = functools.partial(option, "Model")

model_options = bundle(
    "models",
    ModelOptions,
    {
        "template": _option("--template", metavar="FILE", help="Use this Go TEMPLATE."),
        "chat_template": _option("--chat-template", metavar="FILE", help="Use this Jinja template as the GGUF's."),
        "model_system": _option(
            "--model-system", metavar="TEXT", type=typed_text, help="Use this as the model's SYSTEM."
        ),
        "renderer": _option(
            "--renderer", metavar="NAME", help="Use this built-in RENDERER. With no SOURCE, its usual PARSER comes too."
        ),
        "parser": _option("--parser", metavar="NAME", help="Use this built-in PARSER."),
        "name": _option("--name", metavar="NAME", help="The model's name, where it matters (deepseek-r1)."),
        "family": _option("--family", metavar="NAME", help="The model's architecture, where it matters (qwen3)."),
        "bos_token": _option(
            "--bos-token", metavar="TEXT", type=typed_text, help="The BOS token, for a chat template with no GGUF."
        ),
        "eos_token": _option("--eos-token", metavar="TEXT", type=typed_text, help="The EOS token, likewise."),
        "add_bos": _option("--add-bos/--no-add-bos", default=None, help="Whether the tokenizer adds BOS itself."),
    },
)
