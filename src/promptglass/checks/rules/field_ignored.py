"""field-ignored: what a request sends and Ollama discards, or reads to no effect."""

from __future__ import annotations

from collections.abc import Iterator

from promptglass.checks.finding import GIVEN, Finding, Severity
from promptglass.checks.quoting import listed
from promptglass.checks.subject import Subject
from promptglass.errors import OllamaError, UnsupportedError
from promptglass.remarks import Remark
from promptglass.request.decode import decode_request
from promptglass.request.ignored import ignored_fields
from promptglass.request.locate import locate
from promptglass.request.paths import split_path
from promptglass.request.schema import CHAT_BODY, GENERATE_BODY, OPTION_TYPES
from promptglass.request.types import CHAT, GENERATE, OPENAI_CHAT, Request, Think

RULE = "field-ignored"

# Clients send these as a matter of course, and nothing is lost with them.
_BOOKKEEPING = {"title", "$schema", "$id", "strict", "additionalProperties", "user", "metadata", "store", "refusal"}
_PART_BOOKKEEPING = {"cache_control", "detail", "format", "annotations"}
_THINKING_SWITCHES = {"think", "thinking", "enable_thinking", "chat_template_kwargs", "reasoning", "reasoning_effort"}


def find(subject: Subject) -> Iterator[Finding]:
    if subject.request is None:
        return
    try:
        # A request that the model refuses may well be refused because a field was misplaced.
        request = subject.given.request if subject.given else decode_request(subject.request, subject.endpoint)
    except (OllamaError, UnsupportedError):
        return
    causes: dict[tuple[Remark, Severity], list[str]] = {}
    for path in ignored_fields(request):
        steps = split_path(path)
        # Ollama's own calls have no `type`, but every OpenAI-style client writes one.
        if steps[-1] != "type" or "tool_calls" not in steps:
            causes.setdefault(_advice(request, steps), []).append(path)
    for (fix, severity), paths in causes.items():
        keys = listed(str(split_path(path)[-1]) for path in paths)
        if paths[0].lower().startswith("tools["):
            effect = Remark("checks.schema-ignored", keys=keys)
        else:
            effect = Remark("checks.field-ignored", keys=keys, endpoint=request.endpoint)
        yield Finding(RULE, severity, locate(request.text, paths[0]), effect, fix, GIVEN)
    yield from _think_unheeded(subject)


def _advice(request: Request, steps: list[str | int]) -> tuple[Remark, Severity]:
    first, key, on_openai = str(steps[0]).lower(), str(steps[-1]), request.endpoint == OPENAI_CHAT
    if first == "tools" and len(steps) == 3 and key in ("name", "description", "parameters", "input_schema"):
        return Remark("checks.nest-in-function"), "error"
    if key in _BOOKKEEPING or (first == "messages" and len(steps) > 3 and key in _PART_BOOKKEEPING):
        return Remark("checks.harmless-keyword" if first == "tools" else "checks.harmless-field"), "info"
    if first == "tools" and len(steps) > 1:
        return Remark(
            "checks.inline-schema" if key in ("$ref", "allOf", "oneOf") else "checks.describe-keyword"
        ), "warning"
    if first == "messages" and len(steps) > 1:
        return _message_advice(key, on_openai), "warning"
    if key in _THINKING_SWITCHES:
        return Remark("checks.use-reasoning-effort" if on_openai else "checks.use-think"), "warning"
    return _top_advice(request.endpoint, key, in_options=len(steps) > 1 and first == "options"), "warning"


def _message_advice(key: str, on_openai: bool) -> Remark:
    if key in ("thinking", "reasoning", "reasoning_content"):
        return Remark("checks.rename-field", name="reasoning" if on_openai else "thinking")
    if key == "name" and not on_openai:
        return Remark("checks.rename-field", name="tool_name")
    if key == "function_call":
        return Remark("checks.rename-field", name="tool_calls")
    return Remark("checks.put-in-content")


def _top_advice(endpoint: str, key: str, *, in_options: bool) -> Remark:
    own, other = (GENERATE_BODY, CHAT_BODY) if endpoint == GENERATE else (CHAT_BODY, GENERATE_BODY)
    if key in ("system", "prompt") and endpoint != GENERATE:
        return Remark("checks.send-as-message", role="system" if key == "system" else "user")
    if key == "tool_choice":
        return Remark("checks.no-tool-choice")
    if key == "functions":
        return Remark("checks.rename-field", name="tools")
    if endpoint == OPENAI_CHAT and (key in OPTION_TYPES or key == "options"):
        return Remark("checks.use-parameter")
    if key == "max_completion_tokens" and endpoint == OPENAI_CHAT:
        return Remark("checks.rename-field", name="max_tokens")
    if key in ("max_tokens", "max_completion_tokens") or key in OPTION_TYPES:
        return Remark("checks.rename-field", name=f"options.{key if key in OPTION_TYPES else 'num_predict'}")
    if key == "response_format":
        return (
            Remark("checks.known-formats") if endpoint == OPENAI_CHAT else Remark("checks.rename-field", name="format")
        )
    if key in own.fields:
        return Remark("checks.move-to-top") if in_options else Remark("checks.other-endpoint", endpoint=CHAT)
    if key in other.fields:
        return Remark("checks.other-endpoint", endpoint=CHAT if endpoint == GENERATE else GENERATE)
    return Remark("checks.remove-field")


def _think_unheeded(subject: Subject) -> Iterator[Finding]:
    """`think` is read, but the prompt is the same as with another value."""
    given = subject.given
    if not given or given.request.think in (None, True) or given.result.mode in ("load", "raw"):
        return
    severity: Severity = "info"
    others: tuple[Think, ...]
    if given.request.think:
        others = ("low", "high")
        effect, fix = Remark("checks.think-level-unheeded"), Remark("checks.think-level-unheeded-fix")
    else:
        # With no capability, the model may not think at all, and then nothing is lost.
        severity, others = "warning" if "thinking" in subject.info.capabilities else "info", (None,)
        effect, fix = Remark("checks.think-off-unheeded"), Remark("checks.think-off-unheeded-fix")
    variants = (subject.variant(given, think=other) for other in others)
    if all(variant and variant.prompt == given.prompt for variant in variants):
        yield Finding(RULE, severity, given.request_position("think"), effect, fix, GIVEN)
