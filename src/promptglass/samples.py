"""Ready-made requests, for a first look at a template."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from promptglass.ollama.info import Info

_SYSTEM = {"role": "system", "content": "You are a concise assistant."}
_TIDE_TOOL = {
    "type": "function",
    "function": {
        "name": "get_tide",
        "description": "Get the next high tide at a port",
        "parameters": {
            "type": "object",
            "properties": {"port": {"type": "string", "description": "Name of the port"}},
            "required": ["port"],
        },
    },
}

SAMPLES: dict[str, dict[str, Any]] = {
    "hello": {"messages": [{"role": "user", "content": "Hello!"}]},
    "conversation": {
        "messages": [
            _SYSTEM,
            {"role": "user", "content": "What is the capital of Portugal?"},
            {"role": "assistant", "content": "Lisbon."},
            {"role": "user", "content": "And of Vietnam?"},
        ]
    },
    "tools": {
        "messages": [
            _SYSTEM,
            {"role": "user", "content": "When is high tide in Brest?"},
            {
                "role": "assistant",
                "content": "",
                "tool_calls": [{"function": {"name": "get_tide", "arguments": {"port": "Brest"}}}],
            },
            {"role": "tool", "tool_name": "get_tide", "content": "16:42"},
        ],
        "tools": [_TIDE_TOOL],
    },
    "thinking": {
        "messages": [
            _SYSTEM,
            {"role": "user", "content": "Is 91 prime?"},
            {"role": "assistant", "thinking": "7 times 13 is 91.", "content": "No: it is 7 × 13."},
            {"role": "user", "content": "And 97?"},
        ],
        "think": True,
    },
    "generate": {"system": _SYSTEM["content"], "prompt": "Name three rivers."},
    "fill-in-the-middle": {"prompt": "def area(radius):\n    return ", "suffix": "\n\nprint(area(2))\n"},
}


def sample_for(info: Info) -> tuple[str, dict[str, Any]]:
    """The name and body of the richest sample that the model does not refuse."""
    able = info.capabilities
    if "tools" in able and info.mode != "per-turn":
        name = "tools"
    elif "thinking" in able:
        name = "thinking"
    elif "insert" in able and not {"messages", "system"} & set(info.names):
        name = "fill-in-the-middle"
    else:
        name = "conversation"
    return name, SAMPLES[name]
