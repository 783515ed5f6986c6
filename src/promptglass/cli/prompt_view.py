"""A prompt as a person reads it: special tokens in colour, the part that is cut marked, and its sizes."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from promptglass.cli.context_view import usage
from promptglass.cli.terminal import err, out
from promptglass.cli.text import Piece, count, shortened, visible
from promptglass.errors import LimitError, UnsupportedError
from promptglass.markers import find_markers

if TYPE_CHECKING:
    from promptglass.ollama.context import ContextUse
    from promptglass.ollama.result import Result

_DROPPED_AT_EACH_END = 2
_DROPPED = ("dropped ", "warning")
MODES = {
    "messages": "Go template, run once with .Messages",
    "per-turn": "Go template, run once a turn",
    "fill-in-the-middle": "Go template, fill-in-the-middle",
    "raw": "raw, no template",
    "chat-template": "Jinja chat template",
    "renderer": "built-in renderer",
    "load": "nothing to render",
}


def show_prompt(result: Result, *, whitespace: bool) -> None:
    prompt = result.prompt
    # Blanks at the very end decide how the reply starts, and could not be seen otherwise.
    plain_until = 0 if whitespace else len(prompt.rstrip())
    use = context_if_known(result)
    cut = use.cut if use else None
    inserts: dict[int, Piece] = {}
    if cut:
        inserts = {cut.start: (f"⟨cut: {count(cut.count, 'token')}⟩", "control"), cut.end: ("⟨end of cut⟩", "control")}

    # With a vocabulary, the tokens that really are special; otherwise what looks like one.
    specials = dict(((start, end) for _, start, end, special in use.tokens if special) if use else find_markers(prompt))
    shown: list[Piece] = []
    special_until = 0
    for start, end in itertools.pairwise(
        sorted({0, plain_until, len(prompt), *specials, *specials.values(), *inserts})
    ):
        special_until = specials.get(start, special_until)
        style = "cut" if cut and cut.start <= start < cut.end else "special" if start < special_until else ""
        shown += [inserts.pop(start)] if start in inserts else []
        shown += visible((prompt[start:end], style), whitespace=start >= plain_until)
    out.write(shown, *inserts.values(), "" if prompt.endswith("\n") or not prompt else "\n")


def context_if_known(result: Result) -> ContextUse | None:
    """A prompt is worth showing even where its tokens cannot be counted; the result's notes say if that matters."""
    try:
        return result.context
    except (UnsupportedError, LimitError):
        return None


def show_summary(result: Result) -> None:
    sizes = f"{count(len(result.prompt), 'character')}, {count(len(result.prompt.encode()), 'byte')}"
    err.line(("─" * min(err.columns or 80, 80), "dim"))
    err.paragraph((sizes, "strong"), (f" · {result.endpoint} · {MODES[result.mode]}", "dim"))
    if use := context_if_known(result):
        parts = ", ".join(f"{name} {tokens:,}" for name, tokens in use.parts.items() if tokens)
        err.paragraph(usage(use), (f" · {parts}", "dim"))
    _show_dropped(result)


def _show_dropped(result: Result) -> None:
    paths = set(result.dropped)
    dropped = [message for message in result.messages if message.path in paths]
    skipped = len(dropped) - 2 * _DROPPED_AT_EACH_END
    if skipped > 1:
        del dropped[_DROPPED_AT_EACH_END:-_DROPPED_AT_EACH_END]
    for number, message in enumerate(dropped):
        if skipped > 1 and number == _DROPPED_AT_EACH_END:
            err.line(_DROPPED, (f"… {skipped:,} more", "dim"))
        heading = f"{message.path} {message.role}: "
        text = message.content[:400] or " ".join(f"{call.function.name}(…)" for call in message.tool_calls or ())
        room = (err.columns or 80) - len(_DROPPED[0] + heading)
        err.line(_DROPPED, heading, (shortened(" ".join(text.split()), room), "dim"))
