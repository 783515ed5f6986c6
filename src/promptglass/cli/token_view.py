"""A prompt token by token, and the counts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from promptglass.cli.context_view import usage
from promptglass.cli.terminal import out
from promptglass.cli.text import Piece, Text, count, visible

if TYPE_CHECKING:
    from promptglass.ollama.context import ContextUse
    from promptglass.ollama.result import Result
    from promptglass.tokens.vocabulary import Token

_LISTED = 6
_EXCERPT = 48
_ONE_LINE = str.maketrans({"\n": "↵", "\t": "→", " ": "·"})


def show_boundaries(prompt: str, use: ContextUse) -> None:
    """Every other token is shaded. Without colour, a bar stands between two tokens."""
    cut, has_colour = _cut_indexes(use), out.has_colour
    shown: list[Piece] = []
    for index, token in enumerate(use.tokens):
        if cut and index == cut.start:
            shown.append((f"⟨cut: {count(len(cut), 'token')}⟩", "control"))
        elif index and not has_colour and index != cut.stop:
            shown.append(("│", ""))
        style = "cut" if index in cut else "special" if token.special else "shaded" if index % 2 else ""
        shown.append((_text(token, prompt, use).replace("\n", "↵\n"), style))
        if cut and index == cut[-1]:
            shown.append(("⟨end of cut⟩", "control"))
    out.write(shown, "" if shown and shown[-1][0].endswith("\n") else "\n")


def show_ids(prompt: str, use: ContextUse) -> None:
    cut = _cut_indexes(use)
    place_width, id_width = max(len(str(use.total)), len("#")), max(len(str(len(use.vocabulary))), len("id"))
    shown: list[Piece] = [(f"{'#':>{place_width}}  {'id':>{id_width}}  text\n", "strong")]
    for index, token in enumerate(use.tokens):
        marks = [*["special"] * token.special, *["cut"] * (index in cut)]
        shown += [
            (f"{index:>{place_width}}  ", "dim"),
            (f"{token.id:>{id_width}}  ", ""),
            (_text(token, prompt, use).translate(_ONE_LINE), marks[-1] if marks else ""),
            (f"  ({', '.join(marks)})\n" if marks else "\n", "dim"),
        ]
    out.write(shown)


def show_counts(result: Result, use: ContextUse) -> None:
    out.paragraph(usage(use), (f" · the size is {use.num_ctx_reason}", "dim"))
    out.table([("", part, f"{number:,}") for part, number in use.parts.items()], right=[2])
    if use.dropped:
        by_path = {message.path: message for message in result.messages}
        dropped = [by_path[path] for path in use.dropped]
        rows = [(message.path, message.role, _excerpt(message.content)) for message in dropped[:_LISTED]]
        _show_list(f"Dropped: {count(len(dropped), 'message')}", rows, len(dropped))
    if cut := use.cut:
        row = (f"from #{cut.first}", _excerpt(result.prompt[cut.start : cut.end]))
        _show_list(f"Cut: {cut.count:,} of {use.total:,} tokens", [row], 1)
    if found := list(dict.fromkeys((path, token.id) for path, token in use.specials_in_text)):
        rows = [(path, str(id), visible((use.vocabulary.piece(id), "special"))) for path, id in found[:_LISTED]]
        _show_list("Text that the model reads as special tokens", rows, len(found))


def _show_list(title: str, rows: Sequence[Sequence[Text]], total: int) -> None:
    out.line()
    out.line((title, "warning"))
    out.table([("", *row) for row in rows])
    if total > len(rows):
        out.line((f"  … and {total - len(rows):,} more", "dim"))


def _excerpt(text: str) -> list[Piece]:
    return visible((text[:_EXCERPT].replace("\n", "↵") + "…" * (len(text) > _EXCERPT), "dim"))


def _cut_indexes(use: ContextUse) -> range:
    return range(use.cut.first, use.cut.first + use.cut.count) if use.cut else range(0)


def _text(token: Token, prompt: str, use: ContextUse) -> str:
    """A token with no text of its own is shown by its name in the vocabulary."""
    return prompt[token.start : token.end] or f"⟨{use.vocabulary.piece(token.id)}⟩"
