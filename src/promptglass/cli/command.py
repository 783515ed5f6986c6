"""What every subcommand is made of: help in sections, options that arrive as one object, and --json."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import click

Callback: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Callback], Callback]

# Keys of click's Context.meta, which outlives a subcommand that fails.
JSON_WANTED = "json wanted"
RUNNING = "running command"


class _Option(click.Option):
    def __init__(self, *names: Any, section: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section

    def get_help_extra(self, ctx: click.Context) -> Any:
        # The help says in words what click would add as "[x>=0]".
        return {}


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta.update({RUNNING: self, JSON_WANTED: "--json" in args})
        # An option whose value may be left out (--think) must not take the SOURCE after it for one.
        for option in self.params:
            if (
                isinstance(option, _Option)
                and isinstance(option.type, click.Choice)
                and isinstance(option.flag_value, str)
            ):
                args = [
                    f"{word}={option.flag_value}" if word in option.opts and after not in option.type.choices else word
                    for word, after in zip(args, [*args[1:], ""], strict=False)
                ]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Request": [], "Model": [], "Server": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=24)


def subcommand(callback: Callback) -> click.Command:
    """Make a command of a function, which returns its exit status, or None for 0."""
    return click.command(callback.__module__.rpartition(".")[2], cls=_Command)(callback)


def option(section: str, *names: str, **settings: Any) -> Decorator:
    """`click.option`, listed in the help under `section`."""
    return click.option(*names, cls=_Option, section=section, **settings)


def bundle(parameter: str, build: Callable[..., Any], options: dict[str, Decorator]) -> Decorator:
    """Add `options`, whose values the command gets as one argument, `parameter=build(**values)`."""

    def decorate(callback: Callback) -> Callback:
        @functools.wraps(callback)
        def bundled(**values: Any) -> Any:
            built = build(**{name: values.pop(name) for name in options})
            return callback(**values, **{parameter: built})

        decorated: Callback = bundled
        for add in reversed(options.values()):
            decorated = add(decorated)
        return decorated

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, errors included.")
