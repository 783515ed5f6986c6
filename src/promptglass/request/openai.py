"""A /v1/chat/completions body, converted to the /api/chat request that Ollama makes of it."""

from __future__ import annotations

import re
from types import SimpleNamespace
from typing import Any

from promptglass.go.json import marshal
from promptglass.go.strings import SPACE, quote, to_lower
from promptglass.remarks import Remark
from promptglass.request import tree
from promptglass.request.faults import Fault
from promptglass.request.schema import ANYTHING, ARGUMENTS, BOOLEAN, EVERY_ENDPOINT, INTEGER, TOOL
from promptglass.request.shapes import STRING, Custom, Fields, Scalar, Shape, Slice, Struct, Verbatim, decode_float
from promptglass.request.types import CalledFunction, Json, Message, Request, Think, ToolCall
from promptglass.request.values import decode_base64
from promptglass.request.wire import tool_json

_EFFORTS: dict[str, Think] = {
    "minimal": "low",
    "low": "low",
    "medium": "medium",
    "high": "high",
    "xhigh": "max",
    "ultra": "max",
    "max": "max",
    "none": False,
}
_GO_TYPES = {type(None): "<nil>", float: "float64", bool: "bool", dict: "map[string]interface {}"}
_SAMPLING = ("temperature", "frequency_penalty", "presence_penalty", "top_p")


def _record(go_type: str, shapes: dict[str, Shape], *, pointer: bool = False) -> Struct:
    """A struct whose attributes are its keys, each at first what null decodes to."""

    def make() -> SimpleNamespace:
        return SimpleNamespace(**{key: shape.decode(None, None, 0) for key, shape in shapes.items()})

    fields: Fields = {key: (key, shape) for key, shape in shapes.items()}
    return Struct(make, go_type, fields, pointer=pointer)


_FUNCTION = _record(
    r'struct { Name string "json:\"name\""; Arguments string "json:\"arguments\"" }',
    {"name": STRING, "arguments": STRING},
)
_CALL = _record("openai.ToolCall", {"id": STRING, "index": INTEGER, "type": STRING, "function": _FUNCTION})
_MESSAGE = _record(
    "openai.Message",
    {
        **dict.fromkeys(["role", "reasoning", "name", "tool_call_id"], STRING),
        "content": ANYTHING,
        "tool_calls": Slice(_CALL, "[]openai.ToolCall"),
    },
)
_JSON_SCHEMA = _record("openai.JsonSchema", {"schema": Verbatim()}, pointer=True)
_TOOLS = Slice(TOOL, "[]api.Tool")
OPENAI_BODY = _record(
    "openai.ChatCompletionRequest",
    {
        **{key: shape for key, (_, shape) in EVERY_ENDPOINT.items()},
        **dict.fromkeys(_SAMPLING, Custom(decode_float)),
        "messages": Slice(_MESSAGE, "[]openai.Message"),
        "tools": _TOOLS,
        "stream_options": _record("openai.StreamOptions", {"include_usage": BOOLEAN}, pointer=True),
        "max_tokens": INTEGER,
        "seed": INTEGER,
        "stop": ANYTHING,
        "response_format": _record(
            "openai.ResponseFormat", {"type": STRING, "json_schema": _JSON_SCHEMA}, pointer=True
        ),
        "reasoning": _record("openai.Reasoning", {"effort": STRING}, pointer=True),
        "reasoning_effort": Scalar(str, "string", pointer=True),
    },
)


def _fault(message: str, hint: Remark | None, *steps: str | int) -> Fault:
    fault = Fault(message, hint)
    fault.steps += steps
    return fault


def convert(body: SimpleNamespace) -> Request:
    if not body.messages:
        raise _fault("[] is too short - 'messages'", Remark("request.no-messages"), "messages")
    # Where an id repeats, the last message that has it names the tool, with the first such call.
    tool_names = {call.id: call.function.name for sent in body.messages for call in reversed(sent.tool_calls or ())}
    messages: list[Message] = []
    for index, sent in enumerate(body.messages):
        try:
            _add_message(messages, sent, index, tool_names)
        except Fault as fault:
            fault.steps[:0] = ["messages", index]
            raise
    # Ollama sends the converted request through JSON once more, which turns empty lists into missing ones.
    tools = tree.parse(marshal([tool_json(tool) for tool in body.tools]))[0] if body.tools else None
    return Request(
        model=body.model,
        messages=messages,
        tools=_TOOLS.decode(tools, None, 1),
        think=_think(body),
        options=_options(body),
        format=_format(body.response_format),
        top_logprobs=body.top_logprobs,
    )


