"""Two texts as a unified diff, with the changed characters marked and whitespace visible."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from promptglass.checks.changes import Change, Hunk, changes, hunks, lines_of
from promptglass.cli.terminal import Stream
from promptglass.cli.text import Piece, count, fold, split_lines, visible, width

if TYPE_CHECKING:
    from promptglass.checks.diff import Answer

_CONTEXT_LINES = 2
_KEPT_CHARACTERS = 40
_LONGEST_SHOWN = 20_000
_PIPED_COLUMNS = 120


class News:
    """Shows each difference once over many requests, since most recur in every one."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._seen: set[object] = set()

    def show(self, first: Answer, second: Answer, found: Sequence[Change], heading: list[Piece]) -> bool:
        """False, with nothing written, if the two differ only in ways that were shown before."""
        a, b = first.text, second.text
        errors = tuple(answer.error and answer.text for answer in (first, second))
        every = hunks(a, b, found)
        faults = {
            hunk.lines: {(a[each.a_start : each.a_end], b[each.b_start : each.b_end]) for each in hunk.changes}
            for hunk in every
        }
        all_faults = {errors} if any(errors) else {pair for pairs in faults.values() for pair in pairs}
        if all_faults <= self._seen:
            return False
        if heading:
            self._stream.line(heading)
        if any(errors):
            show_answers(self._stream, first, second)
        else:
            show_hunks(self._stream, a, b, every, {lines for lines, pairs in faults.items() if pairs <= self._seen})
        self._seen |= all_faults
        return True


def show_answers(stream: Stream, a: Answer, b: Answer) -> None:
    """Two prompts as a diff; where either side is an error, a line for each."""
    if not a.error and not b.error:
        show_difference(stream, a.text, b.text)
        return
    for sign, style, answer in ("-", "removed", a), ("+", "added", b):
        if answer.error:
            words = f"{'Declined' if answer.declined else 'Ollama refuses it'}. {answer.text}"
        else:
            words = f"A prompt of {count(len(answer.text), 'character')}."
        stream.paragraph((words, style), label=(f"  {sign} ", style))


def show_difference(stream: Stream, a: str, b: str) -> None:
    """Lines of `a` get a minus and lines of `b` a plus."""
    show_hunks(stream, a, b, hunks(a, b, changes(a, b)))


def show_hunks(stream: Stream, a: str, b: str, every: Sequence[Hunk], left_out: Container[Change] = ()) -> None:
    """The hunks whose `lines` are in `left_out` are passed over, as text far from any change is."""
    done, after_shown, skipping = 0, False, False
    for hunk in [*every, None]:
        is_shown = hunk is not None and hunk.lines not in left_out
        same = lines_of(a[done : hunk.lines.a_start if hunk else None])
        head = same[: _CONTEXT_LINES * after_shown]
        tail = same[len(head) :][-_CONTEXT_LINES:] if is_shown else []
        _show_lines(stream, " ", "dim", [("".join(head), "dim")])
        if not skipping and (len(head) + len(tail) < len(same) or (hunk and not is_shown)):
            stream.line(("    …", "dim"))
            skipping = True
        _show_lines(stream, " ", "dim", [("".join(tail), "dim")])
        if hunk and is_shown:
            _show_hunk(stream, a, b, hunk)
            skipping = False
        done, after_shown = hunk.lines.a_end if hunk else done, is_shown


def _show_hunk(stream: Stream, a: str, b: str, hunk: Hunk) -> None:
    lines, *flipped = (Change(*change[2:], *change[:2]) for change in (hunk.lines, *hunk.changes))
    _show_lines(stream, "-", "removed", _marked(a, hunk.lines, hunk.changes, "removed"))
    _show_lines(stream, "+", "added", _marked(b, lines, flipped, "added"))


def _marked(text: str, lines: Change, found: Sequence[Change], style: str) -> Iterator[Piece]:
    done = lines.a_start
    for change in found:
        yield text[done : change.a_start], style
        yield text[change.a_start : change.a_end], f"{style}-part"
        done = change.a_end
    yield text[done : lines.a_end], style


def _show_lines(stream: Stream, sign: str, style: str, text: Iterable[Piece]) -> None:
    room = max((stream.columns or _PIPED_COLUMNS) - 4, 20)
    needs_carets = not stream.has_colour
    rows: list[Piece] = []
    for line in split_lines([_signed(plain, kind) for plain, kind in text]):
        partly_changed = len({kind for plain, kind in line if plain}) > 1
        for number, row in enumerate(fold(line, room)):
            rows += [(f"  {' ' if number else sign} ", style), *row, ("\n", "")]
            if needs_carets and partly_changed:
                carets = "".join((" " if kind == style else "^") * width(plain) for plain, kind in row).rstrip()
                rows.append((carets and f"    {carets}\n", ""))
    stream.write(rows)


def _signed(plain: str, style: str) -> Piece:
    """Whitespace made visible, and long stretches of the same text cut short."""
    if (extra := len(plain) - _LONGEST_SHOWN) > 0:
        half = _LONGEST_SHOWN // 2
        plain = f"{plain[:half]}\n…({count(extra, 'character')})…\n{plain[-half:]}"
    if not style.endswith("-part"):
        plain = "\n".join(
            f"{line[:_KEPT_CHARACTERS]}…{line[-_KEPT_CHARACTERS:]}" if len(line) > 3 * _KEPT_CHARACTERS else line
            for line in plain.split("\n")
        )
    return "".join(shown for shown, _ in visible(plain, whitespace=True)).replace("\t", ""), style
