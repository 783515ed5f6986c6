"""`promptglass check`."""

from __future__ import annotations

import datetime
import functools
from typing import TYPE_CHECKING, Any

import click

from promptglass.checks.finding import NOT_CHECKED, RULES, SEVERITIES, Finding
from promptglass.checks.runner import check
from promptglass.cli import findings_view, status
from promptglass.cli.command import json_option, subcommand
from promptglass.cli.inputs import label, split_arguments
from promptglass.cli.model_options import ModelOptions, model_options
from promptglass.cli.report import error_json, show_error, show_notes, with_path
from promptglass.cli.request_options import RequestOptions, request_options
from promptglass.cli.server_options import server_options
from promptglass.cli.terminal import err, out
from promptglass.errors import InputError, LimitError, PromptglassError
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.model import Model


def _rules(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    rules = [rule.strip() for words in given for rule in words.split(",")]
    if unknown := [rule for rule in rules if rule not in RULES]:
        raise click.BadParameter(f"There is no rule '{unknown[0]}'. The rules are {', '.join(RULES)}.")
    return rules


@subcommand
@click.argument("arguments", nargs=-1, metavar="SOURCE... [REQUEST]")
@json_option
@click.option("--github", is_flag=True, help="Print GitHub Actions annotations.")
@click.option("--patch", "only_patch", is_flag=True, help="Print only the mechanical fixes, for git apply.")
@click.option("--ignore", metavar="RULE", multiple=True, callback=_rules, help="Skip a rule; repeat it or use commas.")
@click.option(
    "--fail-on",
    type=click.Choice([*SEVERITIES, "never"]),
    default="error",
    metavar="LEVEL",
    help="The least severity that makes the exit status 1: error (the default), warning, info or never.",
)
@request_options
@model_options
@server_options
def command(
    arguments: tuple[str, ...],
    as_json: bool,
    github: bool,
    only_patch: bool,
    ignore: list[str],
    fail_on: str,
    requests: RequestOptions,
    models: ModelOptions,
    go_template: bool | None,
    context_length: int | None,
    now: datetime.datetime | None,
) -> int:
    """Find what is wrong with each SOURCE, on built-in probe conversations and on REQUEST if there is one.

    Exits 1 if a finding is as severe as --fail-on, else 3 if something could not be checked.
    """
    if as_json + github + only_patch > 1:
        raise click.UsageError("Choose one of --json, --github and --patch.")
    sources, request = split_arguments(arguments, needs_source=models.needs_source)
    body = requests.read(request)
    settings: dict[str, Any] = {"go_template": go_template, "context_length": context_length, "now": now}
    reports: dict[str, list[Finding]] = {}
    errors: dict[str, PromptglassError] = {}
    notes: dict[Remark, None] = {}

    def load(source: str | None) -> Model:
        model = models.load(source)
        notes.update(dict.fromkeys(model.notes))
        return model

    for source in dict.fromkeys(sources) or (None,):
        name = label(source) if source else "the model"
        try:
            findings = check(functools.partial(load, source), body, requests.endpoint, ignore=ignore, **settings)
        except (InputError, LimitError) as error:
            if len(sources) < 2:
                raise
            errors[name] = error
        else:
            reports[name] = [_with_paths(finding) for finding in findings]

    if as_json:
        out.json(_as_json(reports, errors, list(notes)))
    else:
        _show(reports, errors, github=github, only_patch=only_patch)
        show_notes(notes)
    return status.UNUSABLE if errors else _status([finding for each in reports.values() for finding in each], fail_on)


def _with_paths(finding: Finding) -> Finding:
    edit = finding.edit and finding.edit._replace(position=with_path(finding.edit.position))
    return finding._replace(position=finding.position and with_path(finding.position), edit=edit)


def _as_json(reports: dict[str, list[Finding]], errors: dict[str, PromptglassError], notes: list[Remark]) -> Any:
    return {
        "findings": [finding.to_json() | {"source": name} for name, each in reports.items() for finding in each],
        "errors": [error_json(error) | {"source": name} for name, error in errors.items()],
        "notes": [note.to_json() for note in notes],
    }


def _show(
    reports: dict[str, list[Finding]], errors: dict[str, PromptglassError], *, github: bool, only_patch: bool
) -> None:
    reports = _without_repeats(reports)
    if github:
        findings_view.show_annotations(reports)
    elif not only_patch:
        findings_view.show_findings(reports)
    if not github:
        findings_view.show_patch(reports, alone=only_patch)
    for name, error in errors.items():
        err.line((f"{name} was not checked:", "strong"))
        show_error(error)
    if reports:
        findings_view.show_summary(err if github or only_patch else out, reports, unread=len(errors))


def _without_repeats(reports: dict[str, list[Finding]]) -> dict[str, list[Finding]]:
    """What Ollama ignores in the request is the same for every source."""
    first = {finding: name for name, each in reversed(reports.items()) for finding in each}
    return {
        name: [finding for finding in each if finding.rule != "field-ignored" or first[finding] == name]
        for name, each in reports.items()
    }


def _status(findings: list[Finding], fail_on: str) -> int:
    failing = () if fail_on == "never" else SEVERITIES[: list(map(str, SEVERITIES)).index(fail_on) + 1]
    if any(finding.severity in failing and finding.rule != NOT_CHECKED for finding in findings):
        return status.FAILED
    return status.DECLINED if any(finding.rule == NOT_CHECKED for finding in findings) else status.FINE
