"""A template as llama-server holds it, and its answer to a conversation."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from functools import cached_property
from typing import Any

from promptglass.errors import UnsupportedError
from promptglass.jinja.analysis import Reasoning, infer_reasoning, is_broken_json, lacks_opening_marker, written_call
from promptglass.jinja.capabilities import PROBE_STEPS, PROBE_TIME, Capabilities
from promptglass.jinja.conversation import Chat, received, text_parts, tool_entry, with_marks
from promptglass.jinja.engine.functions import format_time
from promptglass.jinja.engine.program import Program, TemplateFailure
from promptglass.jinja.engine.source import Source
from promptglass.jinja.engine.state import STEPS, PartsNeeded, State
from promptglass.jinja.engine.text import SPACE, Mark, decode, encode, marked, pieces_of
from promptglass.jinja.families import Family, Stage, find_family
from promptglass.jinja.refusals import server_error
from promptglass.jinja.schemas import SchemaError, check_schema
from promptglass.jinja.variables import DATES, build_variables
from promptglass.remarks import Remark
from promptglass.request.types import Message
from promptglass.texts import common_length

# llama-server disarms this check in gpt-oss's template.
_HARMONY_CHECK = (
    '{%- if "<|channel|>analysis<|message|>" in message.content or "<|channel|>final<|message|>" in message.content %}'
)
_GENERIC_FAILURE = "Unable to generate parser for this template. Automatic parser generation failed: "
_EXAMPLE = {"system": "You are a helpful assistant", "user": "Hello", "assistant": "Hi there"}
_TRIALS = [
    ([*(Message(role, text) for role, text in _EXAMPLE.items()), Message("user", "How are you?")], True),
    ([Message("user", "test")], False),
]


def _allowance(chat: Chat) -> int:
    """Some real templates look through all the messages for each one, or copy all their text again and again."""
    count, size = len(chat.messages), sum([len(message.content) for message in chat.messages])
    return STEPS + 10_000 * count + 50_000 * len(chat.tools) + min(100 * count * count, 40 * STEPS) + 4 * size


class LoadedTemplate:
    def __init__(self, source: str, bos_token: str, eos_token: str, add_bos: bool, add_eos: bool) -> None:
        self.program = Program(Source(source, {_HARMONY_CHECK: "{%- if false %}"}))
        self.text = self.program.source.text
        self.names = self.program.names.keys()
        self.reads_clock = not self.names.isdisjoint((*DATES, "strftime_now"))
        self.capabilities = Capabilities(self.program)
        self.tokens = {"bos_token": encode(bos_token), "eos_token": encode(eos_token)}
        self.added_bos = self.tokens["bos_token"] if add_bos else ""
        self.added_eos = self.tokens["eos_token"] if add_eos else ""
        self.known_family = find_family(self.text)
        self.family = self.known_family or Family(self._inferred_opener)
        self._needs_parts = False

    @property
    def thinks(self) -> bool:
        return self.family.thinks if self.known_family else self._reasoning.found

    def require_start(self) -> None:
        """llama-server tries the template as it starts, and exits if that fails."""
        if failure := self._start_failure:
            raise UnsupportedError(Remark("jinja.no-start"), failure.position, failure.hint)

    @cached_property
    def _start_failure(self) -> TemplateFailure | None:
        try:
            for messages, preserves in _TRIALS:
                self._answer(Chat(messages, [], preserves_reasoning=preserves), PROBE_TIME, PROBE_STEPS, traced=False)
        except TemplateFailure as failure:
            return failure
        return None

    def apply(self, chat: Chat, moment: datetime.datetime, *, traced: bool = False) -> str:
        """The prompt in bytes, marked if it is traced."""
        if self._writes_broken_json:
            raise UnsupportedError(Remark("jinja.broken-json", call=decode(self._written_call)[:200]))
        try:
            prompt = self._answer(chat, moment, _allowance(chat), traced)
            self._check_schemas(chat)
        except TemplateFailure as failure:
            status, prefix = (500, "") if self.known_family else (400, _GENERIC_FAILURE)
            raise server_error(status, prefix + failure.message, failure.hint, failure.position) from None
        return prompt

    def _check_schemas(self, chat: Chat) -> None:
        schemas = {"format": received(chat.schema)} if chat.schema and "format" not in self.family.ignores else {}
        if chat.tools and self._reads_tool_schemas and (self.known_family or not chat.schema):
            schemas |= {f"tools[{n}]": tool_entry(tool)["function"]["parameters"] for n, tool in enumerate(chat.tools)}
        for path, schema in schemas.items():
            try:
                check_schema(schema)
            except SchemaError as error:
                if self.known_family and chat.schema and chat.tools:
                    raise UnsupportedError(Remark("jinja.schema-with-format", path=path)) from None
                hint = Remark("jinja.schema", path=path)
                if schema.get("properties", {}) is None:
                    hint = Remark("jinja.no-properties", path=path)
                raise TemplateFailure(decode(error.message), None, hint) from None

    @property
    def _reads_tool_schemas(self) -> bool:
        if self.known_family:
            return "tools" not in self.family.ignores
        return bool(self._written_call) and self.capabilities.tool_calls

    def _answer(self, chat: Chat, moment: datetime.datetime, steps: int, traced: bool) -> str:
        """A last message from the assistant is left out, and its text is added for the model to continue."""
        last = chat.messages[-1] if chat.messages and chat.messages[-1].role == "assistant" else None
        earlier = chat._replace(messages=chat.messages[:-1]) if last else chat
        # What happens to a token depends on whether the template or the request wrote it.
        tokens = [decode(token) for token in (self.added_bos, self.added_eos) if token]
        traced = traced or any(token in message.content for token in tokens for message in chat.messages)
        traced = traced or (last is not None and "<|return|>" in self.text)

        prompt = self._render(earlier, moment, steps, generates=last is None, traced=traced)
        other = prompt
        if self.family.compares and (last or not self.program.only_adds("add_generation_prompt")):
            other = self._render(earlier, moment, steps, generates=last is not None, traced=traced and last is not None)
        generation_prompt = other[common_length(str(prompt), str(other)) :] if last else ""
        prompt = self.family.finish(prompt, last is not None)
        if not last or not (last.content or last.images or last.tool_name or last.tool_call_id):
            return prompt

        opener, text = self.family.opener, encode(last.content)
        if not isinstance(opener, str):
            opener = opener(Stage(prompt, generation_prompt, chat, self.text))
        if not self.known_family and self._may_refuse_to_continue(chat, generation_prompt, opener + text):
            raise UnsupportedError(Remark("jinja.continued-format"))
        if traced:
            opener = marked(opener, Mark(owner=last.path))
            text = with_marks(text, last.field_path("content"), last.path)
        return prompt + opener + text

    def _may_refuse_to_continue(self, chat: Chat, generation_prompt: str, added: str) -> bool:
        """llama-server parses what it adds as the start of an answer, and fails if not even one byte fits."""
        if chat.schema:
            return not generation_prompt and not added.startswith("{")
        if not (chat.tools and self._reads_tool_schemas and lacks_opening_marker(self._written_call)):
            return False
        start = self._reasoning.start.strip(SPACE)
        return not generation_prompt or bool(start and generation_prompt.startswith(start))

    def _render(self, chat: Chat, moment: datetime.datetime, steps: int, *, generates: bool, traced: bool) -> str:
        def variables(marks: bool) -> dict[str, Any]:
            built = build_variables(chat, self.text, self.capabilities, traced=marks)
            built |= {name: format_time(moment, DATES[name]) for name in self.names & DATES.keys()}
            if generates:
                built["add_generation_prompt"] = True
            self.family.prepare(built, chat)
            return built

        output = self._run(variables, steps, moment, traced)
        bos, eos = self.added_bos, self.added_eos
        if bos and output.startswith(bos) and not pieces_of(output)[0][1].is_input:
            output = output[len(bos) :]
        if eos and output.endswith(eos) and not pieces_of(output)[-1][1].is_input:
            output = output[: -len(eos)]
        return output

    def _run(
        self, variables: Callable[[bool], dict[str, Any]], steps: int, moment: datetime.datetime, traced: bool
    ) -> str:
        """`variables` makes them afresh, with marks or without."""
        if not traced and not self._needs_parts:
            try:
                return self.program.run(variables(False) | self.tokens, State(steps, moment))
            except PartsNeeded:
                self._needs_parts = True
        return self.program.run(variables(True) | self.tokens, State(2 * steps, moment, traced=True))

    def _try(self, **given: Any) -> str | None:
        """A trial rendering with exactly these variables, or None if the template fails."""

        def variables(_: bool) -> dict[str, Any]:
            built: dict[str, Any] = received(given)
            for message in built["messages"] if self.capabilities.needs_typed_content else ():
                if message["content"] is not None:
                    message["content"] = text_parts(message["content"])
            return built

        try:
            return str(self._run(variables, PROBE_STEPS, PROBE_TIME, traced=False))
        except TemplateFailure:
            return None

    @cached_property
    def _reasoning(self) -> Reasoning:
        return infer_reasoning(self.text, self._try, self.capabilities)

    @cached_property
    def _written_call(self) -> str:
        return written_call(self._try)

    @cached_property
    def _writes_broken_json(self) -> bool:
        return not self.known_family and is_broken_json(self._written_call) and self.capabilities.tool_calls

    def _inferred_opener(self, stage: Stage) -> str:
        """The generation prompt, with an empty thought if the model has tags for one."""
        _, start, end = self._reasoning
        return stage.generation_prompt.partition(start)[0] + start + end if start else stage.generation_prompt
