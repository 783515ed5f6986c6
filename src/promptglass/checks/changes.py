"""Where two texts differ, to the character, in time that grows in step with their length.

Lines, then words, that occur once in each text pin them together; Myers' algorithm aligns what lies between.
The changes always turn one text into the other. They are the fewest possible only where that is cheap to find.
"""

from __future__ import annotations

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_WORD = r"<[^<>\s]{1,40}>|[A-Za-z0-9_]+|[\s\S]"
_EDITS_AT_ONCE = 100
_STEPS_PER_CHARACTER = 2
_STEPS_AT_LEAST = 400_000
_LONGEST_COINCIDENCE = 12
_LONGEST_ALIGNED = 2_000_000
"""Characters with no line in common. Splitting more into words would take many seconds."""


class Change(NamedTuple):
    """`a[a_start:a_end]` stands where `b[b_start:b_end]` does. Either may be empty."""

    a_start: int
    a_end: int
    b_start: int
    b_end: int

    @property
    def size(self) -> int:
        return max(self.a_end - self.a_start, self.b_end - self.b_start)

    def through(self, later: Change) -> Change:
        return Change(self.a_start, later.a_end, self.b_start, later.b_end)


class Hunk(NamedTuple):
    """Whole lines of both texts, and the changes in them."""

    lines: Change
    changes: list[Change]


def changes(a: str, b: str) -> list[Change]:
    """The changes in order. The text between them is the same in `a` and `b`."""
    if a == b:
        return []
    aligner = _Aligner(_STEPS_AT_LEAST + _STEPS_PER_CHARACTER * (len(a) + len(b)))
    found: list[Change] = []
    a_lines, b_lines = lines_of(a), lines_of(b)
    line_gaps = _between_anchors(a_lines, b_lines, Change(0, len(a_lines), 0, len(b_lines)))
    for gap in _in_characters(line_gaps, a_lines, b_lines, 0, 0):
        if gap.size > _LONGEST_ALIGNED:
            found.append(gap)
            continue
        a_words, b_words = re.findall(_WORD, a[gap.a_start : gap.a_end]), re.findall(_WORD, b[gap.b_start : gap.b_end])
        found += _in_characters(aligner.align(a_words, b_words), a_words, b_words, gap.a_start, gap.b_start)
    narrowed = (_narrowed(a, b, change) for change in _without_coincidences(a, found))
    return [change for change in narrowed if change.size]


def hunks(a: str, b: str, found: Sequence[Change]) -> list[Hunk]:
    """Widen changes to whole lines, and join those that then meet."""
    joined: list[Hunk] = []
    for index, change in enumerate(found):
        # Only the common text on either side is searched, which keeps one very long line cheap.
        same_from = found[index - 1].a_end if index else 0
        same_until = found[index + 1].a_start if index + 1 < len(found) else len(a)
        before = change.a_start - max(a.rfind("\n", same_from, change.a_start) + 1, same_from)
        after = (a.find("\n", change.a_end, same_until) + 1 or same_until) - change.a_end
        if _starts_line(a, change.a_end) and _starts_line(b, change.b_end):
            after = 0
        lines = Change(change.a_start - before, change.a_end + after, change.b_start - before, change.b_end + after)
        if joined and lines.a_start <= joined[-1].lines.a_end:
            joined[-1] = Hunk(joined[-1].lines.through(lines), joined[-1].changes)
            joined[-1].changes.append(change)
        else:
            joined.append(Hunk(lines, [change]))
    return joined


