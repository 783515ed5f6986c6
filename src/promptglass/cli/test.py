"""`promptglass test`."""

from __future__ import annotations

import datetime
from collections import Counter

import click

from promptglass.checks.snapshots import SnapshotResult, State, compare_snapshots
from promptglass.cli import status
from promptglass.cli.command import json_option, subcommand
from promptglass.cli.difference import show_answers
from promptglass.cli.model_options import ModelOptions, model_options
from promptglass.cli.report import show_error, show_hint, show_notes
from promptglass.cli.request_options import endpoint_option
from promptglass.cli.server_options import server_options
from promptglass.cli.terminal import out

_LEGEND = [("  - snapshot  ", "removed"), ("+ now", "added")]


@subcommand
@click.argument("arguments", nargs=-1, required=True, metavar="SOURCE DIR")
@click.option("-u", "--update", is_flag=True, help="Record the present answers, and remove snapshots with no request.")
@json_option
@endpoint_option
@model_options
@server_options
def command(
    arguments: tuple[str, ...],
    update: bool,
    as_json: bool,
    endpoint: str | None,
    models: ModelOptions,
    go_template: bool | None,
    context_length: int | None,
    now: datetime.datetime | None,
) -> int:
    """Hold the model SOURCE to the snapshots in DIR.

    Each request NAME.json in DIR and below has a NAME.snap beside it, with the exact prompt or error that it is to
    give on the date that it names. Nothing is written without --update. Exits 1 if a snapshot differs or is missing.
    """
    *sources, folder = arguments
    if len(sources) > 1 or (not sources and models.needs_source):
        raise click.UsageError("Give one SOURCE, then one folder of requests.")
    model = models.load(sources[0] if sources else None)
    results = compare_snapshots(
        model, folder, update=update, endpoint=endpoint, go_template=go_template, context_length=context_length, now=now
    )
    if as_json:
        out.json({"ok": all(result.ok for result in results), "results": [result.to_json() for result in results]})
    else:
        _show(results)
    failures = (result for result in results if not result.ok)
    # The lowest status wins, so that a job which tolerates declines still stops at a changed prompt.
    return min((status.OF_ERROR_KIND[each.error.kind] if each.error else status.FAILED for each in failures), default=0)


def _show(results: list[SnapshotResult]) -> None:
    for result in results:
        _show_one(result)
    states = Counter(result.state for result in results)
    summary = ", ".join(f"{states[state]:,} {state}" for state in State if states[state])
    out.line()
    out.line((summary, "ok" if all(result.ok for result in results) else "error"))
    show_notes(dict.fromkeys(note for result in results if result.actual for note in result.actual.notes))
    for hint in dict.fromkeys(result.hint for result in results if result.hint and not result.error):
        show_hint(hint)
    if states.keys() & {State.CHANGED, State.MISSING, State.ORPHANED}:
        show_hint("If this is as it should be, run again with --update and commit the snapshots.")


def _show_one(result: SnapshotResult) -> None:
    path = result.snapshot if result.state in (State.ORPHANED, State.REMOVED) else result.request
    refusal = result.actual and result.actual.error
    remark = "" if result.state == State.PASSED else f" {result.state}"
    out.line(("✓ ", "ok") if result.ok else ("✗ ", "error"), str(path), (remark, "info" if result.ok else "error"))
    if result.error:
        show_error(result.error, out)
    elif result.expected and result.actual and not result.expected.agrees_with(result.actual):
        out.line(_LEGEND)
        show_answers(out, result.expected, result.actual)
        out.line()
    elif refusal and result.actual:
        out.line(("  Ollama refuses it. ", "warning"), result.actual.text)
