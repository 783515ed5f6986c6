"""differs-from-chat-template: the prompt is not the one that the GGUF's own template, made for training, gives."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.checks.finding import GIVEN, NOT_CHECKED, Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import shared_length
from promptglass.errors import UnsupportedError
from promptglass.remarks import Remark

RULE = "differs-from-chat-template"

# Each adds one feature to those before it, so the first that differs names the cause.
_LADDER = (
    *("system", "second-turn", "user", "thinking-on", "thinking-off"),
    *("system-and-tools", "tools", "tool-result", "parallel-calls", GIVEN),
)
_JSON_SPACING = r'(?<=["\]}\d][,:]) (?=["\[{\dtfn-])'


def find(subject: Subject) -> Iterator[Finding]:
    if not subject.model.chat_template or subject.info.mode == "chat-template":
        return
    trained = subject.with_model(False, template=None, renderer=None, parser=None)
    if trained is None:
        return
    slight = None
    for name in _LADDER:
        ours, theirs = subject.trial(name), trained.trial(name)
        if not (ours and theirs and theirs.result.mode == "chat-template"):
            continue
        finding = _compare(subject, ours, theirs)
        if finding and finding.severity == "warning":
            yield finding
            return
        slight = slight or finding
    if slight:
        yield slight
    elif not trained.trial("user") and isinstance(error := trained.failures.get("user"), UnsupportedError):
        effect = Remark("checks.not-compared", reason=error.reason)
        yield Finding(NOT_CHECKED, "warning", error.position, effect, Remark("checks.not-compared-fix"))


def _compare(subject: Subject, ours: Trial, theirs: Trial) -> Finding | None:
    start = _after_bos(subject, ours)
    a, b = ours.prompt[start:], theirs.prompt[_after_bos(subject, theirs) :]
    if a == b:
        return None
    severity: Severity = "warning"
    at = shared_length(a, b)
    texts = {"ours": _from(a, at), "theirs": _from(b, at)}
    effect = Remark("checks.differs", **texts)
    if re.sub(_JSON_SPACING, "", a) == re.sub(_JSON_SPACING, "", b):
        severity, effect = "info", Remark("checks.differs-json", **texts)
    elif ours.name in ("user", "tools") and not subject.model.system:
        # The same request with a system message has already been compared.
        severity, effect = "info", Remark("checks.differs-default-system", **texts)
    position = ours.position_at(start + at, a[at : at + 12]) or subject.template_position()
    fix = Remark("checks.differs-fix") if subject.is_go else Remark("checks.differs-renderer-fix")
    return Finding(RULE, severity, position, effect, fix, ours.name)


def _after_bos(subject: Subject, trial: Trial) -> int:
    """A leading BOS is a difference only if the tokenizer is known to add none; one too many is double-bos."""
    bos = subject.model.bos_token
    return len(bos) if bos and subject.model.add_bos is not False and trial.prompt.startswith(bos) else 0


def _from(prompt: str, offset: int) -> str | Remark:
    return quoted(prompt[offset:]) if offset < len(prompt) else Remark("checks.nothing-more")
