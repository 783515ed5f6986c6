"""JSON text to a tree that keeps what Go's decoder sees: repeated keys, their order, and how numbers were spelt.

An object is a tuple of (key, value) pairs, an array a list, and a number a `Number`.
"""

from __future__ import annotations

import json
import re
from typing import Any, NoReturn

from promptglass import limits
from promptglass.errors import LimitError
from promptglass.remarks import Remark

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F][0-9a-fA-F]{2})|.)")


class Number(str):
    __slots__ = ()


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=Number, parse_float=Number, parse_constant=_refuse_constant
)


def too_deep() -> LimitError:
    return LimitError(Remark("request.too-deep", limit=limits.JSON_DEPTH))


def parse(text: str) -> tuple[Any, str]:
    """The first value in `text`, and the text after it. Raises ValueError for broken JSON."""
    if "\\" in text and _SURROGATE_ESCAPE.search(text):
        # Go reads half a surrogate pair as U+FFFD, where Python would keep it.
        text = _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    text = text.lstrip(" \t\r\n")
    try:
        value, end = _DECODER.raw_decode(text)
    except RecursionError:
        raise too_deep() from None
    return value, text[end:].strip(" \t\r\n")


def write(value: Any, depth: int = 0) -> str:
    """A tree as JSON text on one line."""
    if depth > limits.JSON_DEPTH:
        raise too_deep()
    if type(value) is list:
        return f"[{','.join([write(item, depth + 1) for item in value])}]"
    if type(value) is tuple:
        return f"{{{','.join([f'{write(key)}:{write(item, depth + 1)}' for key, item in value])}}}"
    return value if type(value) is Number else json.dumps(value, ensure_ascii=False)
