"""stop-string: nothing ends a reply where the template ends one, or a stop string cuts a reply short."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from promptglass.checks.finding import GIVEN, Edit, Finding, Severity
from promptglass.checks.probes import ANSWER
from promptglass.checks.quoting import quoted
from promptglass.checks.repairs import newline_of
from promptglass.checks.subject import Subject
from promptglass.checks.turns import TAG, THINK_OPENING, Reply, reply_in
from promptglass.errors import Position
from promptglass.remarks import Remark
from promptglass.request.types import OPENAI_CHAT

if TYPE_CHECKING:
    from promptglass.sources.modelfile import Command

RULE = "stop-string"

_REPLIES = (
    ("system", "second-turn"),
    ("system-and-tools", "tool-result"),
    ("thinking-on", "thinking-prefill"),
    ("thinking-on", "thinking-history"),
    ("thinking-on", "thinking-and-call"),
)
_ORDINARY_REPLY = '### A\n\n## B\n1. So, "why?"\n- **C** (or `d`) [e]!\n\n---\n\n```\nif a < b { c = d > 0; }\n```\n'


class _Stops(NamedTuple):
    texts: Sequence[str]
    from_request: bool = False

    def end(self, ending: str) -> bool:
        """Whether one of them stops a reply that goes on with `ending`."""
        return any(text.strip() and text in ending for text in self.texts)


def find(subject: Subject) -> Iterator[Finding]:
    given = subject.given
    own, sent = _Stops(subject.model.parameters.get("stop") or ()), None
    if given and given.result.mode == subject.info.mode and (given.request.options or {}).get("stop") is not None:
        sent = _Stops(given.result.options["stop"], from_request=True)
    for stops in filter(None, (own, sent)):
        yield from _cuts(subject, stops)
    # A built-in parser's format may end past replies with another marker than the model itself writes.
    if not subject.info.parser and (reply := reply_in(subject, "system", "second-turn")):
        yield from _missing(subject, own, sent, reply)


def _commands(subject: Subject) -> list[Command]:
    modelfile = subject.model.provenance.modelfile
    return [command for command in modelfile.all("parameter") if command.name == "stop"] if modelfile else []


def _in_request(subject: Subject, index: int | None = None) -> Position | None:
    given = subject.given
    path = "stop" if given and given.request.endpoint == OPENAI_CHAT else "options.stop"
    return given.request_position(path if index is None else f"{path}[{index}]") if given else None


def _cuts(subject: Subject, stops: _Stops) -> Iterator[Finding]:
    replies = [reply for pair in _REPLIES if (reply := reply_in(subject, *pair))] if stops.texts else []
    commands = {command.value: command for command in _commands(subject)}
    for index, text in enumerate(stops.texts):
        if not (harm := text and _harm(subject, text, replies)):
            continue
        severity, effect, probe = harm
        finding = Finding(RULE, severity, None, effect, Remark("checks.remove-stop"), probe)
        if stops.from_request:
            # A client that stops at a line break or a word mostly wants the reply cut there.
            severity = "info" if effect.id == "checks.stop-ordinary" else severity
            yield finding._replace(severity=severity, position=_in_request(subject, index), request=GIVEN)
        elif command := commands.get(text):
            yield finding._replace(position=command.position, edit=_removal(command))
        else:
            yield finding._replace(position=subject.command_position("from"))


def _harm(subject: Subject, text: str, replies: list[Reply]) -> tuple[Severity, Remark, str | None] | None:
    """What the stop string `text` does to good replies, and the probe that shows it."""
    if text in _ORDINARY_REPLY + ANSWER["content"] or re.fullmatch(r"[A-Z]?[a-z]+", text):
        return "warning", Remark("checks.stop-ordinary", stop=quoted(text)), None
    for reply in replies:
        if (at := reply.written.find(text)) >= 0:
            effect = Remark("checks.stop-cuts", stop=quoted(text), reply=quoted(reply.written[: at + len(text)][-40:]))
            return "error", effect, reply.trial.name
    # The end of a turn is a right stop string, even where Ollama mistakes it for a thinking tag.
    is_inferred = text in (subject.info.thinking_tags or ()) and not any(text in reply.closing for reply in replies)
    if is_inferred or re.fullmatch(THINK_OPENING, text.replace("/", "")):
        return "error", Remark("checks.stop-ends-thinking", stop=quoted(text)), None
    both = reply_in(subject, "system-and-tools", "parallel-calls")
    # A format that gives each call a turn of its own has the model stop after the first anyway.
    if both and text in both.written and not any(tag in both.written for tag in TAG.findall(both.cue)):
        return "warning", Remark("checks.stop-ends-calls", stop=quoted(text)), both.trial.name
    return None


def _removal(command: Command) -> Edit:
    text = command.position.text
    start, end = text.rfind("\n", 0, command.start) + 1, text.find("\n", command.end) + 1 or len(text)
    return Edit(command.position._replace(start=start, end=end), "")


def _missing(subject: Subject, own: _Stops, sent: _Stops | None, reply: Reply) -> Iterator[Finding]:
    model, trial = subject.model, reply.trial
    marker, offset = _end_marker(subject, reply)
    if marker and _ends_generation(subject, marker):
        return
    ending = (
        reply.closing.partition(marker)[0] + marker if marker and offset >= reply.body_end else marker or reply.closing
    )
    if own.end(ending) or any(text.strip() and reply.closing.lstrip().startswith(text) for text in own.texts):
        if sent and not sent.end(ending):
            effect = Remark("checks.stop-replaced", ending=quoted(ending.strip()))
            yield Finding(RULE, "warning", _in_request(subject), effect, Remark("checks.stop-replaced-fix"), GIVEN)
        return
    # A list of its own replaces the base model's; with none, only the GGUF shows that there is none.
    if not (own.texts or (model.vocabulary and model.provenance.stops_known)):
        return
    heading = re.match(rf"\s*(#+ ?\w[\w ]*:?|\w[\w ]*:|{TAG.pattern})", reply.closing) if subject.is_go else None
    severity: Severity = "warning"
    if marker:
        effect = Remark("checks.stop-missing", marker=quoted(marker))
    elif heading and not any(_ends_generation(subject, text) for text in own.texts):
        marker, offset = heading[1], reply.body_end + heading.start(1)
        severity, effect = "info", Remark("checks.stop-no-heading", heading=quoted(marker))
    else:
        return
    position = trial.position_at(offset, marker) or subject.template_position()
    fix = Remark("checks.add-stop", marker=marker)
    yield Finding(RULE, severity, position, effect, fix, trial.name, _addition(subject, own, marker))


def _end_marker(subject: Subject, reply: Reply) -> tuple[str, int]:
    """The tag that ends a reply and its offset in the prompt; empty if the format leaves that to the EOS token."""
    prompt, lone = reply.trial.prompt, subject.trial("user")
    question = lone.body_of(lone.messages[-1]) if lone else None
    openers = lone.prompt[: question[0]] if lone and question else ""
    tag = TAG.match(prompt, reply.end - len(reply.closing.lstrip()))
    if tag and (tag[0] not in openers or tag[0] in reply.cue):
        return tag[0], tag.start()
    # A template that stops at the reply's heading still shows how a turn ends, after the question.
    tag = TAG.match(prompt, reply.body_start - len(reply.heading.lstrip()))
    return (tag[0], tag.start()) if tag and re.search(r"(?i)end|eo[mst]|done", tag[0]) else ("", 0)


def _ends_generation(subject: Subject, marker: str) -> bool:
    if vocabulary := subject.model.vocabulary:
        return vocabulary.ends_generation(marker)
    from promptglass.tokens.kinds import END_OF_GENERATION

    # With no vocabulary to ask, the usual end tokens are trusted to be in it.
    return marker == subject.model.eos_token or marker in END_OF_GENERATION


def _addition(subject: Subject, own: _Stops, marker: str) -> Edit | None:
    """None for a Modelfile that inherits its stop strings, since one of its own would replace them all."""
    modelfile = subject.model.provenance.modelfile
    if not modelfile or (own.texts and not _commands(subject)) or '"' in marker:
        return None
    text, newline = modelfile.text, newline_of(modelfile.text)
    line = f'{"" if text.endswith(newline) else newline}PARAMETER stop "{marker}"{newline}'
    return Edit(modelfile.position(len(text), len(text)), line)
