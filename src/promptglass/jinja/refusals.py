"""The requests that Ollama or llama-server turn down before a template runs, and the form of llama-server's errors."""

from __future__ import annotations

import json

from promptglass.errors import OllamaError, Position
from promptglass.go.json import marshal
from promptglass.go.strings import quote
from promptglass.jinja.conversation import received
from promptglass.jinja.engine.text import decode
from promptglass.remarks import Remark
from promptglass.request.types import Json, Message, Tool
from promptglass.request.wire import tool_json


def server_error(status: int, message: str, hint: Remark, position: Position | None = None) -> OllamaError:
    """Ollama passes on the whole body of llama-server's answer."""
    error = {"code": status, "message": message, "type": "invalid_request_error" if status == 400 else "server_error"}
    return OllamaError(status, _dump({"error": error}), position, hint)


def _dump(value: Json, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))


def _is_audio(data: bytes) -> bool:
    is_wave = data[:4] == b"RIFF" and data[8:12] == b"WAVE"
    return is_wave or data[:3] == b"ID3" or data[:2] >= b"\xff\xe0"


def check_request(messages: list[Message], tools: list[Tool], format: Json, projector: bool | None) -> None:
    if format not in (None, "", "json") and not isinstance(format, dict):
        sent = quote(marshal(format, escape_html=False))
        raise OllamaError(500, f'invalid format: {sent}; expected "json" or a valid JSON Schema object')
    if projector is False and (media := next((message.images for message in messages if message.images), None)):
        advice = "hint: if this is unexpected, you may need to provide the mmproj"
        kind = "audio" if _is_audio(media[0]) else "image"
        raise server_error(500, f"{kind} input is not supported - {advice}", Remark("jinja.no-projector"))
    for index, tool in enumerate(tools):
        if tool.type != "function":
            sent_tools = received([tool_json(tool) for tool in tools])
            problem = f"Unsupported tool type: {_dump(sent_tools[index])}; tools = {_dump(sent_tools, 2)}"
            raise server_error(500, decode(f"Failed to parse tools: {problem}"), Remark("jinja.tool-type", index=index))
    if messages and messages[-1].role == "assistant":
        if len(messages) > 1 and messages[-2].role == "assistant":
            problem = "Cannot have 2 or more assistant messages at the end of the list."
            raise server_error(400, problem, Remark("jinja.continued"))
        if messages[-1].tool_calls:
            problem = "Cannot continue an assistant message that contains tool calls."
            raise server_error(400, problem, Remark("jinja.continued"))
