"""A request body to a `Request`, or to the error with which Ollama refuses it."""

from __future__ import annotations

from typing import Any

from promptglass.errors import InputError, OllamaError, Position, UnsupportedError
from promptglass.go.strings import to_lower
from promptglass.remarks import Remark
from promptglass.request import tree
from promptglass.request.body import Body, body_text
from promptglass.request.faults import Fault, refusal
from promptglass.request.schema import CHAT_BODY, GENERATE_BODY
from promptglass.request.shapes import Struct, fold
from promptglass.request.types import CHAT, ENDPOINTS, GENERATE, OPENAI_CHAT, Request

_OTHER_ENDPOINTS = (
    *("/api/embed", "/api/embeddings", "/v1/embeddings"),
    *("/v1/completions", "/v1/responses", "/v1/messages", "/v1/audio/transcriptions"),
)
_USUAL_ROLES = frozenset({"system", "user", "assistant", "tool"})


def decode_request(body: Body, endpoint: str | None = None) -> Request:
    """Decode JSON text or bytes, a mapping, or a bare list of messages. With no endpoint, infer it."""
    text, notes = body_text(body)
    value, rest = read_value(text, endpoint)
    if rest:
        notes += (Remark("request.text-after", line=text.count("\n", 0, text.rindex(rest)) + 1),)
    chosen = endpoint or infer_endpoint(value)
    if chosen == OPENAI_CHAT and not endpoint:
        notes += (Remark("request.openai-inferred", key=_openai_keys(value)[0]),)
    try:
        request = _decode(value, chosen)
    except Fault as fault:
        error = fault.located(text)
        if chosen == CHAT and error.hint and _suits_openai(value, fault):
            error.hint = Remark("request.try-openai", hint=error.hint)
        raise error from None
    if not 0 <= request.top_logprobs <= 20:
        raise refusal(text, "top_logprobs", "top_logprobs must be between 0 and 20")
    request.endpoint, request.text, request.notes = chosen, text, notes
    return request


def read_value(text: str, endpoint: str | None) -> tuple[Any, str]:
    """The body's tree, and the text after it."""
    if endpoint and endpoint not in ENDPOINTS:
        error = UnsupportedError if endpoint in _OTHER_ENDPOINTS else InputError
        raise error(Remark("request.other-endpoint", endpoint=endpoint, known=", ".join(ENDPOINTS)))
    try:
        value, rest = tree.parse(text)
    except ValueError:
        from promptglass.request.syntax import check_syntax

        check_syntax(text)
        message = "EOF" if endpoint == OPENAI_CHAT else "missing request body"
        raise OllamaError(400, message, Position("request", text, 0, 0), Remark("request.empty")) from None
    return (("messages", value),) if type(value) is list and endpoint != GENERATE else value, rest


def infer_endpoint(value: Any) -> str:
    keys = dict(value).keys() if type(value) is tuple else ()
    if not keys or keys <= CHAT_BODY.fields.keys():
        return CHAT
    folded = set(map(fold, keys))
    if "prompt" in folded and "messages" not in folded:
        return GENERATE
    return OPENAI_CHAT if _openai_keys(value) else CHAT


def _openai_keys(value: Any) -> list[str]:
    only_there = body_shape(OPENAI_CHAT).fields.keys() - CHAT_BODY.fields.keys()
    return [key for key, _ in value if fold(key) in only_there]


def body_shape(endpoint: str) -> Struct:
    if endpoint == OPENAI_CHAT:
        from promptglass.request.openai import OPENAI_BODY

        return OPENAI_BODY
    return CHAT_BODY if endpoint == CHAT else GENERATE_BODY


def _decode(value: Any, endpoint: str) -> Request:
    body = body_shape(endpoint).decode(value, None, 0)
    if endpoint == OPENAI_CHAT:
        from promptglass.request.openai import convert

        return convert(body)
    request: Request = body
    for index, message in enumerate(request.messages or ()):
        message.origin = index
        if message.role not in _USUAL_ROLES:
            message.role = to_lower(message.role)
    return request


def _suits_openai(value: Any, fault: Fault) -> bool:
    """Whether /v1 would take the body by reading the part at fault, not by passing over it."""
    try:
        _decode(value, OPENAI_CHAT)
    except Fault:
        return False
    return all(tuple(fault.steps[: len(steps)]) != steps for steps in body_shape(OPENAI_CHAT).skipped(value, ()))
