"""Text that looks like a special token, for showing a prompt when no vocabulary says which ones are."""

from __future__ import annotations

import re

_MARKER = (
    r"<[|｜][^<>\s]{1,60}>"  # <|im_start|>, <｜User｜>, <|turn>
    r"|<[\w-]{1,40}\|>"  # <turn|>
    r"|<</?SYS>>"
    r"|</?(?:s|bos|eos|pad|think|thinking|tools?|[A-Za-z]+(?:[_:][A-Za-z0-9]+)+|PRE|SUF|MID|EOT|sop)>"
    r"|\[(?:/?[A-Z][A-Z_]{2,30}|gMASK|img-\d+)\]"
)


def find_markers(text: str) -> list[tuple[int, int]]:
    return [marker.span() for marker in re.finditer(_MARKER, text)]
