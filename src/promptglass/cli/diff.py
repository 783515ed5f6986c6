"""`promptglass diff`."""

from __future__ import annotations

import datetime

import click

from promptglass.checks.diff import Comparison, diff
from promptglass.checks.finding import GIVEN
from promptglass.cli import status
from promptglass.cli.command import json_option, subcommand
from promptglass.cli.difference import News
from promptglass.cli.inputs import label, split_arguments
from promptglass.cli.model_options import ModelOptions, model_options
from promptglass.cli.report import show_notes
from promptglass.cli.request_options import RequestOptions, request_options
from promptglass.cli.server_options import server_options
from promptglass.cli.terminal import out
from promptglass.cli.text import count


@subcommand
@click.argument("arguments", nargs=-1, metavar="A [B] [REQUEST]")
@json_option
@request_options
@model_options
@server_options
def command(
    arguments: tuple[str, ...],
    as_json: bool,
    requests: RequestOptions,
    models: ModelOptions,
    go_template: bool | None,
    context_length: int | None,
    now: datetime.datetime | None,
) -> int:
    """Compare the prompts of the models A and B, or of A's TEMPLATE and its GGUF chat template.

    Without a REQUEST, every built-in probe conversation that suits either side is tried. The model options apply to
    both sides. Exits 1 if a prompt differs.
    """
    sources, request = split_arguments(arguments, needs_source=models.needs_source)
    if len(sources) == 3 and request is None:
        request = sources.pop()
    if len(sources) > 2:
        raise click.UsageError("Give one or two models, then at most one REQUEST.")
    a = models.load(sources[0] if sources else None)
    b = models.load(sources[1]) if len(sources) == 2 else None
    names = ["TEMPLATE", "chat template"] if b is None else [label(source) for source in sources]
    comparisons = diff(
        a, b, requests.read(request), requests.endpoint, go_template=go_template, context_length=context_length, now=now
    )
    if as_json:
        out.json({"a": names[0], "b": names[1], "comparisons": [comparison.to_json() for comparison in comparisons]})
    else:
        _show(comparisons, names)
    if any(not comparison.same and not comparison.declined for comparison in comparisons):
        return status.FAILED
    return status.DECLINED if any(comparison.declined for comparison in comparisons) else status.FINE


def _show(comparisons: list[Comparison], names: list[str]) -> None:
    different = [comparison for comparison in comparisons if not comparison.same]
    if different:
        out.line((f"- {names[0]}", "removed"))
        out.line((f"+ {names[1]}", "added"))
        out.line()
    news, repeats = News(out), []
    for each in different:
        sign = ("? ", "warning") if each.declined else ("✗ ", "error")
        if news.show(each.a, each.b, each.changes, [] if each.request == GIVEN else [sign, (each.request, "strong")]):
            out.line()
        else:
            repeats.append(each.request)
    if repeats:
        out.paragraph(", ".join(repeats), label=[("✗ ", "error"), ("Only as above: ", "strong")])
    _show_verdict(comparisons)
    show_notes(dict.fromkeys(note for each in comparisons for note in (*each.a.notes, *each.b.notes)))


def _show_verdict(comparisons: list[Comparison]) -> None:
    same = [comparison for comparison in comparisons if comparison.same]
    declined = sum(comparison.declined for comparison in comparisons)
    different = len(comparisons) - len(same) - declined
    if [comparison.request for comparison in comparisons] == [GIVEN]:
        if same:
            error = same[0].a.error
            out.line(
                ("✓ ", "ok"), f"Ollama refuses both alike. {same[0].a.text}" if error else "The prompts are the same."
            )
        else:
            out.line("They could not be compared." if declined else "They differ.")
        return
    if same:
        out.paragraph(", ".join(each.request for each in same), label=[("✓ ", "ok"), ("The same: ", "strong")])
    unknown = f", {declined} declined" if declined else ""
    out.line()
    out.line((f"{count(len(comparisons), 'probe')}: {different} different, {len(same)} the same{unknown}", "strong"))
