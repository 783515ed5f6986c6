"""The machine of a traced run, which knows where each value came from and fills the run's spans."""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Sequence

from promptglass.go.machine import Machine
from promptglass.go.nodes import Node, Text
from promptglass.go.strings import is_valid, to_bytes
from promptglass.go.types import BYTE, STRING, Origin, Value, View, entry
from promptglass.go.work import DYNAMIC_STEPS, Measure
from promptglass.run import Run, Span


class Tracer(Machine):
    def __init__(self, source: str, run: Run, measure: Measure) -> None:
        super().__init__(source, run, measure)
        self.owner: str | None = None
        self._marks: list[tuple[Node, Origin, str | None, str | None]] = []

    def origin(self, whole: Value, step: str | int) -> Origin:
        go_type, raw = whole.type, whole.raw
        if go_type.kind == "pointer":
            go_type = go_type.elem
        if go_type is STRING or go_type.elem is BYTE:
            return whole.origin
        if isinstance(step, int) and type(raw) is View:
            step += raw.start
            raw = raw.base
        if go_type.locate:
            return go_type.locate(raw, step)
        if isinstance(step, int):
            return tuple([f"{path}[{step}]" for path in whole.origin])
        key = go_type.fields[step].key if go_type.fields else step
        return tuple([f"{path}.{key}" for path in whole.origin])

    def _shown(self, value: Value) -> Origin:
        """The paths of all that a value shows when it is written out whole."""
        go_type, raw = value.type, value.raw
        if go_type.kind == "slice" and go_type.elem is not BYTE and (go_type.locate or type(raw) is View):
            return tuple([path for index in range(len(raw or ())) for path in self.origin(value, index)])
        if go_type.kind == "map" and go_type.fields:
            parts = [(entry(go_type, raw, key), self.origin(value, key)) for key in go_type.fields]
            return tuple([path for part, origin in parts for path in self._shown(Value(part.type, part.raw, origin))])
        return value.origin

    def derive(self, text: str, sources: Sequence[Value]) -> Value:
        value = super().derive(text, sources)
        value.origin = tuple({path: None for source in sources for path in self._shown(source)})
        value.notation = self.notation or next((source.notation for source in sources if source.notation), None)
        self.notation = None
        self.spend(len(value.origin))
        return value

    def elements(self, value: Value) -> Iterator[tuple[Value, Value]]:
        for index, element in super().elements(value):
            if element.type.owner and element.origin:
                self.owner = element.origin[0]
            yield index, element

    def write_text(self, node: Text) -> None:
        self.spend(DYNAMIC_STEPS)
        self.out.append(node.text)
        self._marks.append((node, (), self.owner, None))

    def write(self, value: Value, node: Node) -> None:
        self.spend(DYNAMIC_STEPS)
        super().write(value, node)
        self._marks.append((node, self._shown(value), self.owner, self.notation or value.notation))
        self.notation = None

    def finish(self) -> str:
        text, start = super().finish(), 0
        lengths = map(len, self.out) if is_valid("".join(self.out)) else self._mended_lengths()
        assert self.run.spans is not None
        for length, (node, fields, owner, notation) in zip(lengths, self._marks, strict=True):
            if length:
                self.run.spans.append(Span(start, start + length, (node.start, node.end), fields, owner, notation))
                start += length
        return text

    def _mended_lengths(self) -> Iterator[int]:
        """A character whose bytes come from several pieces counts towards the last of them."""
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        last = max(index for index, piece in enumerate(self.out) if piece)
        for index, piece in enumerate(self.out):
            yield len(decoder.decode(to_bytes(piece), final=index >= last))
