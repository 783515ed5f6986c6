"""Model names: `host/namespace/model:tag`, with Ollama's defaults for the parts left out."""

from __future__ import annotations

import re
from typing import NamedTuple

DEFAULT_HOST = "registry.ollama.ai"
DEFAULT_NAMESPACE = "library"
_NAME = (
    r"(?a)(?:(?:(?:.*://)?(?P<host>\w[\w.:-]{0,349})/)?(?P<namespace>\w[\w-]{0,79})/)?"
    r"(?P<model>\w[\w.-]{0,79})(?::(?P<tag>\w[\w.-]{0,79}))?"
)


class Name(NamedTuple):
    host: str
    namespace: str
    model: str
    tag: str

    def __str__(self) -> str:
        return f"{self.host}/{self.namespace}/{self.model}:{self.tag}"

    @property
    def short(self) -> str:
        """As `ollama list` shows it."""
        if self.host.lower() != DEFAULT_HOST:
            return str(self)
        owner = "" if self.namespace.lower() == DEFAULT_NAMESPACE else f"{self.namespace}/"
        return f"{owner}{self.model}:{self.tag}"


def parse_name(text: str) -> Name | None:
    """None if Ollama would call it invalid."""
    parts = re.fullmatch(_NAME, text)
    if parts is None:
        return None
    return Name(
        parts["host"] or DEFAULT_HOST, parts["namespace"] or DEFAULT_NAMESPACE, parts["model"], parts["tag"] or "latest"
    )
