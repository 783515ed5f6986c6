"""What the page's fields mean to the library: a model, a request and the server's settings."""

from __future__ import annotations

import datetime
import functools
from collections.abc import Mapping
from typing import Any

from promptglass import InputError, Model, OllamaError, PromptglassError, Remark, Result, from_text
from promptglass.sources import kind_of
from promptglass.web.forms import compose, require_whole_values
from promptglass.web.outline import from_outline
from promptglass.web.places import Places

# The page's fields that replace one of the model's when they are filled in.
_SETTINGS = {
    "system": "system",
    "name": "name",
    "family": "family",
    "renderer": "renderer",
    "parser": "parser",
    "bosToken": "bos_token",
    "eosToken": "eos_token",
    "addBos": "add_bos",
}
_SWITCH = {"true": True, "false": False}


@functools.lru_cache(maxsize=4)
def _build(text: str, base: Model | None, **overrides: Any) -> Model:
    """Kept, so that an edit to the request does not compile the template again."""
    return from_text(text, base=base, **overrides)


class Workspace:
    def __init__(self, work: Mapping[str, str], language: str, base: Model | None) -> None:
        self.work, self.language = work, language
        self.base = base or from_outline(work["baseOutline"])
        self.request = compose(work)
        self.places = Places(work, self.request)
        self.go_template = _SWITCH.get(work["goTemplate"])

    def model(self, field: str = "template") -> Model:
        text, work = self.work[field], self.work
        overrides: dict[str, Any] = {ours: work[theirs] for theirs, ours in _SETTINGS.items() if work[theirs]}
        if "add_bos" in overrides:
            overrides["add_bos"] = _SWITCH.get(work["addBos"])
        if field != "template":
            # A renderer would make both sides of a comparison the same, whatever the other source says.
            overrides = {name: value for name, value in overrides.items() if name not in ("renderer", "parser")}
        # The editor for the chat template starts as the base's, and gives way to one in the main editor.
        is_edited = work["chatTemplate"] != ((self.base and self.base.chat_template) or "")
        if is_edited and kind_of(text) not in ("jinja", "tokenizer_config"):
            overrides["chat_template"] = work["chatTemplate"]
        return _build(text, self.base, **overrides)

    def sent(self) -> tuple[str, str | None]:
        """The request's body and endpoint."""
        require_whole_values(self.work, self.request)
        return self.request.text, self.request.endpoint

    def server(self) -> dict[str, Any]:
        """The keywords that `render`, `check` and `diff` share."""
        length, date = self.work["contextLength"].strip(), self.work["date"]
        if length and not (length.isascii() and length.isdigit() and len(length) < 20):
            raise InputError(Remark("web.bad-context-length", value=length))
        try:
            now = datetime.datetime.fromisoformat(date) if date else None
        except ValueError:
            raise InputError(Remark("web.bad-date", value=date)) from None
        return {"go_template": self.go_template, "context_length": int(length or 0) or None, "now": now}

    def render(self, model: Model) -> Result:
        return model.render(*self.sent(), **self.server())

    def say(self, remark: Remark | None) -> str | None:
        return remark.text(self.language) if remark else None

    def problem(self, error: PromptglassError, *, at_create: bool = False) -> dict[str, Any]:
        described = describe_error(error, self.language) | {"place": self.places.of(error.position)}
        return described | {"status": None} if at_create else described


def describe_error(error: PromptglassError, language: str) -> dict[str, Any]:
    return {
        "kind": error.kind,
        "status": error.status if isinstance(error, OllamaError) else None,
        "message": error.to_json(language)["message"],
        "hint": error.hint and error.hint.text(language),
        "place": None,
    }


def as_settings(values: Mapping[str, Any]) -> dict[str, str]:
    """The page's fields, as they would have to be filled in to give a model's fields these values."""
    words = {switch: word for word, switch in _SWITCH.items()}
    given = {theirs: values.get(ours) for theirs, ours in _SETTINGS.items()}
    return {field: words.get(value, value) for field, value in given.items() if value is not None}
