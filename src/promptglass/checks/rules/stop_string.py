"""stop-string: nothing ends a reply where the template ends one, or a stop string cuts a reply short."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptglass.checks.finding import GIVEN, Edit, Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.subject import Subject
from promptglass.checks.turns import TAG, Reply, reply_in
from promptglass.errors import Position
from promptglass.remarks import Remark

RULE = "stop-string"

_REPLIES = (
    ("system", "second-turn"),
    ("system-and-tools", "tool-result"),
    ("system-and-tools", "parallel-calls"),
    ("thinking-on", "thinking-prefill"),
    ("thinking-on", "thinking-history"),
    ("thinking-on", "thinking-and-call"),
)
_ORDINARY_REPLY = '### Steps\n\n1. First, open it: "why?"\n- **Then** run (as `root`) [this]!\n\n---\n\n```\nif a < b { c = d > 0; }\n```\n'


class _Stops(NamedTuple):
    texts: Sequence[str]
    from_request: bool


def find(subject: Subject) -> Iterator[Finding]:
    given = subject.given
    own = _Stops(subject.model.parameters.get("stop") or (), from_request=False)
    lists = [own]
    if given and given.result.mode == subject.info.mode and (given.request.options or {}).get("stop") is not None:
        lists.append(_Stops(given.result.options["stop"], from_request=True))
    if any(stops.texts for stops in lists):
        replies = [reply for asking, answered in _REPLIES if (reply := reply_in(subject, asking, answered))]
        for stops in lists:
            yield from _cuts(subject, stops, replies)
    if reply := reply_in(subject, "system", "second-turn"):
        yield from _missing(subject, lists, reply)


def _position(subject: Subject, stops: _Stops, text: str | None = None) -> Position | None:
    given, modelfile = subject.given, subject.model.provenance.modelfile
    if stops.from_request and given:
        path = "stop" if given.request.endpoint.startswith("/v1") else "options.stop"
        return given.request_position(path if text is None else f"{path}[{stops.texts.index(text)}]")
    commands = [command for command in modelfile.all("parameter") if command.name == "stop"] if modelfile else []
    return next((command.position for command in commands if text in (None, command.value)), None)


def _cuts(subject: Subject, stops: _Stops, replies: list[Reply]) -> Iterator[Finding]:
    closing = (subject.info.thinking_tags or ("", ""))[1]
    for text in dict.fromkeys(filter(None, stops.texts)):
        reply = next((reply for reply in replies if text in _written_at_once(reply)), None)
        position = _position(subject, stops, text)
        request = GIVEN if stops.from_request else reply and reply.trial.name
        severity: Severity = "error"
        if text in _ORDINARY_REPLY:
            # A client that sends such a string mostly wants the reply cut there.
            severity, effect = (
                "info" if stops.from_request else "warning",
                Remark("checks.stop-ordinary", stop=quoted(text)),
            )
        elif reply:
            before = reply.written[: reply.written.index(text) + len(text)]
            effect = Remark("checks.stop-cuts", stop=quoted(text), reply=quoted(before[-40:]))
        elif text == closing or (text == "</think>" and "thinking" in subject.info.capabilities):
            effect = Remark("checks.stop-ends-thinking", stop=quoted(text))
        else:
            continue
        yield Finding(
            RULE, severity, position, effect, Remark("checks.remove-stop"), request, _removal(stops, position)
        )


def _written_at_once(reply: Reply) -> str:
    """A format that gives each of several calls a turn of its own has the model stop after the first."""
    if len(reply.trial.messages[-3].tool_calls or ()) < 2:
        return reply.written
    own_turns = reply.cue.strip() and (tags := TAG.findall(reply.cue)) and any(tag in reply.written for tag in tags)
    return "" if own_turns else reply.written


def _removal(stops: _Stops, position: Position | None) -> Edit | None:
    if stops.from_request or position is None:
        return None
    text = position.text
    end = text.find("\n", position.end) + 1 or len(text)
    return Edit(position._replace(start=text.rfind("\n", 0, position.start) + 1, end=end), "")


def _missing(subject: Subject, lists: list[_Stops], reply: Reply) -> Iterator[Finding]:
    model, closing = subject.model, reply.closing
    tag = TAG.match(closing.lstrip())
    first = subject.trial("user")
    # A tag that also comes before a lone question opens the next turn: the model ends its own with the EOS token.
    opens = tag and first and (body := first.body_of(first.messages[-1])) and first.prompt[: body[0]].count(tag[0]) > 0
    marker = tag[0] if tag and (not opens or tag[0] in reply.cue) else None
    ending = closing[: closing.index(marker) + len(marker)] if marker else closing
    own, *sent = (
        any(text.strip() and (text in ending or closing.lstrip().startswith(text)) for text in stops.texts)
        for stops in lists
    )
    if (own and all(sent)) or subject.info.parser or (marker and _ends_generation(subject, marker)):
        return
    if sent and own:
        effect = Remark("checks.stop-replaced", ending=quoted(ending.strip()))
        yield Finding(RULE, "warning", _position(subject, lists[1]), effect, Remark("checks.stop-replaced-fix"), GIVEN)
    elif marker and not own and (lists[0].texts or (model.vocabulary and model.provenance.stops_known)):
        position = reply.trial.position_at(reply.body_end + closing.index(marker), marker)
        effect, fix = Remark("checks.stop-missing", marker=quoted(marker)), Remark("checks.add-stop", marker=marker)
        yield Finding(
            RULE,
            "warning",
            position or subject.template_position(),
            effect,
            fix,
            reply.trial.name,
            _addition(subject, marker),
        )


def _ends_generation(subject: Subject, marker: str) -> bool:
    model = subject.model
    if model.vocabulary:
        return model.vocabulary.ends_generation(marker)
    from promptglass.tokens.kinds import END_OF_GENERATION

    # With no vocabulary to ask, the usual end tokens are trusted to be in it.
    return marker == model.eos_token or marker in END_OF_GENERATION


def _addition(subject: Subject, marker: str) -> Edit | None:
    """Nothing for a Modelfile that inherits its stop strings, since one of its own would replace them all."""
    modelfile = subject.model.provenance.modelfile
    if not modelfile or (
        subject.model.parameters.get("stop") and not _position(subject, _Stops((), from_request=False))
    ):
        return None
    text = modelfile.text
    newline = "\r\n" if "\r\n" in text else "\n"
    line = f'{"" if text.endswith(newline) else newline}PARAMETER stop "{marker}"{newline}'
    return Edit(modelfile.position(len(text), len(text)), line)
