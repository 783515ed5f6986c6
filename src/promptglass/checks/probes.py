"""The built-in conversations that bring out faults which a lone "hi" never meets.

Every text in them is different, and several continue one another, so that rules can compare a turn with the next.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from promptglass.ollama.info import Info

Body = dict[str, Any]


class Probe(NamedTuple):
    body: Body
    needs: frozenset[str]
    """The capabilities without which Ollama refuses it."""


def _tool(name: str, description: str, **properties: Body) -> Body:
    parameters = {"type": "object", "required": list(properties)[:1], "properties": properties}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def _call(call_id: str, name: str, **arguments: Any) -> Body:
    return {"id": call_id, "function": {"name": name, "arguments": arguments}}


def _calling(*calls: Body, **fields: str) -> Body:
    return {"role": "assistant", "content": "", **fields, "tool_calls": list(calls)}


def _result(call: Body, content: str) -> Body:
    return {"role": "tool", "content": content, "tool_name": call["function"]["name"], "tool_call_id": call["id"]}


def _chat(*messages: Body, **fields: Any) -> Probe:
    needs = {"completion", *(need for key, need in (("tools", "tools"), ("think", "thinking")) if key in fields)}
    return Probe({"messages": list(messages), **fields}, frozenset(needs))


_TOOLS = [
    _tool("next_ferry", "Find the next sailing", port={"type": "string", "description": "Where it leaves from"}),
    _tool("tide_height", "Read the tide gauge", gauge={"type": "string", "description": "Which gauge to read"}),
]
_BOOKING = _tool(
    "book_crossing",
    "Reserve places on a sailing",
    deck={"type": "string", "description": "Where to sit", "enum": ["saloon", "promenade"]},
    names={"type": "array", "description": "Who is travelling", "items": {"type": "string"}},
    vehicle={
        "type": "object",
        "description": "What they are driving",
        "properties": {"number_plate": {"type": "string", "description": "As registered"}},
    },
)
_CHOICES = _tool(
    "find_cabin",
    "Look for a free cabin",
    berths={"description": "How many beds", "anyOf": [{"type": "integer"}, {"type": "null"}]},
    view={"type": ["string", "null"], "description": "What the window faces"},
)
_CLOCK = _tool("harbour_clock", "Tell the local time")

_SYSTEM = {"role": "system", "content": "You work at a harbour office."}
_QUESTION = {"role": "user", "content": "When can I sail from Oban?"}
ANSWER = {"role": "assistant", "content": "There is a boat at noon."}
FOLLOW_UP = {"role": "user", "content": "Does it take bicycles?"}
_THOUGHT = "The timetable will say."

_FERRY = _call("call_f3rry001", "next_ferry", port="Oban North Pier")
_TIDE = _call("call_t1de0002", "tide_height", gauge="Kerrera Sound")
_BOOK = _call("call_b00k0003", "book_crossing", deck="saloon", names=["Ada", "Bo"], vehicle={"number_plate": "SB12"})
_FERRY_RESULT = _result(_FERRY, "Departs 12:00")
_TIDE_RESULT = _result(_TIDE, "3.1 metres and rising")
_FIRST_STEP = (_SYSTEM, _QUESTION, _calling(_FERRY), _FERRY_RESULT)

# Simplest first: a fault is reported on the first probe that shows it.
PROBES: dict[str, Probe] = {
    "user": _chat(_QUESTION),
    "system": _chat(_SYSTEM, _QUESTION),
    "second-turn": _chat(_SYSTEM, _QUESTION, ANSWER, FOLLOW_UP),
    "short-messages": _chat(_QUESTION | {"content": "Hi"}, ANSWER | {"content": "Yes?"}, FOLLOW_UP | {"content": "?"}),
    "late-system": _chat(_SYSTEM, _QUESTION, ANSWER, {"role": "system", "content": "Now be very brief."}, FOLLOW_UP),
    "tools": _chat(_QUESTION, tools=_TOOLS),
    "system-and-tools": _chat(_SYSTEM, _QUESTION, tools=_TOOLS),
    "tool-result": _chat(*_FIRST_STEP, tools=_TOOLS),
    "text-and-call": _chat(_SYSTEM, _QUESTION, _calling(_FERRY, content="Let me look."), _FERRY_RESULT, tools=_TOOLS),
    "parallel-calls": _chat(_SYSTEM, _QUESTION, _calling(_FERRY, _TIDE), _FERRY_RESULT, _TIDE_RESULT, tools=_TOOLS),
    "second-tool-step": _chat(*_FIRST_STEP, _calling(_TIDE), _TIDE_RESULT, tools=_TOOLS),
    "turn-after-tools": _chat(*_FIRST_STEP, ANSWER, FOLLOW_UP, tools=_TOOLS),
    "nested-parameters": _chat(_SYSTEM, _QUESTION, tools=[_BOOKING]),
    "nested-arguments": _chat(_SYSTEM, _QUESTION, _calling(_BOOK), _result(_BOOK, "Reserved"), tools=[_BOOKING]),
    "any-of-parameter": _chat(_SYSTEM, _QUESTION, tools=[_CHOICES]),
    "no-parameters": _chat(_SYSTEM, _QUESTION, tools=[_CLOCK]),
    "thinking-on": _chat(_SYSTEM, _QUESTION, think=True),
    "thinking-off": _chat(_SYSTEM, _QUESTION, think=False),
    "thinking-history": _chat(_SYSTEM, _QUESTION, ANSWER | {"thinking": _THOUGHT}, FOLLOW_UP, think=True),
    "thinking-prefill": _chat(_SYSTEM, _QUESTION, ANSWER | {"thinking": _THOUGHT}, think=True),
    "thinking-and-call": _chat(
        _SYSTEM, _QUESTION, _calling(_FERRY, thinking=_THOUGHT), _FERRY_RESULT, tools=_TOOLS, think=True
    ),
    "fill-in-the-middle": Probe(
        {"prompt": "def fare(miles):\n    return ", "suffix": "\n\nprint(fare(3))"}, frozenset({"completion", "insert"})
    ),
}


def probes_for(info: Info) -> dict[str, Body]:
    """The probes that a model claims to handle, by name. The bodies are shared: copy one before changing it."""
    capabilities = set(map(str, info.capabilities))
    return {name: probe.body for name, probe in PROBES.items() if probe.needs <= capabilities}
