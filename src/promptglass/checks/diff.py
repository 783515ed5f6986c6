"""Two models' prompts for the same requests, side by side."""

from __future__ import annotations

import datetime
import functools
import os
from dataclasses import dataclass
from typing import Any, NamedTuple

from promptglass.checks.changes import Change, changes
from promptglass.checks.finding import GIVEN
from promptglass.checks.probes import PROBES, probes_for
from promptglass.errors import InputError, OllamaError, UnsupportedError
from promptglass.ollama.model import Model
from promptglass.remarks import Remark

Source = Model | str | os.PathLike[str]


class Answer(NamedTuple):
    """What Ollama makes of one request: a prompt, or else an error."""

    prompt: str | None = None
    error: OllamaError | UnsupportedError | None = None
    notes: tuple[Remark, ...] = ()

    @property
    def declined(self) -> bool:
        return isinstance(self.error, UnsupportedError)

    @property
    def text(self) -> str:
        """The prompt, or the error on one line."""
        if isinstance(self.error, OllamaError):
            return f"HTTP {self.error.status}: {self.error.message}"
        return self.error.message if self.error else self.prompt or ""

    def agrees_with(self, other: Answer) -> bool:
        return not self.declined and (type(self.error), self.text) == (type(other.error), other.text)

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return {
            "prompt": self.prompt,
            "error": self.error and self.error.to_json(language),
            "notes": [note.to_json(language) for note in self.notes],
        }


@dataclass(frozen=True)
class Comparison:
    """Two answers to one request, which `request` names: "given", or a probe."""

    request: str
    a: Answer
    b: Answer

    @property
    def same(self) -> bool:
        """False too where either side is declined, since nothing is known then."""
        return self.a.agrees_with(self.b)

    @property
    def declined(self) -> bool:
        return self.a.declined or self.b.declined

    @functools.cached_property
    def changes(self) -> list[Change]:
        """Where the prompts differ; none unless both sides have one."""
        return [] if self.a.prompt is None or self.b.prompt is None else changes(self.a.prompt, self.b.prompt)

    def segments(self) -> list[tuple[str, str]]:
        """Both prompts cut into pairs of pieces, each pair either the same text or a change."""
        a, b = self.a.prompt or "", self.b.prompt or ""
        if self.a.error or self.b.error:
            return []
        pairs, done = [], 0
        for a_start, a_end, b_start, b_end in self.changes:
            pairs += [(a[done:a_start],) * 2, (a[a_start:a_end], b[b_start:b_end])]
            done = a_end
        return [pair for pair in [*pairs, (a[done:],) * 2] if any(pair)]

    def to_json(self, language: str = "en") -> dict[str, Any]:
        return {
            "request": self.request,
            "same": self.same,
            "declined": self.declined,
            "a": self.a.to_json(language),
            "b": self.b.to_json(language),
            "segments": [{"same": a == b, "a": a, "b": b} for a, b in self.segments()],
        }


def diff(
    a: Source,
    b: Source | None = None,
    request: Any = None,
    endpoint: str | None = None,
    *,
    go_template: bool | None = None,
    context_length: int | None = None,
    now: datetime.datetime | None = None,
) -> list[Comparison]:
    """Compare `a` with `b`, or `a`'s TEMPLATE with its chat template, on `request` or each probe that suits either."""
    sides = _own_templates(as_model(a)) if b is None else [(as_model(a), go_template), (as_model(b), go_template)]
    if request is None:
        suited = {name: body for model, go in sides for name, body in probes_for(model.inspect(go_template=go)).items()}
        requests, endpoint = {name: suited[name] for name in PROBES if name in suited}, None
    else:
        requests = {GIVEN: request}
    settings = {"endpoint": endpoint, "context_length": context_length, "now": now or datetime.datetime.now()}
    comparisons = []
    for name, body in requests.items():
        first, second = (answer(model, body, go_template=go, **settings) for model, go in sides)
        if b is None:
            # That the TEMPLATE is not used on this side is our doing, and no news of the user's model.
            second = second._replace(notes=tuple(note for note in second.notes if note.id != "model.template-unused"))
        comparisons.append(Comparison(name, first, second))
    return comparisons


def answer(model: Model, request: Any, **settings: Any) -> Answer:
    try:
        result = model.render(request, **settings)
    except (OllamaError, UnsupportedError) as error:
        return Answer(error=error)
    return Answer(result.prompt, notes=tuple(result.notes))


def as_model(source: Source) -> Model:
    if isinstance(source, Model):
        return source
    from promptglass.sources import load

    return load(source)


def _own_templates(model: Model) -> list[tuple[Model, bool | None]]:
    if not model.template or not model.chat_template:
        raise InputError(
            Remark("diff.no-chat-template" if model.template else "diff.no-template"), hint=Remark("diff.give-two")
        )
    # A RENDERER or PARSER would take the choice away from the server's setting.
    plain = model.replace(renderer=None, parser=None)
    return [(plain, True), (plain, False)]
