"""Errors and notes as the user sees them: the message, the line with a caret, the hint."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import click

from promptglass.cli.command import RUNNING
from promptglass.cli.terminal import Stream, err
from promptglass.cli.text import Piece, Text, pieces, shortened, width
from promptglass.errors import Document, OllamaError, Position, PromptglassError, UnsupportedError
from promptglass.remarks import Remark

_EXCERPT_COLUMNS = 120
# The library's sentences name no options, since the page shows them too.
_OPTIONS = {
    "context.default-assumed": "--context-length",
    "diff.give-two": "--template --chat-template",
    "jinja.leading-bos": "--add-bos --no-add-bos",
    "jinja.unknown-bos": "--bos-token",
    "jinja.unknown-eos": "--eos-token",
    "model.family-gpt-oss": "--family",
    "model.family-think-blocks": "--family --name",
    "model.local-date": "--date",
    "request.text-after": "--jsonl",
    "request.try-openai": "--endpoint",
    "sources.built-in-ways-out": "--template --no-go-template",
    "training.name-the-end": "--end-of-turn",
    "training.raise-context": "--context-length",
}


def name_document(document: Document, path: str) -> None:
    """Record where text that the library gets without a path came from, for the places shown from now on."""
    click.get_current_context().meta[f"path of {document}"] = path


def with_path(position: Position) -> Position:
    context = click.get_current_context(silent=True)
    if position.path or context is None:
        return position
    return position._replace(path=context.meta.get(f"path of {position.document}"))


def place(position: Position) -> str:
    """`file:line:column`, as editors read it."""
    return f"{with_path(position).path or position.document.replace('_', ' ')}:{position.line}:{position.column}"


def show_excerpt(stream: Stream, position: Position, style: str = "error", *, named: bool = True) -> None:
    """The line that `position` starts on, with carets under it. A long line is cut down to the part around them."""
    text, start = position.text, position.start
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", start) % (len(text) + 1)
    end = min(max(position.end, start), line_end)
    gutter = f"  {position.line} │ "
    margin = " " * (len(gutter) - 2) + "│ "

    room = max((stream.columns or _EXCERPT_COLUMNS) - len(gutter), 24)
    marked = shortened(text[start:end], room * 2 // 3)
    rest = text[end:line_end].removesuffix("\r") if marked == text[start:end] else ""
    before = _tail(text[line_start:start], room - width(marked) - min(width(rest[:room]), room // 5) - 1)
    after = shortened(rest, room - width(marked) - width(before))

    if named:
        stream.line("  ", (place(position), "code"))
    stream.line((gutter, "dim"), _untabbed(before, (marked, "strong"), after))
    stream.line((margin, "dim"), " " * width(before), ("^" * max(width(marked), 1), style))


def _untabbed(*texts: Text) -> list[Piece]:
    return [(plain.replace("\t", " "), style) for plain, style in pieces(*texts)]


def _tail(text: str, room: int) -> str:
    return shortened(text[::-1], room)[::-1]


def show_error(error: PromptglassError, stream: Stream = err) -> None:
    if isinstance(error, OllamaError):
        stream.line(("error: ", "error"), (f"Ollama would refuse this (HTTP {error.status}):", "strong"))
        # Ollama's words are never wrapped, so that they can be searched for.
        stream.line("  ", error.message.rstrip("\n").replace("\n", "\n  "))
    else:
        declined = isinstance(error, UnsupportedError)
        stream.paragraph(error.message, label=("declined: ", "warning") if declined else ("error: ", "error"))
    if error.position:
        stream.line()
        show_excerpt(stream, error.position)
    if error.hint:
        show_hint(error.hint, stream)


def error_json(error: PromptglassError) -> dict[str, Any]:
    return error.to_json() | {"position": error.position and with_path(error.position).to_json()}


def show_hint(hint: Remark | str, stream: Stream = err) -> None:
    stream.paragraph(_with_options(hint), label=("hint: ", "ok"))


def show_notes(notes: Iterable[Remark | str], about: str = "") -> None:
    for note in notes:
        err.paragraph((about and f"{about}: ", "code"), _with_options(note), label=("note: ", "info"))


def _with_options(remark: Remark | str) -> list[Piece]:
    """The sentence, and those of the running command's options that answer it."""
    context = click.get_current_context(silent=True)
    command = context and context.meta.get(RUNNING)
    known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)} if command else set()
    options = [name for name in _OPTIONS.get(getattr(remark, "id", ""), "").split() if name in known]
    return [(str(remark), ""), (f" (See {', '.join(options)}.)" if options else "", "dim")]
