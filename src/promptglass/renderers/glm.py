"""GLM-4.7 and GLM-OCR: a marker opens each turn and nothing closes it."""

from __future__ import annotations

from collections.abc import Sequence

from promptglass.go.json import marshal
from promptglass.go.strings import SPACE
from promptglass.renderers.chatml import TOOLS_INTRODUCTION, write_tool_lines
from promptglass.renderers.conversation import ImageTags, Messages, roles_of, thinks
from promptglass.renderers.notation import key_value_tags
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool

_INSTRUCTIONS = (
    "</tools>\n\nFor each function call, output the function name and arguments within the following XML format:\n"
    "<tool_call>{function-name}<arg_key>{arg-key-1}</arg_key><arg_value>{arg-value-1}</arg_value>"
    "<arg_key>{arg-key-2}</arg_key><arg_value>{arg-value-2}</arg_value>...</tool_call>"
)


def glm47(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    _write_header(out, tools)
    roles = roles_of(messages)
    for i, message in enumerate(out.messages(messages)):
        if message.role in ("user", "system"):
            out.show("content", f"<|{message.role}|>", message.content)
        elif message.role == "tool":
            opening = "<tool_response>" if roles[i - 1] == "tool" else "<|observation|><tool_response>"
            out.show("content", opening, message.content, "</tool_response>")
        elif message.role == "assistant":
            out.show("thinking", "<|assistant|><think>" if message.thinking else "<|assistant|>", message.thinking)
            out.show("content", "</think>", message.content)
            _write_calls(out, message, "<tool_call>")
    out.write("<|assistant|><think>" if thinks(think, default=True) else "<|assistant|></think>")


def ocr(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    """The same markers on lines of their own, with images, and with `/nothink` when thinking is turned off."""
    _write_header(out, tools)
    roles = roles_of(messages)
    images = ImageTags()
    for i, message in enumerate(out.messages(messages)):
        if message.role == "user":
            out.show("content", "<|user|>\n", images.add(message))
            if think is False and not message.content.endswith("/nothink"):
                out.show_think("/nothink")
        elif message.role == "system":
            out.show("content", "<|system|>\n", message.content, "\n")
        elif message.role == "tool":
            opening = "\n<tool_response>\n" if roles[i - 1] == "tool" else "<|observation|>\n<tool_response>\n"
            out.show("content", opening, images.add(message), "\n</tool_response>\n")
        elif message.role == "assistant":
            out.show("thinking", "<|assistant|>\n<think>", message.thinking.strip(SPACE), "</think>")
            if message.content:
                out.show("content", "\n", message.content.strip(SPACE))
            _write_calls(out, message, "\n<tool_call>")
            out.write("\n")
    out.write("<|assistant|>\n<think></think>\n" if think is False else "<|assistant|>\n")


def _write_header(out: Prompt, tools: Sequence[Tool]) -> None:
    out.write("[gMASK]<sop>")
    if tools:
        out.write(f"<|system|>\n{TOOLS_INTRODUCTION}")
        write_tool_lines(out, tools)
        out.write(_INSTRUCTIONS)


def _write_calls(out: Prompt, message: Message, opening: str) -> None:
    for call in out.calls(message):
        out.show("function.name", opening, call.function.name)
        out.show("function.arguments", "", key_value_tags(call, marshal), "</tool_call>")