def lines_of(text: str) -> list[str]:
    """The lines with their newlines. Unlike `str.splitlines`, nothing else ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _starts_line(text: str, offset: int) -> bool:
    return offset == 0 or text[offset - 1] == "\n"


def _in_characters(gaps: Iterator[Change], a: list[str], b: list[str], a_base: int, b_base: int) -> Iterator[Change]:
    a_at = list(itertools.accumulate(map(len, a), initial=a_base))
    b_at = list(itertools.accumulate(map(len, b), initial=b_base))
    return (Change(a_at[gap.a_start], a_at[gap.a_end], b_at[gap.b_start], b_at[gap.b_end]) for gap in gaps)


def _trimmed(a: Sequence[str], b: Sequence[str], gap: Change) -> Change:
    a_start, a_end, b_start, b_end = gap
    while a_start < a_end and b_start < b_end and a[a_start] == b[b_start]:
        a_start, b_start = a_start + 1, b_start + 1
    while a_start < a_end and b_start < b_end and a[a_end - 1] == b[b_end - 1]:
        a_end, b_end = a_end - 1, b_end - 1
    return Change(a_start, a_end, b_start, b_end)


def _between_anchors(a: list[str], b: list[str], gap: Change) -> Iterator[Change]:
    """What is left to align once the items that occur once on each side, in the same order, are matched."""
    a_start, a_end, b_start, b_end = _trimmed(a, b, gap)
    a_counts, b_counts = Counter(a[a_start:a_end]), Counter(b[b_start:b_end])
    in_b = {b[j]: j for j in range(b_start, b_end) if b_counts[b[j]] == 1 == a_counts[b[j]]}
    anchors = _longest_rising([(i, in_b[a[i]]) for i in range(a_start, a_end) if a[i] in in_b])
    for i, j in [*anchors, (a_end, b_end)]:
        if (i, j) != (a_start, b_start) and (rest := _trimmed(a, b, Change(a_start, i, b_start, j))).size:
            yield rest
        a_start, b_start = i + 1, j + 1


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest selection of pairs in which the second numbers rise."""
    lowest_ends: list[int] = []
    lengths = []
    for _, value in pairs:
        length = bisect.bisect_left(lowest_ends, value)
        lowest_ends[length : length + 1] = [value]
        lengths.append(length)
    chosen: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest_ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]


class _Aligner:
    """Myers' algorithm, a few edits at a time. Once its steps are spent, what is left counts as changed whole."""

    def __init__(self, steps: int) -> None:
        self._steps = steps

    def align(self, a: list[str], b: list[str]) -> Iterator[Change]:
        whole = _trimmed(a, b, Change(0, len(a), 0, len(b)))
        edits, rest = self._advance(a, b, whole)
        if not rest.size:
            yield from edits
            return
        # Too far apart to solve in one go, and a long insertion would lead the next go astray.
        for gap in _between_anchors(a, b, whole):
            while gap.size:
                edits, gap = self._advance(a, b, gap)
                yield from edits

    def _advance(self, a: list[str], b: list[str], gap: Change) -> tuple[list[Change], Change]:
        """The edits that get furthest into `gap`, and what remains of it."""
        a_start, a_end, b_start, b_end = gap
        if self._steps < 0 or a_start == a_end or b_start == b_end:
            return [gap], Change(a_end, a_end, b_end, b_end)
        # For each diagonal (i - j): the furthest i reached, and the edits that lead there, as a linked list.
        fronts: dict[int, tuple[int, _Trail]] = {a_start - b_start: (a_start, None)}
        for _ in range(_EDITS_AT_ONCE):
            reached: dict[int, tuple[int, _Trail]] = {}
            for diagonal, (i, trail) in fronts.items():
                j = i - diagonal
                self._steps += i - 1
                while i < a_end and j < b_end and a[i] == b[j]:
                    i, j = i + 1, j + 1
                self._steps -= i
                if i == a_end and j == b_end:
                    return _edits(trail), Change(i, i, j, j)
                if i < a_end and reached.get(diagonal + 1, _NOWHERE)[0] <= i:
                    reached[diagonal + 1] = i + 1, (trail, i, i + 1, j, j)
                if j < b_end and reached.get(diagonal - 1, _NOWHERE)[0] < i:
                    reached[diagonal - 1] = i, (trail, i, i, j, j + 1)
            fronts = reached
        diagonal, (i, trail) = max(fronts.items(), key=lambda front: 2 * front[1][0] - front[0])
        return _edits(trail), Change(i, a_end, i - diagonal, b_end)


_Trail = tuple["_Trail", int, int, int, int] | None
_NOWHERE = (-1, None)


def _edits(trail: _Trail) -> list[Change]:
    edits = []
    while trail:
        edits.append(Change(*trail[1:]))
        trail = trail[0]
    return edits[::-1]


def _without_coincidences(a: str, found: list[Change]) -> list[Change]:
    """Join changes that touch, or that only a space or a comma keeps apart in the middle of a rewrite."""
    joined: list[Change] = []
    for change in found:
        while joined:
            same = change.a_start - joined[-1].a_end
            if same > min(joined[-1].size, change.size, _LONGEST_COINCIDENCE):
                break
            if "\n" in a[joined[-1].a_end : change.a_start]:
                break
            change = joined.pop().through(change)
        joined.append(change)
    return joined


def _narrowed(a: str, b: str, change: Change) -> Change:
    """From words down to characters, unless two different words merely start or end alike."""
    narrow = _trimmed(a, b, change)
    shorter = min(change.a_end - change.a_start, change.b_end - change.b_start)
    return narrow if 2 * (change.size - narrow.size) >= shorter else change
