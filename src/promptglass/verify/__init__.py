"""Holding our answer against that of a running Ollama. Nothing else in promptglass opens a connection."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass
from typing import Any

from promptglass.checks.diff import Answer, answer
from promptglass.curl import debug_body
from promptglass.errors import OllamaError
from promptglass.go.strings import to_bytes
from promptglass.ollama.model import Model
from promptglass.request.body import Body
from promptglass.texts import common_length
from promptglass.verify.server import Server

__all__ = ["Server", "Verdict", "verify"]

_ADDRESS = re.compile(r"0x[0-9a-f]{9,}")


@dataclass(frozen=True)
class Verdict:
    """Both answers to one request, with memory addresses masked."""

    endpoint: str
    ours: Answer
    theirs: Answer

    @property
    def agrees(self) -> bool:
        """False too where we decline."""
        ours, theirs = self.ours.error, self.theirs.error
        if isinstance(ours, OllamaError) and isinstance(theirs, OllamaError) and not theirs.message:
            # Where Ollama panics it sends no words, and we say what happened.
            return ours.status == theirs.status
        return self.ours.agrees_with(self.theirs)

    @property
    def first_difference(self) -> int | None:
        """The offset of the first UTF-8 byte at which two prompts differ."""
        if self.ours.prompt is None or self.theirs.prompt is None or self.agrees:
            return None
        return common_length(to_bytes(self.ours.prompt), to_bytes(self.theirs.prompt))

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return {
            "endpoint": self.endpoint,
            "agrees": self.agrees,
            "declined": self.ours.declined,
            "first_difference": self.first_difference,
            "promptglass": self.ours.to_json(language),
            "ollama": self.theirs.to_json(language),
        }


def verify(
    server: Server,
    model: Model,
    request: Body,
    endpoint: str | None = None,
    *,
    go_template: bool | None = None,
    context_length: int | None = None,
    now: datetime.datetime | None = None,
) -> Verdict:
    """Compare `model` with the server's model of the same name. Both are given the very same body."""
    endpoint, body = debug_body(model.name, request, endpoint)
    if body.endswith("}"):
        # Of two equal keys the later counts. The request's own keep_alive would unload the model, or pin it.
        body = body.removesuffix("}") + ',"keep_alive":null}'
    theirs = server.render(model.name, endpoint, body)
    context_length = context_length or server.context_length(model.full_name)
    ours = answer(model, body, endpoint=endpoint, go_template=go_template, context_length=context_length, now=now)
    return Verdict(endpoint, _masked(ours), _masked(theirs))


def _masked(given: Answer) -> Answer:
    """Go prints a pointer as its address, which changes from run to run."""
    if isinstance(error := given.error, OllamaError):
        return Answer(error=OllamaError(error.status, _ADDRESS.sub("0xADDRESS", error.message), hint=error.hint))
    return given._replace(prompt=given.prompt and _ADDRESS.sub("0xADDRESS", given.prompt))
