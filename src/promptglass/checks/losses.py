"""The parts of a request that are not in its prompt."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from promptglass.checks.trial import Trial
    from promptglass.request.types import Message, Property

_MOST_OF_A_SORT = 4
_ESCAPE = r"\\(?:u[0-9a-f]{4}|[nrtbf])"

# gpt-oss knows these from its training, and its templates describe them in their own words.
_BUILT_IN_TOOLS = ("python", "browser.search", "browser.open", "browser.find")


class Loss(NamedTuple):
    kind: str
    """A message's role for its text, or `part` for some of it; `call`, `arguments`, `thinking`, `images`; `tools`,
    `parameters`, `details`; or, where Ollama drops it before any template runs, `replaced-system`, `merged`,
    `filtered`, `bypassed` or `unprompted`."""
    path: str
    message: Message | None = None
    turn: int = 0
    """The message's place in the conversation."""
    parts: tuple[str, ...] = ()
    """For `details`: the schema keywords that are lost."""


def find_losses(trial: Trial) -> list[Loss]:
    """A long conversation loses the same thing over and over, so only the first few of each sort are listed."""
    seen: Counter[tuple[str, bool, bool]] = Counter()
    kept = []
    for loss in _all_losses(trial):
        sort = loss.kind, bool(loss.message and loss.message.content), bool(loss.message and loss.message.tool_calls)
        seen[sort] += 1
        if seen[sort] <= _MOST_OF_A_SORT:
            kept.append(loss)
    return kept


def _all_losses(trial: Trial) -> Iterator[Loss]:
    request = trial.request
    if trial.result.mode == "load":
        sent = {"suffix": request.suffix, "system": request.system, "images": request.images}
        yield from (Loss("unprompted", key) for key, value in sent.items() if value)
    elif request.raw or request.suffix:
        yield from (Loss("bypassed", message.path) for message in trial.messages if message.role == "system")
        asked = ("prompt",) if request.raw else ("prompt", "suffix")
        yield from (Loss("user", key) for key in asked if not trial.spans_of(key))
    else:
        yield from _before_template(trial)
        yield from _in_messages(trial)
        yield from _in_tools(trial)


def _words(text: str) -> set[str]:
    """ASCII words only, since they look the same however the text around them is escaped."""
    return set(re.findall(r"[a-z0-9]+", re.sub(_ESCAPE, " ", text).lower()))


def _shown_words(trial: Trial, path: str) -> set[str]:
    return _words(" ".join(trial.prompt[span.start : span.end] for span in trial.spans_of(path)))


def _before_template(trial: Trial) -> Iterator[Loss]:
    system, sent = trial.result.model.system, trial.request.messages or ()
    kept = trial.result.messages
    if system and not any(system.strip() in message.content for message in kept):
        yield Loss("replaced-system", "messages[0]" if sent else "system")
    for before, after in zip(reversed(sent), reversed(kept), strict=False):
        if before.content.strip() and not after.content and "</think>" not in before.content:
            yield Loss("filtered", before.field_path("content"))


def _in_messages(trial: Trial) -> Iterator[Loss]:
    # /v1 makes a message of each part of a content list, and all have one path: only their words tell them apart.
    paths = Counter(message.field_path("content") for message in trial.messages)
    parts_shown = {path: _shown_words(trial, path) for path, count in paths.items() if count > 1}
    for index, message in enumerate(trial.messages):
        path = message.field_path("content")
        if path in parts_shown:
            kind = None if _words(message.content) <= parts_shown[path] else message.role
        else:
            kind = _loss_of_text(trial, message, path)
        if kind is not None:
            yield Loss(kind, path, message, index)
        if message.images and trial.result.mode == "renderer" and not trial.spans_of(message.field_path("images")):
            yield Loss("images", message.field_path("images"), message, index)
        if message.thinking.strip() and not trial.spans_of(message.field_path("thinking")):
            yield Loss("thinking", message.field_path("thinking"), message, index)
        yield from _in_calls(trial, message, index)


def _loss_of_text(trial: Trial, message: Message, path: str) -> str | None:
    text = message.content.strip()
    # Templates cut the think blocks out of past replies on purpose.
    if message.role == "assistant" and "<think>" in text:
        text = text.rpartition("</think>")[2].strip()
    if not text:
        return None
    spans = trial.spans_of(path)
    if not spans:
        return message.role
    if any(trial.prompt.find(text, span.start, span.end) >= 0 for span in spans):
        return None
    # Words such as /no_think and [img] are switches, which a template is right to take out.
    return None if _words(text) - {"no", "think", "img"} <= _shown_words(trial, path) else "part"


def _in_calls(trial: Trial, message: Message, index: int) -> Iterator[Loss]:
    for number, call in enumerate(message.tool_calls or ()):
        path = f"{message.field_path('tool_calls')}[{number}]"
        if not trial.spans_of(path):
            is_merged = trial.result.mode == "messages" and index and trial.messages[index - 1].role == message.role
            yield Loss("merged" if is_merged else "call", path, message, index)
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
