"""From a template's output, in bytes and perhaps marked, to the prompt and its spans."""

from __future__ import annotations

import codecs
from itertools import groupby

from promptglass.jinja.engine.text import Text, decode, pieces_of
from promptglass.run import Run, Span


def finish(output: str, run: Run) -> str:
    prompt = decode(str(output))
    if run.spans is not None:
        # A template that slices bytes can end a piece inside a character.
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        spans, at = [], 0
        for mark, runs in groupby(Text.of(output, pieces_of(output)).runs(), key=lambda piece: piece[1][:3]):
            if length := len(decoder.decode("".join(text for text, _ in runs).encode("latin-1"))):
                spans.append(Span(at, at + length, *mark))
                at += length
        run.spans += [*spans, Span(at, len(prompt))] if at < len(prompt) else spans
    return prompt
