"""Whether `ollama create` may attach one of its built-in Go templates to a GGUF.

It does when the GGUF's chat template is within edit distance 99 of one that it knows. We hold only facts about
those (built_in.json, written by scripts/built_in_facts.py), which bound the distance from below.
"""

from __future__ import annotations

import functools
import json
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

MATCH_DISTANCE = 99


class BuiltIn(NamedTuple):
    name: str
    """The likeliest template."""
    stops: list[str] | None
    """The stop strings that come with it; None unless the match is certain."""
    may_add_tools: bool
    """Whether any of the possible templates gives the model the tools capability."""


def possible_built_in(chat_template: str) -> BuiltIn | None:
    """None where no built-in template can match."""
    near = [known for known in _facts() if abs(known["length"] - len(chat_template)) <= MATCH_DISTANCE]
    counts = Counter(chat_template if near else "")
    bounds = [(_least_distance(counts, Counter(known["characters"])), known) for known in near]
    possible = [known for bound, known in sorted(bounds, key=lambda pair: pair[0]) if bound <= MATCH_DISTANCE]
    if not possible:
        return None
    fingerprint = digest(chat_template)
    if same := next((known for known in possible if known["sha256"] == fingerprint), None):
        return BuiltIn(same["name"], list(same["stop"]), same["tools"])
    return BuiltIn(possible[0]["name"], None, any(known["tools"] for known in possible))


def digest(chat_template: str) -> str:
    import hashlib

    return hashlib.sha256(chat_template.encode("utf-8", "surrogatepass")).hexdigest()


def _least_distance(ours: Counter[str], theirs: Counter[str]) -> int:
    """An edit removes at most one surplus character, and supplies at most one that is lacking."""
    return max((ours - theirs).total(), (theirs - ours).total())


@functools.cache
def _facts() -> list[dict[str, Any]]:
    facts: list[dict[str, Any]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return facts
