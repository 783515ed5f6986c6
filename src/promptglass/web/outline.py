"""A base model without its GGUF's header, as plain JSON: small enough for a link, and safe to take from one."""

from __future__ import annotations

import functools
import json
from typing import Any

from promptglass import Model, PromptglassError
from promptglass.ollama.provenance import Provenance
from promptglass.ollama.weights import Weights


def outline_of(base: Model) -> str:
    outline = base.fields() | {
        "messages": [{"role": message.role, "content": message.content} for message in base.messages],
        "weights": base.weights._replace(header=None)._asdict(),
        "provenance": base.provenance.kind,
    }
    return json.dumps(outline, separators=(",", ":"))


@functools.lru_cache(maxsize=1)
def from_outline(text: str) -> Model | None:
    """None for no outline, and for one that is not ours. Either way the page says that the model is missing."""
    try:
        fields = json.loads(text)
        parts = {"weights": _weights(fields["weights"]), "provenance": Provenance(str(fields["provenance"]))}
        return Model(**fields | parts)
    except (ValueError, TypeError, KeyError, RecursionError, PromptglassError):
        return None


def _weights(given: dict[str, Any]) -> Weights:
    values: dict[str, Any] = {}
    for name, default in Weights._field_defaults.items():
        value = values[name] = tuple(map(str, given[name])) if isinstance(default, tuple) else given[name]
        if type(value) is not type(default):
            raise TypeError(name)
    return Weights(**values)
