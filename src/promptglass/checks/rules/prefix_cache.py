"""prefix-cache: the next turn's prompt does not start with this one, so the server computes old text again."""

from __future__ import annotations

import datetime
from collections.abc import Iterator

from promptglass.checks.finding import Finding, Severity
from promptglass.checks.probes import ANSWER, FOLLOW_UP
from promptglass.checks.quoting import quoted
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import shared_length
from promptglass.remarks import Remark
from promptglass.request.types import Message

RULE = "prefix-cache"

_SUCCESSIONS = (
    ("system", "second-turn"),
    ("system-and-tools", "tool-result"),
    ("tool-result", "second-tool-step"),
    ("tool-result", "turn-after-tools"),
)
_A_MINUTE = datetime.timedelta(seconds=61)


def find(subject: Subject) -> Iterator[Finding]:
    findings = (finding for before, after in _successions(subject) if (finding := _compare(subject, before, after)))
    # One change early in the prompt costs all that follows, so only the worst is worth mending.
    if worst := min(findings, key=lambda finding: finding.severity != "warning", default=None):
        yield worst


def _successions(subject: Subject) -> Iterator[tuple[Trial, Trial]]:
    """Pairs of a request and the one that a client would send after it."""
    pairs = [(subject.trial(first), subject.trial(second)) for first, second in _SUCCESSIONS]
    given, plain = subject.given, subject.trial("system")
    if given and (sent := given.request.messages):
        replies = [index for index, message in enumerate(sent[:-1]) if index and message.role == "assistant"]
        replies = [index for index in replies if sent[index - 1].role != "assistant"]
        if sent[-1].role != "assistant":
            more = [Message(**turn, origin=len(sent) + number) for number, turn in enumerate((ANSWER, FOLLOW_UP))]
            pairs.insert(0, (given, subject.variant(given, messages=[*sent, *more])))
        if replies:
            pairs.insert(0, (subject.variant(given, messages=sent[: replies[-1]]), given))
    # The date is left out: it costs the cache once a day.
    if plain and plain.result.mode == "chat-template":
        later = _A_MINUTE if (subject.server.now + _A_MINUTE).date() == subject.server.now.date() else -_A_MINUTE
        pairs.append((plain, subject.variant(plain, later)))
    return ((before, after) for before, after in pairs if before and after)


def _compare(subject: Subject, before: Trial, after: Trial) -> Finding | None:
    if after.prompt.startswith(before.prompt) or not before.messages:
        return None
    at = shared_length(before.prompt, after.prompt)
    last = before.body_of(before.messages[-1])
    texts = {
        "offset": at,
        "length": len(before.prompt),
        "was": quoted(before.prompt[at:]),
        "now": quoted(after.prompt[at:]),
    }
    effect, fix = Remark("checks.cache-lost", **texts), Remark("checks.cache-lost-fix")
    position = before.position_at(at) or subject.template_position()
    severity: Severity = "warning"
    if after.result.dropped != before.result.dropped:
        if after is not subject.given:
            return None
        fix, position = (
            Remark("checks.cache-truncated-fix"),
            after.request_position(after.result.dropped[-1] if after.result.dropped else "messages"),
        )
    elif before.request.text == after.request.text and len(before.messages) == len(after.messages):
        fix = Remark("checks.cache-clock-fix")
    elif last is None or at >= last[1] or _only_thinking_goes(before, at):
        # Thinking models are trained on histories without their think blocks, and little is computed again.
        if not before.is_given:
            return None
        severity, fix = "info", Remark("checks.cache-cue-fix")
    elif not before.is_given and (before.request.tools or not subject.is_go):
        severity = "info"
    return Finding(RULE, severity, position, effect, fix, after.name)


def _only_thinking_goes(before: Trial, at: int) -> bool:
    """Whether the change starts in a reply, before its text or calls."""
    for previous, message in zip(before.messages, before.messages[1:], strict=False):
        asked, body = before.body_of(previous), before.body_of(message)
        if message.role == "assistant" and asked and body and asked[1] <= at <= body[0]:
            return True
    return False
