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
    if (given := subject.given) and (note := given.note("renderers.key-order")):
        effect, fix = Remark("checks.cache-key-order", note=note), Remark("checks.cache-key-order-fix")
        yield Finding(RULE, "warning", given.request_position("tools"), effect, fix, given.name)


def _successions(subject: Subject) -> Iterator[tuple[Trial, Trial]]:
    """Pairs of a request and the one that a client would send after it."""
    pairs = [(subject.trial(first), subject.trial(second)) for first, second in _SUCCESSIONS]
    given, plain = subject.given, subject.trial("system")
    if given and (sent := given.request.messages):
        replies = [index for index, message in enumerate(sent[:-1]) if index and message.role == "assistant"]
        replies = [index for index in replies if sent[index - 1].role != "assistant"]
        if sent[-1].role != "assistant":
            more = [
                Message(turn["role"], turn["content"], origin=i)
                for i, turn in enumerate((ANSWER, FOLLOW_UP), len(sent))
            ]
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
    if not (judged := _judge(subject, before, after, at)):
        return None
    was, now = quoted(before.prompt[at:]), quoted(after.prompt[at:])
    effect = Remark("checks.cache-lost", offset=at, length=len(before.prompt), was=was, now=now)
    position = before.position_at(at) or subject.template_position()
    return Finding(RULE, judged[0], position, effect, judged[1], after.name)


def _judge(subject: Subject, before: Trial, after: Trial, at: int) -> tuple[Severity, Remark] | None:
    """How much it matters that the prompts part at `at`, and what to do; None if it is not worth a finding."""
    if after.result.dropped != before.result.dropped:
        return ("info", Remark("checks.cache-truncated-fix")) if after is subject.given else None
    if before.request.messages == after.request.messages:
        return "warning", Remark("checks.cache-clock-fix")
    if _lost_turns(after) > _lost_turns(before) or not before.body_of(before.messages[-1]):
        return None  # content-dropped
    texts_end = max(body[1] for message in before.messages if (body := before.body_of(message)))
    if at >= texts_end or _only_thinking_goes(before, at):
        # Thinking models are trained on histories without their think blocks, and little is computed again.
        return ("info", Remark("checks.cache-cue-fix")) if before.is_given else None
    if {loss.kind for loss in after.losses} - {loss.kind for loss in before.losses} and not before.is_given:
        return None  # content-dropped
    matters = before.is_given or (subject.is_go and not before.request.tools)
    return "warning" if matters else "info", Remark("checks.cache-lost-fix")


def _lost_turns(trial: Trial) -> int:
    return sum(loss.kind in ("user", "assistant") for loss in trial.losses)


def _only_thinking_goes(before: Trial, at: int) -> bool:
    """Whether the change starts in a reply, before its text or calls."""
    for previous, message in zip(before.messages, before.messages[1:], strict=False):
        asked, body = before.body_of(previous), before.body_of(message)
        if message.role == "assistant" and asked and body and asked[1] <= at <= body[0]:
            return True
    return False
