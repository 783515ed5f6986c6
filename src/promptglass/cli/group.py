"""The `promptglass` command: finds a subcommand, runs it, and turns whatever goes wrong into a message and a status."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from promptglass.cli import status
from promptglass.cli.command import JSON_WANTED
from promptglass.cli.report import error_json, show_error, show_hint
from promptglass.cli.terminal import err, out
from promptglass.errors import PromptglassError
from promptglass.spelling import near_words

# Kept here so that --help imports none of them.
COMMANDS = {
    "render": "Print the exact prompt for a model and a request.",
    "inspect": "Say which template Ollama picks, why, and what it can do.",
    "check": "Find what is wrong with a template or Modelfile.",
    "diff": "Compare the prompts of two models or templates.",
    "test": "Hold prompts to stored snapshots, for CI.",
    "tokens": "Show a prompt's tokens, and what is cut to fit the context.",
    "list": "List the installed models and the template that each uses.",
    "verify": "Compare with the answer of your running Ollama.",
    "web": "Open the page in a browser.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"promptglass.cli.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-"):
            meant = near_words(args[0], COMMANDS) or [f"render {args[0]}"]
            ctx.fail(f"No such command '{args[0]}'. Did you mean 'promptglass {meant[0]}'?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> int:
        try:
            return super().invoke(ctx) or status.FINE
        except (click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            return _report(error, as_json=ctx.meta.get(JSON_WANTED, False))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="promptglass", message="%(prog)s %(version)s")
def promptglass() -> None:
    """See the exact text that Ollama hands a model, and find what is wrong with it.

    A SOURCE is an installed model's name, a Modelfile, a GGUF, a Go or Jinja template, or a tokenizer_config.json.
    A REQUEST is a JSON file with a request body or a list of messages. For either, - is standard input.

    \b
      promptglass render qwen2.5:7b --user "Why is the sky blue?"
      promptglass check Modelfile
    """


def run(arguments: Sequence[str] | None) -> int:
    # Not click's own main(), which prints users' text unescaped and gives a closed pipe the status of a failed check.
    given = list(sys.argv[1:] if arguments is None else arguments)
    if given[:1] == ["help"]:
        given = [*given[1:2], "--help"]
    try:
        with promptglass.make_context("promptglass", given or ["--help"]) as context:
            outcome: int = promptglass.invoke(context)
            return outcome
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        return _report(error, as_json=False)


def _report(error: Exception, *, as_json: bool) -> int:
    if isinstance(error, PromptglassError):
        if as_json:
            out.json({"error": error_json(error)})
        else:
            show_error(error)
        return status.OF_ERROR_KIND[error.kind]

    kind, message, hint = _describe(error)
    if as_json:
        out.json({"error": {"kind": kind, "message": message, "position": None, "hint": None}})
    else:
        err.paragraph(message, label=("error: ", "error"))
        if hint:
            show_hint(hint)
    return status.BUG if kind == "bug" else status.UNUSABLE


def _describe(error: Exception) -> tuple[str, str, str | None]:
    """The kind, message and hint of an error that is not the library's."""
    if isinstance(error, click.ClickException):
        context = getattr(error, "ctx", None)
        return "usage", error.format_message(), context and f"See '{context.command_path} --help'."
    if isinstance(error, OSError):
        return "input", f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), None
    if isinstance(error, MemoryError):
        return "limit", "There is not enough memory for this input.", None
    if os.environ.get("PROMPTGLASS_TRACEBACK"):
        raise error
    return (
        "bug",
        f"This is a bug in promptglass: {type(error).__name__}: {error}",
        "Please report it. PROMPTGLASS_TRACEBACK=1 shows where it happened.",
    )
