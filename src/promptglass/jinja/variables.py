"""The variables that llama-server gives a template, fitted to what it found that the template can do."""

from __future__ import annotations

from typing import Any

from promptglass.jinja.capabilities import Capabilities
from promptglass.jinja.conversation import Chat, Entry, joined, message_entry, text_parts, tool_entry, with_marks
from promptglass.jinja.engine.program import TemplateFailure
from promptglass.jinja.families import DEEPSEEK_41
from promptglass.remarks import Remark

DATES = {"datetime": "%b %d %Y", "date_string": "%d %b %Y"}

_PRESERVED_REASONING = {
    "preserve_reasoning": True,
    "preserve_thinking": True,
    "clear_thinking": False,
    "drop_thinking": False,
    "truncate_history_thinking": False,
}
SUPPLIED = frozenset((*_PRESERVED_REASONING, *DATES, "messages", "tools", "bos_token", "eos_token", "response_format"))
SUPPLIED |= {"add_generation_prompt", "enable_thinking", "reasoning_effort", "reasoning_strength"}
"""Every variable that llama-server gives to some template in some request."""

_STEPFUN = "You have access to the following functions in JSONSchema format"


def build_variables(chat: Chat, source: str, capabilities: Capabilities, *, traced: bool) -> dict[str, Any]:
    """They are made anew for each run, since a template can change them."""
    variables = {"messages": _messages(chat, source, capabilities, traced), "enable_thinking": chat.thinking}
    if chat.tools:
        tools = [tool_entry(tool) for tool in chat.tools]
        paths = (f"tools[{index}]" for index in range(len(tools)))
        variables["tools"] = (
            [with_marks(*pair, pair[1]) for pair in zip(tools, paths, strict=True)] if traced else tools
        )
    if chat.effort:
        effort = with_marks(chat.effort, "think", None) if traced else chat.effort
        variables |= {"reasoning_effort": effort, "reasoning_strength": effort}
    return variables | _PRESERVED_REASONING if chat.preserves_reasoning else variables


def _messages(chat: Chat, source: str, capabilities: Capabilities, traced: bool) -> list[Entry]:
    as_objects = any(message.tool_calls for message in chat.messages) and capabilities.object_arguments
    trimmed, typed = _STEPFUN in source, capabilities.needs_typed_content
    keeps_developer = "<|channel|>" in source
    entries = []
    for message in chat.messages:
        entry = message_entry(message, object_arguments=as_objects, trimmed=trimmed, traced=traced)
        if message.images:
            entry["content"] = _with_media(entry["content"], source, capabilities)
        if typed and isinstance(entry["content"], str):
            entry["content"] = text_parts(entry["content"])
        if message.role == "developer" and not keeps_developer:
            entry["role"] = "system"
        entries.append(entry)
    if entries and entries[0]["role"] == "system" and not capabilities.system_role:
        system = entries.pop(0)["content"]
        if entries:
            if not isinstance(system, str) or not isinstance(entries[0]["content"], str):
                problem = "[json.exception.type_error.302] type must be string, but is array"
                raise TemplateFailure(problem, None, Remark("jinja.failed", message=problem))
            entries[0]["content"] = joined(system, "\n", entries[0]["content"])
    return entries


def _with_media(parts: list[str], source: str, capabilities: Capabilities) -> Any:
    if DEEPSEEK_41 not in source:
        return joined(*parts)
    if capabilities.text_content and not capabilities.typed_content:
        return joined(*[piece for part in parts for piece in ("\n", part)][1:])
    return text_parts(*parts)
