"""Where two renderings differ, as llama-server sees it: it never cuts through a `<marker>` or a `[marker]`."""

from __future__ import annotations

import re

from promptglass.texts import common_length

_MARKER = r"<[^>]*>|\[[^\]]*\]"


def segments(text: str) -> list[str]:
    """Markers and the text between them. A marker that never closes runs to the end."""
    return re.findall(r"<[^>]*>?|\[[^\]]*\]?|[^<\[]+", text)


def is_marker(segment: str) -> bool:
    return re.fullmatch(_MARKER, segment) is not None


def differing(left: str, right: str) -> tuple[str, str]:
    """What is left of each once their common start and end are taken off."""
    a, b = segments(left), segments(right)
    if not a or not b:
        return left, right
    (a_start, a_end), (b_start, b_end), a_spent, b_spent = _narrow(a, b)
    rest_a = "".join(a[a_start : a_end + (not a_spent)])
    rest_b = "".join(b[b_start : b_end + (not b_spent)])
    if not is_marker(a[a_end]) and not is_marker(b[b_end]):
        shared = common_length(rest_a[::-1], rest_b[::-1])
        rest_a, rest_b = rest_a[: len(rest_a) - shared], rest_b[: len(rest_b) - shared]
    if not is_marker(a[a_start]) and not is_marker(b[b_start]):
        shared = common_length(rest_a, rest_b)
        rest_a, rest_b = rest_a[shared:], rest_b[shared:]
    return ("", right[len(left) :]) if not rest_a and rest_b and right.startswith(left) else (rest_a, rest_b)


def _narrow(a: list[str], b: list[str]) -> tuple[list[int], list[int], bool, bool]:
    """The first and last segment of each that differ, and for each whether even its last one was matched."""
    windows = x, y = [0, len(a) - 1], [0, len(b) - 1]
    spent = [False, False]
    # Both ends are worn away in step, which decides the result where segments repeat.
    while x[0] != x[1] and y[0] != y[1] and (a[x[0]] == b[y[0]] or a[x[1]] == b[y[1]]):
        if a[x[0]] == b[y[0]]:
            x[0], y[0] = x[0] + 1, y[0] + 1
        if a[x[1]] == b[y[1]]:
            for side, window in enumerate(windows):
                spent[side] |= window[0] == window[1]
                window[1] -= window[0] != window[1]
    if x[0] == x[1] and y[0] == y[1]:
        if a[x[0]] == b[y[0]] and is_marker(a[x[0]]):
            spent = [True, True]
    elif x[0] == x[1] or y[0] == y[1]:
        side, last, others, window = (0, a[x[0]], b, y) if x[0] == x[1] else (1, b[y[0]], a, x)
        if last == others[window[1]]:
            window[1], spent[side] = window[1] - 1, True
        elif last == others[window[0]]:
            window[0], spent[side] = window[0] + 1, True
    return x, y, spent[0], spent[1]
