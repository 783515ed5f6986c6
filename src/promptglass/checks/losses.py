"""The parts of a request that are not in its prompt."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from promptglass.checks.trial import Trial
from promptglass.request.types import Message, Property

_ESCAPE = r"\\(?:u[0-9a-f]{4}|[nrtbf])"

# gpt-oss knows these from its training, and its templates describe them in their own words.
_BUILT_IN_TOOLS = ("python", "browser.search", "browser.open", "browser.find")


class Loss(NamedTuple):
    kind: str
    """A message's role, for its text; or `call`, `arguments`, `thinking`, `images`, `tools`, `parameters`, `details`;
    or, where Ollama drops it before any template runs, `replaced-system`, `merged` or `filtered`."""
    path: str
    message: Message | None = None
    index: int = 0
    """The message's place in the conversation."""
    parts: tuple[str, ...] = ()
    """For `details`: the schema keywords that are lost."""


def losses(trial: Trial) -> Iterator[Loss]:
    if trial.result.mode in ("load", "raw"):
        return
    yield from _before_template(trial)
    yield from _in_messages(trial)
    yield from _in_tools(trial)
    if trial.request.suffix and not trial.spans_of("suffix"):
        yield Loss("suffix", "suffix")


def _words(text: str) -> set[str]:
    """ASCII words only, since they look the same however the text around them is escaped."""
    return set(re.findall(r"[a-z0-9]+", re.sub(_ESCAPE, " ", text).lower()))


def _shown_words(trial: Trial, path: str) -> set[str]:
    return _words(" ".join(trial.prompt[span.start : span.end] for span in trial.spans_of(path)))


def _before_template(trial: Trial) -> Iterator[Loss]:
    system, sent = trial.result.model.system, trial.request.messages or ()
    kept = trial.result.messages
    if system and not trial.request.suffix and not any(system.strip() in message.content for message in kept):
        yield Loss("replaced-system", "messages[0]" if sent else "system")
    for before, after in zip(reversed(sent), reversed(kept), strict=False):
        if before.content.strip() and not after.content and "</think>" not in before.content:
            yield Loss("filtered", before.field_path("content"))


def _in_messages(trial: Trial) -> Iterator[Loss]:
    # /v1 makes a message of each part of a content list, and all have one path: only their words tell them apart.
    in_parts = {path for path, count in Counter(m.field_path("content") for m in trial.messages).items() if count > 1}
    shown = {path: _shown_words(trial, path) for path in in_parts}
    for index, message in enumerate(trial.messages):
        path = message.field_path("content")
        if message.content.strip() and not (
            _words(message.content) <= shown[path] if path in shown else trial.spans_of(path)
        ):
            yield Loss(message.role, path, message, index)
        elif message.images and trial.result.mode == "renderer" and not trial.spans_of(message.field_path("images")):
            yield Loss("images", message.field_path("images"), message, index)
        merged = (
            trial.result.mode == "messages" and index > 0 and trial.messages[index - 1].role == message.role != "tool"
        )
        path = message.field_path("thinking")
        if message.thinking.strip() and not trial.spans_of(path):
            yield Loss("thinking", path, message, index)
        for number, call in enumerate(message.tool_calls or ()):
            path = f"{message.field_path('tool_calls')}[{number}]"
            if not trial.spans_of(path):
                yield Loss("merged" if merged else "call", path, message, index)
            elif call.function.arguments and not trial.spans_of(f"{path}.function.arguments"):
                yield Loss("arguments", path, message, index)


def _in_tools(trial: Trial) -> Iterator[Loss]:
    shown = _shown_words(trial, "tools") if trial.request.tools else set()
    details: list[str] = []
    for index, tool in enumerate(trial.request.tools or ()):
        path, function = f"tools[{index}]", tool.function
        properties = function.parameters.properties or {}
        if not trial.spans_of(path):
            if not (function.name in _BUILT_IN_TOOLS and function.name.partition(".")[0] in trial.prompt):
                yield Loss("tools", path)
        elif properties and not trial.spans_of(f"{path}.function.parameters"):
            yield Loss("parameters", path)
        else:
            stated = [("description", function.description), *_stated(properties)]
            details += (keyword for keyword, text in stated if not _words(text) <= shown)
    if details:
        yield Loss("details", "tools", parts=tuple(sorted(set(details))))


def _stated(properties: dict[str, Property]) -> Iterator[tuple[str, str]]:
    """The words that a schema gives the model, each with its keyword. What is below a nested keyword counts as it."""
    pending: list[tuple[str | None, str, Property]] = [(None, name, schema) for name, schema in properties.items()]
    while pending:
        outer, name, schema = pending.pop()
        yield outer or "properties", name
        yield outer or "description", schema.description
        yield outer or "enum", " ".join(value for value in schema.enum or () if isinstance(value, str))
        if isinstance(schema.items, dict) and isinstance(inner := schema.items.get("properties"), dict):
            yield outer or "items", " ".join(inner)
        pending += [(outer or "properties", name, inner) for name, inner in (schema.properties or {}).items()]
        pending += [(outer or "anyOf", "", choice) for choice in schema.any_of or ()]
