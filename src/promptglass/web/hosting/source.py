"""What `promptglass web SOURCE` has the page open with."""

from __future__ import annotations

import contextlib
import datetime
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from promptglass import Model, PromptglassError
from promptglass.renderers.parsers import usual_parser
from promptglass.request.body import body_text
from promptglass.samples import SAMPLES, sample_for
from promptglass.sources import from_text
from promptglass.web.forms import fill_form, whole_body
from promptglass.web.opening import describe_source
from promptglass.web.workspace import as_settings


class Source(NamedTuple):
    name: str
    text: str
    base: Model | None = None
    overrides: Mapping[str, Any] = {}
    """Fields of `Model`."""
    body: str | bytes | None = None
    endpoint: str | None = None
    go_template: bool | None = None
    context_length: int | None = None
    now: datetime.datetime | None = None

    def to_json(self) -> dict[str, Any]:
        overrides = dict(self.overrides)
        if "renderer" in overrides and not self.text and not self.base:
            overrides.setdefault("parser", usual_parser(overrides["renderer"]))
        opened = describe_source(self.text, self.base, self.name)
        opened["patch"] |= {**as_settings(overrides), **self._server(), **self._request(overrides)}
        if "chat_template" in overrides:
            opened["patch"]["chatTemplate"] = overrides["chat_template"]
        return opened

    def _server(self) -> dict[str, str]:
        return {
            "goTemplate": "" if self.go_template is None else json.dumps(self.go_template),
            "contextLength": str(self.context_length or ""),
            "date": self.now.replace(tzinfo=None).isoformat(timespec="seconds") if self.now else "",
        }

    def _request(self, overrides: Mapping[str, Any]) -> dict[str, str]:
        if self.body is not None:
            return whole_body(body_text(self.body)[0], self.endpoint)
        # A source that Ollama refuses opens all the same: the page is the place to mend it.
        with contextlib.suppress(PromptglassError):
            model = from_text(self.text, base=self.base, **overrides)
            return fill_form(sample_for(model.inspect(self.go_template))[1])
        return fill_form(SAMPLES["conversation"])
