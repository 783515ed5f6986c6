"""`promptglass web`."""

from __future__ import annotations

import contextlib
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING

import click

from promptglass import limits
from promptglass.cli.command import subcommand
from promptglass.cli.inputs import is_piped, label, read_input, source_and_request
from promptglass.cli.model_options import ModelOptions, model_options
from promptglass.cli.request_options import RequestOptions, request_options
from promptglass.cli.server_options import context_length_option, date_option, go_template_option
from promptglass.cli.terminal import err, out
from promptglass.sources import decode_text, editable, kind_of, load_piped
from promptglass.sources.modelfile import parse_until_error
from promptglass.web.hosting.server import PageServer
from promptglass.web.hosting.site import export
from promptglass.web.hosting.source import Source

if TYPE_CHECKING:
    import datetime

    from promptglass.ollama.model import Model

# A browser keeps saved work by address, so the same port is tried every time.
_USUAL_PORT = 11440


@subcommand
@click.argument("source", required=False)
@click.argument("request", required=False)
@click.option("--port", type=click.IntRange(0, 65535), metavar="PORT", help=f"Default: {_USUAL_PORT}, or any free one.")
@click.option("--no-open", is_flag=True, help="Print the address, and leave the browser alone.")
@click.option(
    "--export", "folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Write a static site."
)
@request_options
@model_options
@go_template_option
@context_length_option
@date_option
def command(
    source: str | None,
    request: str | None,
    port: int | None,
    no_open: bool,
    folder: Path | None,
    requests: RequestOptions,
    models: ModelOptions,
    go_template: bool | None,
    context_length: int | None,
    now: datetime.datetime | None,
) -> None:
    """Open the page in a browser, with SOURCE and REQUEST loaded if given.

    The page is served on this machine only, and does all its work in the browser. Edits there change no file.
    """
    source, request = source_and_request(source, request, needs_source=models.needs_source)
    body = requests.read(request)
    has_content = source is not None or body is not None or bool(models.overrides)
    if folder is not None:
        if has_content:
            raise click.UsageError("--export writes the page alone. To pass a model on, use the page's Share link.")
        export(folder)
        err.paragraph(f"Wrote the page to {folder}. Any static host can serve it, under any path.")
        return
    opened = None
    if has_content:
        name = "promptglass web" if source is None else label(source)
        opened = Source(
            name, *_split(source, models), models.overrides, body, requests.endpoint, go_template, context_length, now
        )
    with _listen(port, opened) as server, contextlib.suppress(KeyboardInterrupt):
        out.line(server.url)
        # Whoever reads the address through a pipe is waiting for it.
        sys.stdout.flush()
        err.paragraph("Serving the page. Press Ctrl-C to stop.")
        if not no_open:
            # A browser that runs in the terminal would not return, and the page would never be served.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


def _split(source: str | None, models: ModelOptions) -> tuple[str, Model | None]:
    """The text for the page's editor, and the model under it."""
    overrides = models.overrides
    if source is None:
        return overrides.get("template", ""), None
    # The page has no field that replaces a Modelfile's TEMPLATE, or that empties a setting.
    if "template" in overrides or "" in overrides.values():
        model = models.load(source)
        return model.template or "", model.replace(template=None)
    if is_piped(source):
        text = decode_text(read_input(source, limits.SOURCE_SIZE), label(source))
        return text, _base_of_piped(text, label(source))
    return editable(source)


def _base_of_piped(text: str, name: str) -> Model | None:
    """What a Modelfile's FROM gives with no other line over it, if that is at hand."""
    commands = parse_until_error(text, name)[0].all("from") if kind_of(text) == "modelfile" else []
    base = load_piped("\n".join(text[command.start : command.end] for command in commands), name)
    return base if base.weights.header else None


def _listen(port: int | None, source: Source | None) -> PageServer:
    try:
        return PageServer(_USUAL_PORT if port is None else port, source)
    except OSError as error:
        if port is not None:
            raise click.BadParameter(f"cannot listen on {port}: {error.strerror}.", param_hint="--port") from None
    return PageServer(0, source)
