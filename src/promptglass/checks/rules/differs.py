"""differs-from-chat-template: the prompt is not the one that the GGUF's own template, made for training, gives."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.checks.finding import GIVEN, NOT_CHECKED, Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import TAG, shared_length
from promptglass.errors import UnsupportedError
from promptglass.remarks import Remark

RULE = "differs-from-chat-template"

# Each adds one feature to those before it, so the first that differs names the cause.
_LADDER = (
    *("system", "second-turn", "user", "thinking-on", "thinking-off"),
    *("system-and-tools", "tools", "tool-result", "parallel-calls", GIVEN),
)
_JSON_SPACING = r'(?<=["\]}\d][,:])\s+|(?<=[\[{])\s+|(?<!\s)\s++(?=[\]}]|\{\s*")'
_BOS_LIKE = r"(?i)<s>|bos|begin|startof"


def find(subject: Subject) -> Iterator[Finding]:
    if (trained := subject.trained) is None:
        return
    slight = None
    for name in _LADDER:
        ours, theirs = subject.trial(name), trained.trial(name)
        if not (ours and theirs and theirs.result.mode == "chat-template"):
            continue
        # A chat template that itself drops a part of a probe is no measure for that probe.
        finding = _compare(subject, ours, theirs) if name == GIVEN or not _drops_text(theirs) else None
        if finding and finding.severity == "warning":
            yield finding
            return
        slight = slight or finding
    if slight:
        yield slight
    elif not trained.trial("user") and isinstance(error := trained.failures.get("user"), UnsupportedError):
        effect = Remark("checks.not-compared", reason=error.reason)
        yield Finding(NOT_CHECKED, "warning", error.position, effect, Remark("checks.not-compared-fix"))


def _drops_text(trial: Trial) -> bool:
    return any(
        loss.kind in ("system", "tools", "call", "tool") and loss.path != "model.system" for loss in trial.losses
    )


def _compare(subject: Subject, ours: Trial, theirs: Trial) -> Finding | None:
    start = _after_bos(subject, ours)
    a = ours.prompt[start:]
    b = _with_tokens_of(a, theirs.prompt[_after_bos(subject, theirs) :])
    if a == b:
        return None
    at = _first_difference(a, b, _JSON_SPACING) if ours.request.tools else (shared_length(a, b),) * 2
    a_at, b_at = at or (shared_length(a, b),) * 2
    texts = {"ours": _from(a, a_at), "theirs": _from(b, b_at)}
    severity: Severity = "info"
    if at is None:
        effect = Remark("checks.differs-json", **texts)
    elif ours.name in ("user", "tools") and not subject.model.system:
        # The same request with a system message has already been compared.
        effect = Remark("checks.differs-default-system", **texts)
    elif not ours.is_given and any(span.go_value for span in ours.result.spans):
        return None  # go-value-printed
    else:
        severity, effect = "warning", Remark("checks.differs", **texts)
    position = ours.position_at(start + a_at, a[a_at : a_at + 12]) or subject.template_position()
    fix = Remark("checks.differs-fix") if subject.is_go else Remark("checks.differs-renderer-fix")
    return Finding(RULE, severity, position, effect, fix, ours.name)


def _first_difference(a: str, b: str, ignored: str) -> tuple[int, int] | None:
    """Its offset in each text, passing over what the pattern `ignored` matches."""
    a_kept, b_kept = re.sub(ignored, "", a), re.sub(ignored, "", b)
    if a_kept == b_kept:
        return None
    offsets = [shared_length(a_kept, b_kept)] * 2
    for side, text in enumerate((a, b)):
        for match in re.finditer(ignored, text):
            offsets[side] += len(match[0]) if match.start() < offsets[side] else 0
    return offsets[0], offsets[1]


def _with_tokens_of(ours: str, theirs: str) -> str:
    """With no GGUF, a chat template's BOS and EOS are stand-ins: take them for whatever `ours` has in their place."""
    from promptglass.jinja.template import BOS_STAND_IN, EOS_STAND_IN

    if theirs.startswith(BOS_STAND_IN) and not ((tag := TAG.match(ours)) and re.search(_BOS_LIKE, tag[0])):
        theirs = theirs.removeprefix(BOS_STAND_IN)
    for stand_in in sorted((BOS_STAND_IN, EOS_STAND_IN), key=theirs.find):
        at = theirs.find(stand_in)
        if at >= 0 and ours[:at] == theirs[:at] and (tag := TAG.match(ours, at)):
            theirs = theirs.replace(stand_in, tag[0])
    return theirs


def _after_bos(subject: Subject, trial: Trial) -> int:
    """A leading BOS is a difference only if the tokenizer is known to add none; one too many is double-bos."""
    bos = subject.model.bos_token
    return len(bos) if bos and subject.model.add_bos is not False and trial.prompt.startswith(bos) else 0


def _from(prompt: str, offset: int) -> str | Remark:
    return quoted(prompt[offset:]) if offset < len(prompt) else Remark("checks.nothing-more")
