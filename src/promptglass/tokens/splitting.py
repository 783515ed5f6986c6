"""Splitting text by a pattern with Unicode categories, which `re` does not have.

The pattern runs on a copy of the text in which each character beyond ASCII is one stand-in for its category. The
categories come from our own table, so that the answer does not change with the version of Python.
"""

from __future__ import annotations

import functools
import re
from bisect import bisect_right
from itertools import accumulate

from promptglass.tokens.unicode_table import RUNS

_WIDE_SPACES = (0x85, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
_PLAIN_SPACES = dict.fromkeys(_WIDE_SPACES, "\v")
_STAND_INS = {"L": "\x80", "M": "\x81", "N": "\x82", "P": "\x83", "S": "\x84", "C": "\x7f"}
_MEMBERS = {
    "L": "A-Za-z\x80",
    "M": "\x81",
    "N": "0-9\x82",
    "P": r"!-#%-*,-/:;?@\[-\]_{}" + "\x83",
    "S": "$+<=>^`|~\x84",
    "U": "\x80\x81",
}


class _Categories(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __init__(self) -> None:
        super().__init__({code: chr(code) for code in range(128)} | _PLAIN_SPACES)
        self._names = re.findall(r"\D", RUNS)
        self._ends = list(accumulate(map(int, re.findall(r"\d+", RUNS))))

    def __missing__(self, code: int) -> str:
        stand_in = self[code] = _STAND_INS[self._names[bisect_right(self._ends, code)]]
        return stand_in


_categories = functools.cache(_Categories)


class Splitter:
    """Cuts text into the matches of a pattern and what lies between them."""

    def __init__(self, pattern: str) -> None:
        expanded = re.sub(r"\\p\{(\w)\}", lambda found: _MEMBERS[found[1]], pattern)
        self._split = re.compile(f"({expanded})", re.ASCII).split
        self._table = _PLAIN_SPACES if expanded == pattern else _categories()

    def __call__(self, text: str) -> list[str]:
        if text.isascii():
            return list(filter(None, self._split(text)))
        ends = list(accumulate(map(len, filter(None, self._split(text.translate(self._table))))))
        return list(map(text.__getitem__, map(slice, [0, *ends], ends)))
