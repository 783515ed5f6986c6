"""Small operations on text that several packages need."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import AnyStr

SURROGATE = re.compile("[\ud800-\udfff]")


def as_sent(text: str) -> str:
    """Text travels as JSON, in which each byte that is not UTF-8 becomes U+FFFD."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def common_length(left: AnyStr, right: AnyStr) -> int:
    """The length of their common start."""
    return bisect_left(range(len(left)), True, key=lambda index: not right.startswith(left[: index + 1]))


def end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    """Where a match that starts at `at` ends; `at` if there is none."""
    match = pattern.match(text, at)
    return match.end() if match else at
