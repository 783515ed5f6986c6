"""What llama-server infers about a template of no known family, by comparing renderings of made-up conversations.

The reasoning tags decide whether `enable_thinking` is on by default, and what precedes a message that the model is to
continue. The tool call format decides whether schemas are read, and whether llama-server starts at all.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from promptglass.jinja.capabilities import Capabilities
from promptglass.jinja.conversation import Entry
from promptglass.jinja.differences import differing, is_marker, segments
from promptglass.jinja.engine.text import SPACE

Render = Callable[..., str | None]
"""Takes the template's variables, and gives None if it fails."""

_THOUGHT = "REASON_PART I am thinking END_R"
_USER = {"role": "user", "content": "U_USER_MSG Hello END_U"}
_ANSWER = {"role": "assistant", "content": "A_ASST_MSG I can help END_A"}
_REASONED = _ANSWER | {"reasoning_content": _THOUGHT}
_FUNCTION = "FFF_FIRST_FUN_F"
_ARGUMENTS = {"AA_ARG_FST_AA": "First", "BB_ARG_SND_BB": "Second"}
_SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "string", "description": f"{nth} argument"} for name, nth in _ARGUMENTS.items()},
    "required": [],
}
_TOOLS = [
    {"type": "function", "function": {"name": name, "description": f"Test function {word}", "parameters": _SCHEMA}}
    for name, word in ((_FUNCTION, "foo"), ("SSS_SECOND_FUN_S", "bar"))
]
_ANCHOR = 64
_OCCURRENCES = 8
_CLOSERS = {"<": ">", "[": "]"}


class Reasoning(NamedTuple):
    found: bool = False
    start: str = ""
    end: str = ""


def _calling(*values: str, **fields: str | None) -> Entry:
    function = {"name": _FUNCTION, "arguments": dict(zip(_ARGUMENTS, values, strict=True))}
    return {
        "role": "assistant",
        **fields,
        "tool_calls": [{"id": "call00001", "type": "function", "function": function}],
    }


def written_call(render: Render) -> str:
    """What the template writes for a tool call, or nothing."""
    turns = (_ANSWER, _calling("XXXX", "YYYY", content=""))
    answer, call = (render(messages=[_USER, turn], tools=_TOOLS, enable_thinking=True) for turn in turns)
    return "" if answer is None or call is None else differing(answer, call)[1]


def _looks_like_json(call: str) -> bool:
    return re.search(rf'[{{:]\s*"{_FUNCTION}"', call, re.ASCII) is not None


def lacks_opening_marker(call: str) -> bool:
    """Whether no marker comes before the function's name, so that llama-server expects every answer to be a call."""
    return not _looks_like_json(call) and not any(map(is_marker, segments(call.partition(_FUNCTION)[0])))


def is_broken_json(call: str) -> bool:
    """Whether a written call looks like JSON to llama-server, which then fails to parse it."""
    if not _looks_like_json(call):
        return False
    try:
        json.loads(call[call.index("{") : call.rindex("}") + 1])
    except (ValueError, RecursionError):
        return True
    return False


def infer_reasoning(source: str, render: Render, capabilities: Capabilities) -> Reasoning:
    reasoning = _from_switch(render, _from_history(render))
    turn = _calling("VVVV", "XXXX", content=None, reasoning_content=_THOUGHT)
    calling = render(messages=[_USER, turn], tools=_TOOLS, enable_thinking=True)
    if calling and _THOUGHT in calling:
        answering = render(messages=[_USER, _REASONED], tools=_TOOLS, enable_thinking=True)
        if answering is not None and _THOUGHT not in answering and capabilities.tool_calls:
            start, end = _tags_around(calling, padded=False)
            reasoning = Reasoning(True, start or reasoning.start, end)
    return _corrected(source, reasoning)


def _marker_end(text: str, start: int) -> int:
    """The end of the marker that starts here and of the white space after it, or 0."""
    end = text.find(_CLOSERS[text[start]], start) + 1 if text[start : start + 1] in _CLOSERS else 0
    return end and len(text) - len(text[end:].lstrip(SPACE))


def _tags_around(output: str, *, padded: bool) -> tuple[str, str]:
    """The markers on both sides of the thought, or else only the one after it."""
    fallback = None
    for thought in islice(re.finditer(_THOUGHT, output), _OCCURRENCES):
        at, after = thought.span()
        marker = len(output) - len(output[after:].lstrip(SPACE))
        end = _marker_end(output, marker)
        before = output[:at].rstrip(SPACE)
        opener = {">": "<", "]": "["}.get(before[-1:])
        start = before.find(opener, before.rfind(before[-1], 0, -1) + 1) if opener else -1
        if end and start >= 0:
            return output[start:at], output[after if padded else marker : end]
        fallback = output[marker:end] if fallback is None else fallback
    return "", fallback or ""


def _from_history(render: Render) -> Reasoning:
    """What surrounds the thought of an earlier answer."""
    reasoned = render(messages=[_USER, _REASONED], enable_thinking=True)
    if not reasoned or _THOUGHT not in reasoned:
        return Reasoning()
    plain = render(messages=[_USER, _ANSWER], enable_thinking=True)
    if plain is None or _THOUGHT not in differing(plain, reasoned)[1]:
        return Reasoning()
    start, end = _tags_around(reasoned, padded=True)
    return Reasoning(bool(end), start, end)


def _visible(text: str) -> list[str]:
    return [segment for segment in segments(text) if segment.strip(SPACE)]


def _from_switch(render: Render, known: Reasoning) -> Reasoning:
    """What `enable_thinking` adds to the generation prompt, on or off."""
    off, on = (render(messages=[_USER], add_generation_prompt=True, enable_thinking=flag) for flag in (False, True))
    if off is None or on is None:
        return known
    only_off, only_on = differing(off, on)
    closer, opener = only_off.strip(SPACE), only_on.strip(SPACE)
    if opener and not closer:
        return Reasoning(True, only_on, known.end) if on.endswith(opener) and not known.start else known
    if closer and not opener and off.endswith(closer) and not known.end:
        before, last = ["", *_visible(off)][-2:]
        return Reasoning(True, before if last == closer and is_marker(before) else known.start, only_off)
    if opener and closer:
        # They differ in several places: see whether one ends as the other does, followed by two markers.
        for base, longer in ((on, off), (off, on)):
            _, anchor, extra = longer.rpartition(base[-_ANCHOR:])
            tags = _visible(extra)
            if anchor and len(tags) == 2 and all(map(is_marker, tags)):
                return Reasoning(True, known.start or tags[0], known.end or tags[1])
    return known


def _corrected(source: str, reasoning: Reasoning) -> Reasoning:
    """llama-server overrules what it inferred for some templates, which it knows by their text."""
    cuts_thoughts = "content.split('</think>')" in source
    if cuts_thoughts and not reasoning.found and "reasoning_content" not in source and "<SPECIAL_12>" not in source:
        reasoning = Reasoning(True, "<think>", "</think>")
    if "Write your thoughts between <think></think> and write your response between <response></response>" in source:
        reasoning = Reasoning(True, "<think>", "</think>")
    if all(word in source for word in ("<SPECIAL_10>", "<SPECIAL_11>", "<SPECIAL_12>", "<TOOL_RESPONSE>")):
        reasoning = Reasoning(True, "<think>\n", "</think>")
    if "laguna_glm_thinking" in source:
        reasoning = Reasoning(reasoning.found, reasoning.start.strip(SPACE), reasoning.end.strip(SPACE))
    return reasoning
