"""Paths such as `messages[2].content`, which name a part of a request."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

_PLAIN_KEY = r"[\w$-]+"
_STEP = rf'\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|({_PLAIN_KEY})'


def join_path(steps: Iterable[str | int]) -> str:
    def spell(step: str | int) -> str:
        plain = isinstance(step, str) and re.fullmatch(_PLAIN_KEY, step)
        return f".{step}" if plain else f"[{json.dumps(step, ensure_ascii=False)}]"

    return "".join(map(spell, steps)).removeprefix(".")


def split_path(path: str) -> list[str | int]:
    return [key or json.loads(index or quoted) for index, quoted, key in re.findall(_STEP, path)]
