"""Mechanical fixes to a TEMPLATE. Each candidate is tried on the probes, and offered only if it does no other harm."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from promptglass.checks.finding import Edit
from promptglass.go import nodes

if TYPE_CHECKING:
    from promptglass.checks.subject import Subject
    from promptglass.checks.trial import Trial
    from promptglass.run import Span

Candidate = tuple[int, int, str]
"""The start and end of some characters of the TEMPLATE, and what to write in their place."""

_MOST_TRIES = 6


def newline_of(text: str) -> str:
    """The line end for a line that is added to a file."""
    return "\r\n" if "\r\n" in text else "\n"


def through_json(subject: Subject, trial: Trial, span: Span) -> Edit | None:
    """`{{ .Function }}` to `{{ json .Function }}`."""
    # The JSON of a message or a call has Go's field names, which no model was trained on.
    if trial.result.mode != "messages" or trial.request.template or not span.fields:
        return None
    if not all(path.startswith("tools") or ".arguments" in path for path in span.fields):
        return None
    same_place = (other for each in subject.trials for other in each.result.spans if other.source == span.source)
    # Where the action also writes strings, `json` would put them in quotes.
    if not all(other.go_value for other in same_place):
        return None
    actions = (node for node in _nodes(subject) if isinstance(node, nodes.Action))
    pipeline = next((node.pipeline for node in actions if (node.start, node.end) == span.source), None)
    if pipeline is None or len(pipeline.commands) > 1:
        return None
    first, *rest = pipeline.commands[0].operands
    if isinstance(first, nodes.Identifier) and first.text != "index":
        return None
    typed = _typed(subject, pipeline)
    return subject.edit(pipeline.start, pipeline.end, f"json ({typed})" if rest else f"json {typed}")


def calls_beside_text(subject: Subject) -> Edit | None:
    """`{{ if .Content }}...{{ else if .ToolCalls }}` to two tests, one after the other."""

    def candidates() -> Iterator[Candidate]:
        for branch in _branches(subject):
            first, *rest = branch.bodies()
            if branch.keyword == "if" and rest and "Content" in str(branch.arms[0][0]) and "ToolCalls" in str(rest[0]):
                between = (subject.model.template or "")[first.end : rest[0].start]
                parts = re.fullmatch(r"(\{\{-?\s*)else\s*(?:if\s*(.*?))?(\s*-?\}\})", between, re.DOTALL)
                if parts:
                    yield first.end, rest[0].start, f"{parts[1]}end }}}}{{{{ if {parts[2] or '.ToolCalls'}{parts[3]}"

    def adds_only_the_text(mended: Subject) -> bool:
        both, call = mended.trial("text-and-call"), mended.trial("tool-result")
        return bool(both and call and both.prompt.replace(both.messages[-2].content, "").split() == call.prompt.split())

    return _first_sound(subject, candidates(), adds_only_the_text, may_change=["text-and-call"])


def tested_tool_calls(subject: Subject, is_cured: Callable[[Subject], bool]) -> Edit | None:
    """Put the calls under a plain `{{ if .ToolCalls }}`, which is where Ollama looks for their tag."""

    def candidates() -> Iterator[Candidate]:
        holders = [
            variable.variable
            for node in _nodes(subject)
            if isinstance(node, nodes.Action) and "ToolCalls" in str(node)
            for variable in node.pipeline.variables
        ]
        for branch in _branches(subject):
            heads = [head for head, _ in branch.arms if any(name in str(head) for name in ("ToolCalls", *holders))]
            if branch.keyword == "if":
                yield from ((head.start, head.end, ".ToolCalls") for head in heads)
            elif heads:
                typed = _typed(subject, branch)
                opening, closing = (
                    "{{- " if typed.startswith("{{- ") else "{{ ",
                    " -}}" if typed.endswith("-}}") else " }}",
                )
                yield branch.start, branch.end, f"{opening}if .ToolCalls }}}}{typed}{{{{ end{closing}"

    return _first_sound(subject, candidates(), is_cured)


def plain_thinking_field(subject: Subject) -> Edit | None:
    """`{{ $message.Thinking }}` to `{{ .Thinking }}`, the only spelling from which Ollama infers tags."""
    variables = [node for node in _nodes(subject) if isinstance(node, nodes.Variable) and node.names == ("Thinking",)]

    def infers_tags(mended: Subject) -> bool:
        tags, trial = mended.info.thinking_tags, mended.trial("thinking-prefill")
        if not (tags and trial):
            return False
        before, thought, after = trial.prompt.partition(trial.messages[-1].thinking)
        return bool(thought) and before.rstrip().endswith(tags[0]) and after.lstrip().startswith(tags[1])

    # With the capability, thinking is on unless a request turns it off, and so any prompt may change.
    candidates = ((node.start, node.end, ".Thinking") for node in reversed(variables))
    return _first_sound(subject, candidates, infers_tags, may_change=subject.probes)


def _first_sound(
    subject: Subject,
    candidates: Iterable[Candidate],
    is_cured: Callable[[Subject], bool],
    may_change: Collection[str] = (),
) -> Edit | None:
    source = subject.model.template or ""
    for start, end, replacement in itertools.islice(candidates, _MOST_TRIES):
        mended = subject.with_model(subject.server.go_template, template=source[:start] + replacement + source[end:])
        if mended is None or not is_cured(mended):
            continue
        pairs = ((trial, mended.trial(name)) for name, trial in subject.probes.items())
        if all(after and (after.name in may_change or after.prompt == before.prompt) for before, after in pairs):
            return subject.edit(start, end, replacement)
    return None


def _nodes(subject: Subject) -> Iterator[nodes.Node]:
    return nodes.walk(subject.model.go.tree.templates.values() if subject.model.go else ())


def _branches(subject: Subject) -> Iterator[nodes.Branch]:
    return (node for node in _nodes(subject) if isinstance(node, nodes.Branch))


def _typed(subject: Subject, node: nodes.Node) -> str:
    return (subject.model.template or "")[node.start : node.end]
