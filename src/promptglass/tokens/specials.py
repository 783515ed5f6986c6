"""Finding special tokens in text. They are taken out before anything else, the longest first."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection
from os.path import commonprefix

from promptglass.errors import LimitError
from promptglass.remarks import Remark
from promptglass.texts import as_sent

DISTINCT_SPECIALS = 2000
"""In one text."""
SEARCHES = 20_000
"""For special tokens or their beginnings, in one text."""

# Sent text holds no surrogates, so they are free to stand for the special tokens, and for white space that one eats.
_FIRST_MARK = 0xD800
_EATEN = "\udfff"
_MARK = re.compile("([\ud800-\udffe]\udfff*)")
_SPACE = r"[ \t-\r]"


class Specials:
    """`eat_before` and `eat_after` are those that take the white space on that side with them."""

    def __init__(self, texts: Collection[str], eat_before: Collection[str], eat_after: Collection[str]) -> None:
        self._sorted = sorted(texts)
        self._eat_before = eat_before
        self._eat_after = eat_after
        self._branches: dict[tuple[int, int], tuple[str, list[tuple[int, int]]]] = {}
        self._longest = max(map(len, texts), default=0)

    def partition(self, text: str) -> tuple[list[str], list[str]]:
        """Plain fragments, which may be empty, with a mark between each two; and the table for `read_mark`."""
        text = as_sent(text)
        present = self._present(text)
        for number, special in enumerate(present):
            text = self._marked(text, special, chr(_FIRST_MARK + number))
        return _MARK.split(text) if present else [text], present

    def first_clean_start(self, text: str) -> int:
        """An offset from which special tokens are found alike, whatever is put before `text`."""
        text = as_sent(text)
        present = self._present(text)
        for at in range(self._longest, min(len(text), 3 * self._longest + 256)):
            crossed = (text.find(special, at - len(special) + 1, at + len(special) - 1) >= 0 for special in present)
            if not text[at].isspace() and not any(crossed):
                return at
        return len(text)

    def _marked(self, text: str, special: str, mark: str) -> str:
        before, after = special in self._eat_before, special in self._eat_after
        if not before and not after:
            return text.replace(special, mark)
        # The look-behind keeps a long run of white space from being searched once for each of its characters.
        left = f"(?:(?<!{_SPACE}){_SPACE}++)?" if before else ""
        pattern = left + re.escape(special) + (f"{_SPACE}*" if after else "")
        return re.sub(pattern, lambda found: mark + _EATEN * (len(found[0]) - len(special)), text)

    def _present(self, text: str) -> list[str]:
        """Those that occur in `text`, the longest first. One search rules out all that begin alike."""
        present = []
        pending = [(0, len(self._sorted))] if self._sorted else []
        for searches, run in enumerate(pending):
            beginning, branches = self._branches.get(run) or self._branch(*run)
            if beginning in text:
                pending += branches
                if beginning == self._sorted[run[0]]:
                    present.append(beginning)
            if searches > SEARCHES or len(present) > DISTINCT_SPECIALS:
                raise LimitError(Remark("tokens.too-many-specials", limit=DISTINCT_SPECIALS))
        return [special for _, special in sorted((-len(special.encode()), special) for special in present)]

    def _branch(self, low: int, high: int) -> tuple[str, list[tuple[int, int]]]:
        """The common beginning of `_sorted[low:high]`, and the runs of it that go on with the same character."""
        texts = self._sorted
        beginning = commonprefix([texts[low], texts[high - 1]])  # noqa: RUF071 (these are not paths)
        branches, start = [], low + (texts[low] == beginning)
        while start < high:
            following = ord(texts[start][len(beginning)]) + 1
            end = bisect_left(texts, beginning + chr(following), start, high) if following <= 0x10FFFF else high
            branches.append((start, end))
            start = end
        self._branches[low, high] = beginning, branches
        return beginning, branches


def read_mark(mark: str, present: list[str]) -> tuple[str, int]:
    """The special token that a mark stands for, and how many characters of the text it took."""
    special = present[ord(mark[0]) - _FIRST_MARK]
    return special, len(special) + len(mark) - 1
