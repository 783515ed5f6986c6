"""`promptglass list`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from promptglass.cli.command import json_option, subcommand
from promptglass.cli.report import show_notes
from promptglass.cli.server_options import go_template_option
from promptglass.cli.terminal import out
from promptglass.cli.text import Text
from promptglass.errors import PromptglassError

if TYPE_CHECKING:
    from promptglass.sources.store import Installed


@subcommand
@json_option
@click.option("--store", type=click.Path(exists=True, file_okay=False), help="Look in this folder of models alone.")
@go_template_option
def command(as_json: bool, store: str | None, go_template: bool | None) -> None:
    """List the installed models, each with the template that Ollama uses for it and its capabilities.

    The store is read from OLLAMA_MODELS, then the usual places. Ollama need not be running.
    """
    from promptglass.sources.store import all_installed, describe_search

    installed = all_installed(store)
    models = [_describe(model, go_template) for model in installed]
    if as_json:
        out.json({"models": models})
        return
    if not models:
        show_notes([f"No model is installed. {describe_search(store)}"])
        return
    out.table(map(_row, models), ["Model", "Template in use", "Capabilities"])
    if len({model.store for model in installed}) > 1:
        show_notes([f"These come from several stores, and a server sees only its own. {describe_search(store)}"])


def _describe(model: Installed, go_template: bool | None) -> dict[str, Any]:
    """One model that cannot be read does not hide the others."""
    from promptglass.sources.installed import open_installed

    place = {"name": model.name.short, "store": str(model.store)}
    try:
        return place | open_installed(model).build({"name": model.name.short}).inspect(go_template).to_json()
    except PromptglassError as error:
        return place | {"error": error.to_json()}


def _row(model: dict[str, Any]) -> list[Text]:
    if error := model.get("error"):
        state = ("declined", "warning") if error["kind"] == "declined" else ("unusable", "error")
        return [model["name"], state, (error["message"], "dim")]
    remark = model["renderer"] or ("TEMPLATE ignored" if model["mode"] == "chat-template" and model["names"] else "")
    selected = [(model["selected"], ""), (remark and f" ({remark})", "dim")]
    return [model["name"], selected, ", ".join(model["capabilities"])]
