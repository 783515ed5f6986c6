"""`promptglass tokens`."""

from __future__ import annotations

import datetime

import click

from promptglass.cli import status
from promptglass.cli.command import json_option, subcommand
from promptglass.cli.inputs import source_and_request
from promptglass.cli.model_options import ModelOptions, model_options
from promptglass.cli.report import show_notes
from promptglass.cli.request_options import RequestOptions, request_options
from promptglass.cli.server_options import context_length_option, date_option, go_template_option
from promptglass.cli.terminal import out
from promptglass.errors import InputError, UnsupportedError
from promptglass.remarks import Remark


@subcommand
@click.argument("source", required=False)
@click.argument("request", required=False)
@click.option("--ids", is_flag=True, help="List the tokens one a line, with their ids.")
@click.option("-s", "--summary", is_flag=True, help="Print only the counts.")
@json_option
@request_options
@model_options
@go_template_option
@context_length_option
@date_option
def command(
    source: str | None,
    request: str | None,
    ids: bool,
    summary: bool,
    as_json: bool,
    requests: RequestOptions,
    models: ModelOptions,
    go_template: bool | None,
    context_length: int | None,
    now: datetime.datetime | None,
) -> int:
    """Show the tokens of the prompt for REQUEST, and what Ollama drops or cuts to fit the context.

    SOURCE needs a vocabulary: an installed model's name, a GGUF, or a Modelfile whose FROM is one of those. REQUEST
    is a JSON file with a request body or a list of messages; without one, a sample is used.
    """
    from promptglass.cli.token_view import show_boundaries, show_counts, show_ids
    from promptglass.ollama.truncation.notes import why_uncounted

    if ids and summary:
        raise click.UsageError("--ids cannot go with --summary.")
    source, request = source_and_request(source, request, needs_source=models.needs_source)
    model = models.load(source)
    if model.vocabulary is None:
        hint = None if model.weights.header else Remark("context.give-gguf")
        raise UnsupportedError(Remark("context.cannot-count", reason=why_uncounted(model)), hint=hint)
    body = requests.read_or_sample(request, model, go_template)
    result = model.render(body, requests.endpoint, go_template, context_length, now)
    if (use := result.context) is None:
        raise InputError(Remark("context.no-prompt"))

    if as_json:
        notes = [note.to_json() for note in result.notes]
        out.json({**({} if summary else {"prompt": result.prompt}), **use.to_json(tokens=not summary), "notes": notes})
    else:
        if not summary:
            (show_ids if ids else show_boundaries)(result.prompt, use)
            out.line()
        show_counts(result, use)
        show_notes(result.notes)
    return status.FAILED if use.refusal else status.FINE
