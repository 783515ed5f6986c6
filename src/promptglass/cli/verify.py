"""`promptglass verify`."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import promptglass
from promptglass.checks.changes import changes
from promptglass.checks.snapshots import find_requests
from promptglass.cli import status
from promptglass.cli.command import json_option, option, subcommand
from promptglass.cli.difference import News
from promptglass.cli.inputs import is_inline_json, label
from promptglass.cli.report import show_hint, show_notes
from promptglass.cli.request_options import RequestOptions, request_options
from promptglass.cli.server_options import context_length_option, date_option, go_template_option
from promptglass.cli.terminal import out
from promptglass.cli.text import count
from promptglass.errors import InputError
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.request.body import Body
    from promptglass.verify import Verdict


@subcommand
@click.argument("name", metavar="MODEL")
@click.argument("given", nargs=-1, metavar="[REQUEST]...")
@json_option
@request_options
@option("Model", "--source", metavar="SOURCE", help="Predict from this Modelfile or GGUF, not from the local store.")
@option("Server", "--host", metavar="ADDRESS", help="Where Ollama runs. Default: OLLAMA_HOST, else 127.0.0.1:11434.")
@go_template_option
@context_length_option
@date_option
def command(
    name: str,
    given: tuple[str, ...],
    as_json: bool,
    requests: RequestOptions,
    source: str | None,
    host: str | None,
    go_template: bool | None,
    context_length: int | None,
    now: datetime.datetime | None,
) -> int:
    """Ask your running Ollama for its prompts for MODEL, and compare them with those of promptglass.

    A REQUEST may be a folder of them. Without one, every built-in probe conversation that suits the model is tried.
    Ollama loads the model, but generates nothing. Exits 1 if an answer differs.
    """
    from promptglass.verify import Server, verify

    server = Server(host)
    server.require_model(name)
    model = promptglass.load(source, name=name) if source else _installed(name)
    if not as_json:
        out.line((f"Ollama {server.version}", "strong"), f" at {server.address}, model {model.name}")
    verdicts: list[tuple[str, Verdict]] = []
    news = News(out)
    for title, body, endpoint in _requests(given, requests, model, go_template):
        verdict = verify(server, model, body, endpoint, go_template=go_template, context_length=context_length, now=now)
        verdicts.append((title, verdict))
        if not as_json:
            _show(title, verdict, news)

    declined = sum(verdict.ours.declined for _, verdict in verdicts)
    different = sum(not verdict.agrees for _, verdict in verdicts) - declined
    if as_json:
        results = [{"request": title} | verdict.to_json() for title, verdict in verdicts]
        out.json({"host": str(server.address), "version": server.version, "model": model.name, "results": results})
    else:
        tally = f"{len(verdicts) - different - declined} the same, {different} different"
        out.line((f"{count(len(verdicts), 'request')}: {tally}{f', {declined} declined' * bool(declined)}", "strong"))
        if different:
            show_notes(dict.fromkeys(note for _, each in verdicts if not each.agrees for note in each.ours.notes))
            show_hint(_likely_cause(server.version))
    return status.FAILED if different else status.DECLINED if declined else status.FINE


def _installed(name: str) -> Model:
    """Never a file of that name: the server knows only models."""
    from promptglass.sources.names import open_name
    from promptglass.sources.store import describe_search

    draft = open_name(name, None)
    if draft is None:
        reason = Remark("verify.not-in-store", name=name, search=describe_search())
        raise InputError(reason, hint=Remark("verify.give-source"))
    return draft.build({})


def _requests(
    given: Sequence[str], requests: RequestOptions, model: Model, go_template: bool | None
) -> Iterator[tuple[str, Body, str | None]]:
    """Each request's title, body and endpoint."""
    from promptglass.checks.probes import probes_for

    for argument in [file for each in given for file in _files(each)] or (None,):
        if (body := requests.read(argument)) is not None:
            yield (
                "request" if argument is None or is_inline_json(argument) else label(argument),
                body,
                requests.endpoint,
            )
        elif requests.endpoint:
            raise click.UsageError("--endpoint needs a REQUEST.")
        elif probes := probes_for(model.inspect(go_template=go_template)):
            yield from ((title, probe, None) for title, probe in probes.items())
        else:
            raise click.UsageError(f"{model.name} writes no text, so no built-in conversation suits it.")


def _files(argument: str) -> list[str]:
    """A folder stands for its requests, as it does for snapshot tests."""
    return list(map(str, find_requests(Path(argument))[0])) if os.path.isdir(argument) else [argument]  # noqa: PTH112


def _show(title: str, verdict: Verdict, news: News) -> None:
    if verdict.agrees:
        refusal = f"  both refuse it. {verdict.ours.text}" if verdict.ours.error else ""
        out.line(("✓ ", "ok"), title, (refusal, "dim"))
        return
    if verdict.ours.declined:
        out.paragraph(verdict.ours.text, label=[("? ", "warning"), (f"{title}  ", "strong")])
        return
    where = "" if verdict.first_difference is None else f" at byte {verdict.first_difference}"
    sides = [("- promptglass", "removed"), (", ", ""), ("+ Ollama", "added")]
    heading = [("✗ ", "error"), (title, "strong"), (f"  differs{where}", "")]
    ours, theirs = verdict.ours, verdict.theirs
    found = [] if ours.error or theirs.error else changes(ours.text, theirs.text)
    if not news.show(ours, theirs, found, [*heading, (" (", ""), *sides, (")", "")]):
        out.line(heading, ", only as above")


def _likely_cause(version: str) -> str:
    settings = "If the server sets OLLAMA_GO_TEMPLATE, say so with --go-template or --no-go-template."
    if version == promptglass.OLLAMA_VERSION:
        return settings
    return f"promptglass follows Ollama {promptglass.OLLAMA_VERSION}, and other versions can differ. {settings}"
