"""Options that stand for the Ollama server's settings and clock."""

from __future__ import annotations

import datetime

import click

from promptglass.cli.command import Callback, option
from promptglass.sources.environment import variable

_FALSE = ("0", "f", "F", "false", "False", "FALSE")


def _go_template(_context: click.Context, _option: click.Parameter, given: bool | None) -> bool | None:
    if given is not None or not (value := variable("OLLAMA_GO_TEMPLATE")):
        return given
    # Ollama takes any word that it does not know, "no" and "off" among them, for true.
    return value not in _FALSE


def _context_length(_context: click.Context, _option: click.Parameter, given: int | None) -> int | None:
    value = variable("OLLAMA_CONTEXT_LENGTH")
    if given is None and value.isascii() and value.isdigit() and len(value) <= 20 and int(value) < 1 << 64:
        given = int(value)
    return given or None


def _moment(_context: click.Context, _option: click.Parameter, given: str | None) -> datetime.datetime | None:
    try:
        return None if given is None else datetime.datetime.fromisoformat(given)
    except ValueError:
        raise click.BadParameter(f"'{given}' is not a date such as 2025-01-31 or 2025-01-31T14:30.") from None


go_template_option = option(
    "Server",
    "--go-template/--no-go-template",
    default=None,
    callback=_go_template,
    help="Always, or never, use a model's TEMPLATE. Default: OLLAMA_GO_TEMPLATE, else Ollama chooses.",
)
context_length_option = option(
    "Server",
    "--context-length",
    type=click.IntRange(min=0),
    metavar="TOKENS",
    callback=_context_length,
    help="The context of a model and request that set no num_ctx. Default: OLLAMA_CONTEXT_LENGTH, else 4096.",
)
date_option = option(
    "Server", "--date", "now", metavar="DATE", callback=_moment, help="The server's date, as 2025-01-31[T14:30]."
)


def server_options(callback: Callback) -> Callback:
    """All three, as the arguments `go_template`, `context_length` and `now`."""
    return go_template_option(context_length_option(date_option(callback)))
