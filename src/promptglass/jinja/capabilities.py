"""What llama-server concludes about a template by watching which values it touches in made-up conversations.

The conversations are llama-server's own, to the letter, since a template may react to any part of them.
"""

from __future__ import annotations

import datetime
from functools import cached_property, reduce
from operator import getitem
from typing import Any, NamedTuple

from promptglass.errors import UnsupportedError
from promptglass.jinja.conversation import Entry, text_parts, with_marks
from promptglass.jinja.engine.program import Program, TemplateFailure
from promptglass.jinja.engine.state import STEPS, State
from promptglass.remarks import Remark

PROBE_TIME = datetime.datetime(2026, 1, 15, 12)
PROBE_STEPS = STEPS // 10

_USER = {"role": "user", "content": "User message"}
_MARKER = "STRING_MARKER"
_TOOL = {
    "name": "tool",
    "type": "function",
    "function": {
        "name": "tool1",
        "description": "Tool description",
        "parameters": {
            "type": "object",
            "properties": {"arg": {"type": "string", "description": "Arg description"}},
            "required": ["arg"],
        },
    },
}


class _Observation(NamedTuple):
    output: str | None
    """None if the template failed."""
    messages: list[Entry]
    state: State

    def saw(self, value: Any, *uses: str) -> bool:
        return any((id(value), use) in (self.state.uses or ()) for use in uses or ["used"])

    def find(self, *steps: int | str) -> Any:
        """A part of the messages, as the template left them."""
        try:
            return reduce(getitem, steps, self.messages)  # type: ignore[arg-type]
        except (LookupError, TypeError):
            raise UnsupportedError(Remark("jinja.no-start"), hint=Remark("jinja.empties-messages")) from None

    @property
    def content(self) -> Any:
        return self.find(0, "content")

    @property
    def indexed_content(self) -> bool:
        return self.saw(self.content, "(index)", "selectattr")


class Capabilities:
    """Each is found when a request first depends on it."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def _observe(self, messages: list[Entry], tools: list[Entry] | None = None) -> _Observation:
        variables = {"bos_token": "", "eos_token": "", "add_generation_prompt": True}
        variables |= {"messages": with_marks(messages, "", None), "tools": with_marks(tools or [], "", None)}
        watched: Any = variables["messages"]
        state = State(2 * PROBE_STEPS, PROBE_TIME, traced=True)
        state.uses = {}
        try:
            return _Observation(self.program.run(variables, state), watched, state)
        except TemplateFailure:
            blank = {"reasoning_content": ""}
            retried = [message | blank if message["role"] == "assistant" else message for message in messages]
            return _Observation(None, watched, state) if retried == messages else self._observe(retried, tools)

    def _observe_call(self, arguments: Any) -> _Observation:
        call = {"id": "call00001", "type": "function", "function": {"name": "tool1", "arguments": arguments}}
        messages: list[Entry] = [
            _USER,
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "content": "Tool response", "tool_call_id": "call00001"},
            {"role": "assistant", "content": "The tool response was 'tool response'"},
            _USER,
        ]
        return self._observe(messages, [_TOOL])

    @cached_property
    def _on_text(self) -> _Observation:
        return self._observe([{"role": "user", "content": _MARKER}])

    @cached_property
    def _on_object_arguments(self) -> _Observation:
        return self._observe_call({"arg": "value"})

    @cached_property
    def text_content(self) -> bool:
        seen = self._on_text
        return seen.output is not None and (not seen.indexed_content or _MARKER in seen.output)

    @cached_property
    def typed_content(self) -> bool:
        if self._on_text.indexed_content or not self._on_text.saw(self._on_text.content, "is string"):
            return self._on_text.indexed_content
        seen = self._observe([{"role": "user", "content": text_parts(_MARKER)}])
        return seen.output is not None and seen.indexed_content

    @property
    def needs_typed_content(self) -> bool:
        return not self.text_content and self.typed_content

    @cached_property
    def system_role(self) -> bool:
        seen = self._observe([{"role": "system", "content": "System message"}, _USER])
        return seen.saw(seen.content)

    @cached_property
    def object_arguments(self) -> bool:
        seen = self._on_object_arguments
        if seen.output is None or not seen.saw(seen.find(1, "tool_calls")):
            return False
        return seen.saw(seen.find(1, "tool_calls", 0, "function", "arguments", "arg"))

    @cached_property
    def tool_calls(self) -> bool:
        if self.object_arguments:
            return True
        first, second = self._on_object_arguments, self._observe_call('{"arg": "value"}')
        ran = [seen for seen in (first, second) if seen.output is not None]
        return second.output is not None and all(seen.saw(seen.find(1, "tool_calls")) for seen in ran)