def _add_message(messages: list[Message], sent: SimpleNamespace, index: int, tool_names: dict[str, str]) -> None:
    role, content = to_lower(sent.role), sent.content
    if isinstance(content, list):
        messages += (_part_message(part, role, index, number) for number, part in enumerate(content))
        if not (messages and sent.tool_calls):
            return
    elif isinstance(content, str) or sent.tool_calls is not None:
        messages.append(Message(role, content if isinstance(content, str) else "", origin=index))
    else:
        hint = Remark("request.content-missing")
        raise _fault(f"invalid message content type: {_GO_TYPES[type(content)]}", hint, "content")
    last = messages[-1]
    last.tool_calls = [_tool_call(call, number) for number, call in enumerate(sent.tool_calls or ())] or None
    last.thinking, last.tool_call_id = sent.reasoning, sent.tool_call_id
    named = role == "tool" and isinstance(content, str | list)
    last.tool_name = (sent.name or (sent.tool_call_id and tool_names.get(sent.tool_call_id, ""))) if named else ""


def _part_message(part: Json, role: str, index: int, number: int) -> Message:
    """Each part of a message becomes a message of its own."""
    try:
        match part:
            case {"type": "text", "text": str(text)}:
                return Message(role, text, origin=index)
            case {"type": "image_url", "image_url": str(url) | {"url": str(url)}}:
                return Message(role, images=[_image(url)], origin=index)
            case {"type": "input_audio"}:
                return Message(role, images=[_audio(part.get("input_audio"))], origin=index)
        raise Fault("invalid message format", Remark("request.part-types"))
    except Fault as fault:
        fault.steps += ["content", number]
        raise


def _image(url: str) -> bytes:
    hint = Remark("request.image-url")
    if url.startswith(("http://", "https://")):
        raise Fault("image URLs are not currently supported, please use base64 encoded data instead", hint)
    if prefix := re.match(r"data:(image/(jpe?g|png|webp))?;base64,", url):
        try:
            return decode_base64(url[prefix.end() :])
        except Fault as fault:
            hint = fault.hint or hint
    raise Fault("invalid image input", hint)


def _audio(audio: Json) -> bytes:
    if not isinstance(audio, dict):
        raise Fault("invalid input_audio format")
    if not isinstance(audio.get("data"), str):
        raise Fault("invalid input_audio format: missing data")
    try:
        return decode_base64(audio["data"])
    except Fault as fault:
        raise Fault(f"invalid input_audio base64 data: {fault.message}", fault.hint) from None


def _tool_call(sent: SimpleNamespace, number: int) -> ToolCall:
    function = CalledFunction(name=sent.function.name)
    try:
        value, rest = tree.parse(sent.function.arguments)
        function.sent_arguments = ARGUMENTS.decode(value, None, 6)
        if not rest:
            return ToolCall(sent.id, function)
    except (ValueError, Fault):
        pass
    steps = ("tool_calls", number, "function", "arguments")
    raise _fault("invalid tool call arguments", Remark("request.arguments-text"), *steps)


def _think(body: SimpleNamespace) -> Think:
    effort = body.reasoning.effort if body.reasoning else body.reasoning_effort
    if effort and effort not in _EFFORTS:
        *most, last = map(quote, _EFFORTS)
        message = f"invalid reasoning value: {quote(effort)} (must be {', '.join(most)}, or {last})"
        raise _fault(message, None, "reasoning" if body.reasoning else "reasoning_effort")
    return _EFFORTS.get(effort)


def _options(body: SimpleNamespace) -> dict[str, Json]:
    """Only the options that bear on the prompt or on a check."""
    options: dict[str, Json] = {"num_predict": float(body.max_tokens)} if body.max_tokens else {}
    stops = body.stop if isinstance(body.stop, list) else [body.stop]
    if texts := [stop for stop in stops if isinstance(stop, str)]:
        options["stop"] = texts
    return options


def _format(wanted: Any) -> Json:
    kind = wanted and to_lower(wanted.type.strip(SPACE))
    if kind == "json_schema" and wanted.json_schema:
        return wanted.json_schema.schema
    return "json" if kind == "json_object" else None
