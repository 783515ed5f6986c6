"""The model under check with its rendered requests: all that a rule looks at.

A rule is a module with `find(subject) -> Iterator[Finding]`.
"""

from __future__ import annotations

import dataclasses
import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from promptglass.checks.finding import GIVEN, Edit
from promptglass.checks.probes import PROBES, probes_for
from promptglass.checks.trial import Trial
from promptglass.errors import OllamaError, Position, PromptglassError, UnsupportedError
from promptglass.request.decode import decode_request

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.remarks import Remark
    from promptglass.request.body import Body
    from promptglass.request.types import Request
    from promptglass.sources.modelfile import Command

Outcome: TypeAlias = Trial | OllamaError | UnsupportedError

_AT_ONCE = datetime.timedelta()


@cache
def _decoded(probe: str) -> Request:
    # A small num_ctx must not make a probe's messages look dropped by the template.
    return decode_request(PROBES[probe].body | {"truncate": False})


def fails_at(error: PromptglassError, place: Position) -> bool:
    where = error.position
    return where is not None and where.text == place.text and where.start <= place.start < where.end


class Server(NamedTuple):
    """The settings and clock with which every request of one check is rendered."""

    go_template: bool | None
    context_length: int | None
    now: datetime.datetime


class Subject:
    def __init__(self, model: Model, server: Server, request: Body | None = None, endpoint: str | None = None) -> None:
        self.model, self.server, self.request, self.endpoint = model, server, request, endpoint
        self.info = model.inspect(server.go_template)
        self.is_go = self.info.mode in ("messages", "per-turn")
        self._bodies = probes_for(self.info)
        self._outcomes: dict[str, Outcome] = {}

    @property
    def given(self) -> Trial | None:
        """The caller's request, if there is one and it renders."""
        return self.trial(GIVEN)

    @cached_property
    def probes(self) -> dict[str, Trial]:
        """The probes that render."""
        return {name: trial for name in self._bodies if (trial := self.trial(name))}

    @property
    def trials(self) -> list[Trial]:
        """The caller's request comes first, so that a fault is reported on it if it shows there."""
        return [*([self.given] if self.given else []), *self.probes.values()]

    @property
    def failures(self) -> dict[str, OllamaError | UnsupportedError]:
        """The errors of the requests that do not render, the caller's first."""
        outcomes = {name: self._outcome(name) for name in (GIVEN, *self._bodies)}
        return {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Exception)}

    @cached_property
    def unknown_names(self) -> list[tuple[Position, str, Remark]]:
        """In the TEMPLATE, each with its place there and a hint."""
        return self.model.go.unknown_names() if self.model.go else []

    @property
    def may_be_gpt_oss(self) -> bool:
        """Then a built-in parser would read its replies, and only the missing GGUF could say."""
        return any(note.id == "model.family-gpt-oss" for note in self.model.notes)

    def trial(self, name: str) -> Trial | None:
        """None if the request does not suit the model or does not render."""
        outcome = self._outcome(name)
        return outcome if isinstance(outcome, Trial) else None

    def _outcome(self, name: str) -> Outcome | None:
        if name not in self._outcomes:
            if name == GIVEN and self.request is not None:
                self._outcomes[name] = self._render(name, self.request, self.server)
            elif name in self._bodies:
                self._outcomes[name] = self._render(name, _decoded(name), self.server)
        return self._outcomes.get(name)

    def _render(self, name: str, request: Body | Request, server: Server) -> Outcome:
        try:
            return Trial(name, self.model.render(request, self.endpoint if name == GIVEN else None, *server))
        except (OllamaError, UnsupportedError) as error:
            return error

    def variant(self, trial: Trial, later: datetime.timedelta = _AT_ONCE, **changes: Any) -> Trial | None:
        """The request of `trial` with some fields changed, sent now or `later`, if it renders."""
        server = self.server._replace(now=self.server.now + later)
        outcome = self._render(trial.name, dataclasses.replace(trial.request, **changes), server)
        return outcome if isinstance(outcome, Trial) else None

    def with_model(self, go_template: bool | None, **fields: Any) -> Subject | None:
        """The same requests on a changed model, unless Ollama would refuse that model or we would decline it."""
        server = self.server._replace(go_template=go_template)
        try:
            return Subject(self.model.replace(**fields), server, self.request, self.endpoint)
        except (OllamaError, UnsupportedError):
            return None

    @cached_property
    def trained(self) -> Subject | None:
        """The model with only its GGUF's chat template, if it has one that Ollama passes over."""
        if not self.model.chat_template or self.info.mode == "chat-template":
            return None
        return self.with_model(False, template=None, renderer=None, parser=None)

    def command(self, keyword: str) -> Command | None:
        """The Modelfile's command that is in effect for a field of the model."""
        provenance = self.model.provenance
        if provenance.modelfile is None or keyword in provenance.overridden:
            return None
        command: Command | None = provenance.modelfile.last(keyword)
        return command

    def command_position(self, *keywords: str) -> Position | None:
        """The keyword of the first of these commands that the Modelfile has."""
        command = next(filter(None, map(self.command, keywords)), None)
        return command and command.position._replace(start=command.start, end=command.start + len(command.keyword))

    def in_template(self, start: int, end: int) -> Position:
        """The place in the user's file of these characters of the TEMPLATE."""
        return self.model.locate(Position("template", self.model.template or "", start, end))

    def template_position(self) -> Position | None:
        """The start of whatever writes the model's chats, for a fault that has no place of its own."""
        if self.info.mode == "renderer":
            return self.command_position("renderer")
        if self.is_go and self.model.template:
            return self.command_position("template") or self.in_template(0, 0)
        if self.model.chat_template and not self.is_go:
            return self.model.locate(Position("chat_template", self.model.chat_template, 0, 0))
        return self.command_position("parser", "from")

    def edit(self, start: int, end: int, replacement: str) -> Edit:
        return Edit(self.in_template(start, end), replacement)
