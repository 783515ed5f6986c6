"""What a PARSER means for the prompt: the capabilities that it grants, and what it does to tools."""

from __future__ import annotations

from dataclasses import replace

from promptglass.renderers import find
from promptglass.request.types import Tool

_TOOLS = ("tools",)
_BOTH = ("tools", "thinking")
_CAPABILITIES: dict[str, tuple[str, ...]] = {
    "cogito": _BOTH,
    "cohere": _BOTH,
    "deepseek3": _BOTH,
    "functiongemma": _TOOLS,
    "gemma4": _BOTH,
    "gemma4-no-thinking": _TOOLS,
    "glimmer": _BOTH,
    "glm-4.7": _BOTH,
    "glm-ocr": _TOOLS,
    "harmony": _BOTH,
    "laguna": _BOTH,
    "lfm2": _TOOLS,
    "lfm2-thinking": _BOTH,
    "ministral": _TOOLS,
    "nemotron-3-nano": _BOTH,
    "nemotron-3.5-nano": _BOTH,
    "olmo3": _TOOLS,
    "olmo3-think": ("thinking",),
    "ornith": _BOTH,
    "passthrough": (),
    "poolside-v1": _BOTH,
    "qwen3": _TOOLS,
    "qwen3-coder": _TOOLS,
    "qwen3-thinking": _BOTH,
    "qwen3-vl-instruct": _TOOLS,
    "qwen3-vl-thinking": _BOTH,
    "qwen3.5": _BOTH,
}
PARSER_NAMES = tuple(_CAPABILITIES)

_HARMONY_BUILT_INS = frozenset({"browser.open", "browser.search", "browser.find", "python"})
_SEPARATORS = str.maketrans(" -.", "___")


def parser_capabilities(name: str) -> tuple[str, ...]:
    """Ollama ignores a parser that it does not know, so that one grants nothing."""
    return _CAPABILITIES.get(name, ())


def usual_parser(renderer_name: str) -> str:
    """The parser that goes with a renderer; empty for an unknown renderer."""
    renderer = find(renderer_name)
    return renderer.parser if renderer else ""


def prepare_tools(parser_name: str, tools: list[Tool] | None) -> list[Tool] | None:
    """The tools as the template or renderer gets them. Only harmony edits them: each name becomes an identifier.

    Earlier calls in the conversation keep the names that they were sent with.
    """
    if parser_name != "harmony" or not tools:
        return tools
    last_suffix: dict[str, int] = {}
    prepared = []
    for tool in tools:
        name = tool.function.name
        if name in _HARMONY_BUILT_INS:
            last_suffix.setdefault(name, 1)
        elif name:
            name = _unused(_identifier(name), last_suffix)
        same = name == tool.function.name
        prepared.append(tool if same else replace(tool, function=replace(tool.function, name=name)))
    return prepared


def _identifier(name: str) -> str:
    if name.isascii() and name.isidentifier():
        return name
    kept = "".join([c for c in name.translate(_SEPARATORS) if c.isalpha() or c.isdecimal() or c in "_$"]) or "unnamed"
    return f"_{kept}" if kept[0] in "0123456789" else kept


def _unused(stem: str, last_suffix: dict[str, int]) -> str:
    """Take the first free one of `stem`, `stem_2`, `stem_3`... The keys of `last_suffix` are the names taken."""
    name = stem
    while name in last_suffix:
        last_suffix[stem] += 1
        name = f"{stem}_{last_suffix[stem]}"
    last_suffix[name] = 1
    return name
