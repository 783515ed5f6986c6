"""ChatML turns, and the ways of offering tools and returning their results that Qwen began."""

from __future__ import annotations

from collections.abc import Sequence

from promptglass.renderers.conversation import ImageTags, Messages
from promptglass.renderers.notation import spaced_json
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Tool
from promptglass.request.wire import tool_json

START = "<|im_start|>"
END = "<|im_end|>\n"
SYSTEM = f"{START}system\n"
ASSISTANT = f"{START}assistant\n"

TOOLS_INTRODUCTION = (
    "# Tools\n\nYou may call one or more functions to assist with the user query.\n\n"
    "You are provided with function signatures within <tools></tools> XML tags:\n<tools>\n"
)


def write_turn(out: Prompt, role: str, content: str) -> None:
    out.show("content", f"{START}{role}\n", content, END)


def write_result(out: Prompt, content: str, role_before: str, role_after: str) -> None:
    """Neighbouring results share one user turn."""
    opening = "\n<tool_response>\n" if role_before == "tool" else f"{START}user\n<tool_response>\n"
    out.show("content", opening, content, "\n</tool_response>" if role_after == "tool" else f"\n</tool_response>{END}")


def last_query(messages: Messages, trim: str) -> int:
    """The last user message that is more than a result wrapped by the client; past the end if there is none."""
    for i in reversed(range(len(messages))):
        if messages[i].role == "user":
            content = ImageTags().add(messages[i]).strip(trim)
            if not (content.startswith("<tool_response>") and content.endswith("</tool_response>")):
                return i
    return len(messages)


def write_tool_lines(out: Prompt, tools: Sequence[Tool]) -> None:
    for tool in out.tools(tools):
        out.show("", "", spaced_json(tool_json(tool)), "\n")
