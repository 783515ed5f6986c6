"""A prompt as a person reads it: special tokens in colour, the part that is cut marked, and its sizes."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from promptglass.cli.terminal import err, out
from promptglass.cli.text import Piece, count, visible
from promptglass.markers import find_markers

if TYPE_CHECKING:
    from promptglass.ollama.result import Result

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
    cut = result.context and result.context.cut
    inserts: dict[int, Piece] = {}
    if cut:
        inserts = {cut.start: (f"⟨cut: {count(cut.count, 'token')}⟩", "control"), cut.end: ("⟨end of cut⟩", "control")}

    specials = dict(_special_tokens(result))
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


def _special_tokens(result: Result) -> Iterator[tuple[int, int]]:
    """With a vocabulary, those that really are; otherwise what looks like one."""
    if (vocabulary := result.model.vocabulary) is None:
        yield from find_markers(result.prompt)
    else:
        yield from ((token.start, token.end) for token in vocabulary.tokenize(result.prompt) if token.special)


def show_summary(result: Result) -> None:
    sizes = f"{count(len(result.prompt), 'character')}, {count(len(result.prompt.encode()), 'byte')}"
    err.line(("─" * min(err.columns or 80, 80), "dim"))
    err.paragraph((sizes, "strong"), (f" · {result.endpoint} · {MODES[result.mode]}", "dim"))
