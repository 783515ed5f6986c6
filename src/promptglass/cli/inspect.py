"""`promptglass inspect`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from promptglass.cli.command import json_option, subcommand
from promptglass.cli.model_options import ModelOptions, model_options
from promptglass.cli.prompt_view import MODES
from promptglass.cli.report import show_notes
from promptglass.cli.server_options import go_template_option
from promptglass.cli.terminal import out
from promptglass.cli.text import Text, visible

if TYPE_CHECKING:
    from promptglass.ollama.info import Info

_ALWAYS_LISTED = ("completion", "tools", "thinking", "insert")


@subcommand
@click.argument("source", required=False)
@json_option
@model_options
@go_template_option
def command(source: str | None, as_json: bool, models: ModelOptions, go_template: bool | None) -> None:
    """Say which template Ollama uses for the model SOURCE, why, and what the model can do."""
    info = models.load(source).inspect(go_template=go_template)
    if as_json:
        out.json(info.to_json())
        return
    out.table(((title, "strong"), value) for title, value in _choice(info))
    out.line()
    _show_capabilities(info)
    if details := list(_details(info)):
        out.line()
        out.table(((title, "strong"), value) for title, value in details)
    show_notes(info.notes)


def _choice(info: Info) -> Iterator[tuple[str, Text]]:
    yield "Selected", (info.selected, "ok")
    yield "Why", str(info.reason)
    if info.to_switch:
        yield "To switch", str(info.to_switch)
    yield (
        "Run mode",
        [(info.mode, ""), (f" ({MODES[info.mode]})" if info.mode in ("messages", "per-turn") else "", "dim")],
    )
    if info.renderer:
        yield "Renderer", info.renderer
    if info.parser:
        yield "Parser", info.parser


def _show_capabilities(info: Info) -> None:
    offered = {"TEMPLATE": info.go_capabilities, "Chat template": info.chat_capabilities}
    columns = {title: found for title, found in offered.items() if found is not None} | {"In effect": info.capabilities}
    names = dict.fromkeys([*_ALWAYS_LISTED, *(name for found in columns.values() for name in found)])
    yes, no = ("✓ yes", "added"), ("· no", "dim")
    rows: list[list[Text]] = [[name, *(yes if name in found else no for found in columns.values())] for name in names]
    out.table(rows, ["Capability", *columns])


def _details(info: Info) -> Iterator[tuple[str, Text]]:
    if info.go_capabilities is None:
        return
    yield "Names", ", ".join(info.names) or ("none", "dim")
    if info.thinking_tags:
        opening, closing = map(_tag, info.thinking_tags)
        yield "Thinking tags", [*opening, (" … ", "dim"), *closing]
    elif info.selected == "go_template":
        yield "Thinking tags", ("none inferred", "dim")
    if info.tool_call_tag is not None:
        yield "Tool call tag", _tag(info.tool_call_tag)


def _tag(text: str) -> list[tuple[str, str]]:
    return visible((text, "special"), whitespace=True)
