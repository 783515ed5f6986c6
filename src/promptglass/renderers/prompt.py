"""The prompt under construction. A format writes to it in one way, whether or not spans are wanted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from promptglass.errors import LimitError
from promptglass.go.fmt import sprint
from promptglass.limits import MIB, OUTPUT_SIZE
from promptglass.remarks import Remark
from promptglass.request.types import Json, Message, Tool, ToolCall
from promptglass.run import Run, Span

_GO_TYPES = {type(None): "<nil>", list: "[]interface {}", dict: "map[string]interface {}"}


def check_size(characters: int) -> None:
    if characters > OUTPUT_SIZE:
        raise LimitError(Remark("renderers.too-long", limit=OUTPUT_SIZE // MIB))


class Prompt:
    """Loop with `messages`, `tools` and `calls`; `write` the format's own text and `show` the request's."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._parts: list[str] = []
        self.write = self._parts.append

    def show(self, key: str, before: str, text: str, after: str = "") -> None:
        """Write `text`, made from the field `key` of the current message, tool or call ("" for all of it)."""
        self._parts += (before, text, after)

    def show_think(self, text: str) -> None:
        """Write text that spells out the request's `think`."""
        self.write(text)

    def messages(self, messages: Sequence[Message]) -> Iterable[Message]:
        return messages

    def tools(self, tools: Sequence[Tool]) -> Iterable[Tool]:
        return tools

    def calls(self, message: Message) -> Iterable[ToolCall]:
        return message.tool_calls or ()

    def go_notation(self, value: Json) -> str:
        """The value as Go's `%v` prints it, for use in the next text to be shown."""
        return sprint(value)

    def finish(self) -> str:
        check_size(sum(map(len, self._parts)))
        return "".join(self._parts)


class TracedPrompt(Prompt):
    """Also records which part of the request made each piece."""

    def __init__(self, run: Run, spans: list[Span]) -> None:
        super().__init__(run)
        self.write = self._add
        self._spans = spans
        self._length = 0
        self._owner: str | None = None
        self._subject: Message | str = ""
        self._go_value: str | None = None

    def show(self, key: str, before: str, text: str, after: str = "") -> None:
        subject = self._subject
        self._add(before)
        if isinstance(subject, str):
            self._add(text, f"{subject}.{key}" if key else subject, self._go_value)
        elif key == "content" and subject.images and "[img-" not in subject.content:
            for place, piece in enumerate(re.split(r"(\[img-\d+\])", text)):
                self._add(piece, subject.field_path("images" if place % 2 else key))
        else:
            self._add(text, subject.field_path(key))
        self._go_value = None
        self._add(after)

    def show_think(self, text: str) -> None:
        self._add(text, "think")

    def messages(self, messages: Sequence[Message]) -> Iterator[Message]:
        outer = self._owner, self._subject
        for message in messages:
            self._owner, self._subject = message.path, message
            yield message
        self._owner, self._subject = outer

    def tools(self, tools: Sequence[Tool]) -> Iterator[Tool]:
        outer = self._owner, self._subject
        for index, tool in enumerate(tools):
            self._owner = self._subject = f"tools[{index}]"
            yield tool
        self._owner, self._subject = outer

    def calls(self, message: Message) -> Iterator[ToolCall]:
        for index, call in enumerate(message.tool_calls or ()):
            self._subject = message.field_path(f"tool_calls[{index}]")
            yield call
        self._subject = message

    def go_notation(self, value: Json) -> str:
        self._go_value = self._go_value or _GO_TYPES.get(type(value))
        return super().go_notation(value)

    def _add(self, text: str, field: str | None = None, go_value: str | None = None) -> None:
        if not text:
            return
        self._parts.append(text)
        start = self._length
        self._length += len(text)
        origin = ((field,) if field else (), self._owner, go_value)
        if start and self._spans[-1][3:] == origin:
            start = self._spans.pop().start
        self._spans.append(Span(start, self._length, None, *origin))
