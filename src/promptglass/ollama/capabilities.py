"""What Ollama believes that each kind of template can do. It judges by names and substrings, not by behaviour."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptglass.ollama.template import GoTemplate

_RESULT_SIGNS = (
    *("tool_response", "tool_results", "ipython"),
    *(f"{role} == {tool}" for role in ("role']", 'role"]', "message.role") for tool in ("'tool'", '"tool"')),
)


def go_capabilities(template: GoTemplate) -> frozenset[str]:
    has = {"tools": "tools" in template.names, "insert": "suffix" in template.names}
    has["thinking"] = all(template.thinking_tags)
    return frozenset(name for name, present in has.items() if present)


def chat_capabilities(source: str) -> frozenset[str]:
    splits_at_tag = _mentions(source, "content.split('</think>')", 'content.split("</think>")')
    has = {
        "tools": _mentions(source, "tools", "tool_call"),
        "thinking": ("<think>" in source and "</think>" in source)
        or (splits_at_tag and not _mentions(source, "reasoning_content", "<SPECIAL_12>")),
    }
    return frozenset(name for name, present in has.items() if present)


def go_round_trip(template: GoTemplate) -> bool:
    """Whether it seems to write both tool calls and their results."""
    return {"tools", "toolcalls"} <= set(template.names) and _mentions(
        template.source, 'eq .Role "tool"', "tool_response", "TOOL_RESULTS"
    )


def chat_round_trip(source: str) -> bool:
    return _mentions(source, "tool_calls", "assistant_tool_call") and _mentions(source, *_RESULT_SIGNS)


def _mentions(source: str, *signs: str) -> bool:
    return any(sign in source for sign in signs)
