"""`promptglass render`."""

from __future__ import annotations

import datetime
from typing import TYPE_CHECKING, Any

import click

from promptglass.cli.command import json_option, option, subcommand
from promptglass.cli.inputs import source_and_request
from promptglass.cli.model_options import ModelOptions, model_options
from promptglass.cli.report import show_notes
from promptglass.cli.request_options import RequestOptions, request_options
from promptglass.cli.server_options import server_options
from promptglass.cli.terminal import out
from promptglass.sources.environment import variable

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.result import Result

_EXCLUSIVE = (
    *(("curl", other) for other in ("as_json", "show_whitespace", "jsonl")),
    *(("show_whitespace", other) for other in ("as_json", "jsonl")),
    ("training", "as_json"),
)
_NEEDS = {"training": "jsonl", "jobs": "jsonl", "end_of_turn": "training"}


@subcommand
@click.argument("source", required=False)
@click.argument("request", required=False)
@click.option("-w", "--show-whitespace", is_flag=True, help="Show spaces, tabs and newlines as signs.")
@click.option("--curl", is_flag=True, help="Print the command that asks your own Ollama the same.")
@json_option
@request_options
@model_options
@server_options
@option("Datasets", "--jsonl", metavar="FILE", help="Render a request a line, and print a JSON record a line.")
@option("Datasets", "--training", is_flag=True, help="Split off the last assistant turn: prompt and completion.")
@option("Datasets", "--end-of-turn", metavar="TEXT", help="What ends a completion, where the model does not say.")
@option("Datasets", "-j", "--jobs", type=click.IntRange(0, 61), metavar="N", help="Use N processes; 0 for one a core.")
def command(
    source: str | None,
    request: str | None,
    show_whitespace: bool,
    curl: bool,
    as_json: bool,
    requests: RequestOptions,
    models: ModelOptions,
    go_template: bool | None,
    context_length: int | None,
    now: datetime.datetime | None,
    jsonl: str | None,
    **dataset: Any,
) -> int | None:
    """Print the exact prompt that Ollama hands the model SOURCE for REQUEST.

    SOURCE is an installed model's name, a Modelfile, a GGUF, or a Go or Jinja template. REQUEST is a JSON file with
    a request body or a list of messages; without one, a sample is used. Piped, the output is the prompt's bytes and
    nothing else.
    """
    _refuse_clashes(click.get_current_context())
    source, request = source_and_request(source, request, needs_source=models.needs_source)
    model = models.load(source)
    settings: dict[str, Any] = {
        "endpoint": requests.endpoint,
        "go_template": go_template,
        "context_length": context_length,
        "now": now,
    }
    if jsonl is not None:
        from promptglass.cli.dataset_view import render_dataset

        if request is not None or requests.read(None) is not None:
            raise click.UsageError("--jsonl holds the requests, so no other can be given.")
        return render_dataset(model, jsonl, details=as_json, **dataset, **settings)

    body = requests.read_or_sample(request, model, go_template)
    if curl:
        _show_curl(model, body, requests.endpoint)
    else:
        _show_result(model.render(body, **settings), as_json, show_whitespace)
    return None


def _refuse_clashes(context: click.Context) -> None:
    flags = {parameter.name: parameter.opts[-1] for parameter in context.command.params}
    given = {name for name, value in context.params.items() if value is not None and value is not False}
    for one, other in _EXCLUSIVE:
        if {one, other} <= given:
            raise click.UsageError(f"{flags[one]} cannot go with {flags[other]}.")
    for one, other in _NEEDS.items():
        if one in given and other not in given:
            raise click.UsageError(f"{flags[one]} needs {flags[other]}.")


def _show_result(result: Result, as_json: bool, show_whitespace: bool) -> None:
    if as_json:
        from promptglass.cli.prompt_view import context_if_known

        use = context_if_known(result)
        out.json(result.to_json() | {"context": use and use.to_json(tokens=False)})
        return
    if out.is_terminal or show_whitespace:
        from promptglass.cli.prompt_view import show_prompt, show_summary

        show_prompt(result, whitespace=show_whitespace)
        if out.is_terminal:
            show_summary(result)
    else:
        out.exact(result.prompt.encode())
    show_notes(result.notes)


def _show_curl(model: Model, body: str | bytes, endpoint: str | None) -> None:
    from promptglass.curl import PLACEHOLDER, curl_command, name_to_ask
    from promptglass.verify.address import parse_address

    name = name_to_ask(model.fields()["name"], body, endpoint)
    out.line(curl_command(name, body, endpoint, str(parse_address(variable("OLLAMA_HOST")))))
    if name == PLACEHOLDER:
        show_notes([f"Replace {PLACEHOLDER} with the model's name in your Ollama, or give --name."])
