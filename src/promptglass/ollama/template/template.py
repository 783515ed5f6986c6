"""A parsed TEMPLATE, and its three run modes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any, Literal

from promptglass.errors import LimitError, OllamaError, Position
from promptglass.go import nodes
from promptglass.go.compiler.program import Program, compile_tree
from promptglass.go.errors import TemplateError
from promptglass.go.machine import Machine
from promptglass.go.parser import parse
from promptglass.go.strings import replace_invalid
from promptglass.go.tracer import Tracer
from promptglass.go.types import Type
from promptglass.go.work import CALL_DEPTH, Measure
from promptglass.ollama.template import data, inference
from promptglass.ollama.template.cut import cut_after_response
from promptglass.ollama.template.functions import FUNCTIONS, LAST_TURN, OLLAMA
from promptglass.ollama.template.messages import merge_roles
from promptglass.remarks import Remark
from promptglass.request.types import Message, Think, Tool
from promptglass.run import Run


class GoTemplate:
    """Raises OllamaError, with Go's bare message, for a source that Ollama cannot parse."""

    def __init__(self, source: str) -> None:
        self.source = source = replace_invalid(source)
        try:
            self.tree = parse(source, FUNCTIONS)
        except TemplateError as error:
            raise self._explained(400, error) from None
        if call := inference.call_without_data(self.tree):
            position = Position("template", source, call.start, call.end)
            raise OllamaError(400, "undefined template specified", position, Remark("template.call-without-data"))
        names = inference.names_used(self.tree)
        if names.isdisjoint(["messages", "response"]):
            self.tree.root.nodes.append(_response_action(len(source)))
            names.add("response")
        self.names = sorted(names)
        self.mode: Literal["messages", "per-turn"] = "messages" if "messages" in names else "per-turn"
        self._programs: dict[tuple[Type, bool, bool], Program] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return GoTemplate, (self.source,)

    @cached_property
    def thinking_tags(self) -> tuple[str, str]:
        """The tags that Ollama looks for in a reply; empty where it infers none."""
        return inference.thinking_tags(self.tree)

    @cached_property
    def tool_call_tag(self) -> str:
        return inference.tool_call_tag(self.tree)

    def unknown_names(self) -> list[tuple[Position, str, Remark]]:
        """Each name that Ollama does not supply where it stands, on any branch, with a hint."""
        return list(self._unknown_names)

    @cached_property
    def _unknown_names(self) -> list[tuple[Position, str, Remark]]:
        from promptglass.ollama.template.analysis import unknown_names

        shape = data.CONVERSATION if self.mode == "messages" else data.TURN
        return unknown_names(self.tree, shape, inserts="suffix" in self.names)

    def render(self, messages: Sequence[Message], tools: Sequence[Tool] | None, think: Think, run: Run) -> str:
        merged, systems = merge_roles(messages)
        measure = partial(_measure, messages, tools)
        if self.mode == "messages":
            return self._run(data.CONVERSATION, [data.conversation(merged, systems, tools, think)], run, measure)
        return self._run(data.TURN, data.turns(merged, think), run, measure)

    def render_insert(self, prompt: str, suffix: str, think: Think, run: Run) -> str:
        """Fill in the middle, which Ollama does when it has both a prompt and a suffix."""
        return self._run(
            data.INSERTION, [data.insertion(prompt, suffix, think)], run, lambda: (2, len(prompt + suffix))
        )

    def _run(self, shape: Type, inputs: Iterable[data.Data], run: Run, measure: Measure) -> str:
        traced = run.spans is not None
        machine = (Tracer if traced else Machine)(self.source, run, measure)
        latest = None
        try:
            for following in inputs:
                if latest:
                    self._program(shape, traced, cut=False)(machine, machine.out, latest)
                latest = following
            self._program(shape, traced, cut=shape is data.TURN)(machine, machine.out, latest)
        except TemplateError as error:
            raise self._explained(500, error, shape) from None
        except RecursionError:
            raise LimitError(Remark("go.too-many-calls", levels=CALL_DEPTH)) from None
        return machine.finish()

    def _program(self, shape: Type, traced: bool, cut: bool) -> Program:
        program = self._programs.get((shape, traced, cut))
        if program is None:
            tree, dialect = (cut_after_response(self.tree), LAST_TURN) if cut else (self.tree, OLLAMA)
            program = self._programs[shape, traced, cut] = compile_tree(tree, dialect, shape, traced)
        return program

    def _explained(self, status: int, error: TemplateError, shape: Type | None = None) -> OllamaError:
        from promptglass.ollama.template import hints

        hint = hints.run_hint(error, self.source, shape) if shape else hints.parse_hint(error, self.source)
        position = Position("template", self.source, error.start, error.end)
        return OllamaError(status, replace_invalid(str(error)), position, hint)


def completions(source: str, offset: int) -> list[tuple[str, str]]:
    """The fields, with their Go types, that are valid at a cursor in a template that may be half typed."""
    from promptglass.ollama.template.analysis import fields_at

    return fields_at(source, offset)


def _measure(messages: Sequence[Message], tools: Sequence[Tool] | None) -> tuple[int, int]:
    texts = (text for message in messages for text in (message.content, message.thinking, *(message.images or ())))
    return len(messages) + len(tools or ()), sum(map(len, texts))


def _response_action(offset: int) -> nodes.Action:
    """The `{{ .Response }}` that Ollama appends to a template that has no place for the reply."""
    command = nodes.Command(offset, offset, [nodes.Field(offset, offset, ("Response",))])
    return nodes.Action(offset, offset, nodes.Pipeline(offset, offset, [], False, [command]))
