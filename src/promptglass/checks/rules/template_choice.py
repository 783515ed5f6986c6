"""template-ignored and no-template: the TEMPLATE is not the one in use, or nothing marks the turns."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.checks.finding import GIVEN, Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import TAG, cue_of, reply_in
from promptglass.remarks import Remark

_PLACEHOLDER = r"\s*\{\{-?\s*\.Prompt\s*-?\}\}\s*"
_SPEAKER = r"(?i)(?<![a-z])(?:assistant|model|chatbot|bot|response)(?![a-z])"


def find(subject: Subject) -> Iterator[Finding]:
    yield from _ignored(subject)
    if subject.info.selected == "none" or lacks_format(subject):
        yield _no_format(subject)
    else:
        yield from _no_cue(subject)
        yield from _bypassed(subject)


def lacks_format(subject: Subject) -> bool:
    """Whether a chat's prompt is its messages and nothing else."""
    trial = subject.trial("second-turn")
    return trial is not None and _is_bare(trial)


def _is_bare(trial: Trial) -> bool:
    rest = trial.prompt
    for message in trial.messages:
        rest = rest.replace(message.content.strip(), "")
    return not rest.strip()


def _ignored(subject: Subject) -> Iterator[Finding]:
    model, info = subject.model, subject.info
    if not model.template or subject.is_go:
        return
    severity: Severity = "warning"
    # Models with a renderer are published with this stand-in, and an installed model's TEMPLATE is not its user's.
    if re.fullmatch(_PLACEHOLDER, model.template) or (model.provenance.modelfile and not subject.command("template")):
        if not subject.command("template"):
            return
        severity = "info"
    position = subject.command_position("template") or subject.in_template(0, 0)
    effect = Remark("checks.template-ignored", reason=info.reason)
    yield Finding(
        "template-ignored", severity, position, effect, info.to_switch or Remark("checks.template-ignored-fix")
    )


def _no_format(subject: Subject) -> Finding:
    model = subject.model
    if subject.info.selected == "none":
        effect, fix = Remark("checks.chatml-fallback"), Remark("checks.add-template")
    elif not model.template:
        effect, fix = Remark("checks.bare-prompt"), subject.info.to_switch or Remark("checks.add-template")
    else:
        effect = Remark("checks.bare-prompt")
        fix = Remark("checks.use-chat-template") if model.chat_template else Remark("checks.mark-turns")
    # A template that only fills in the middle is for a base model, which has no turns.
    severity: Severity = "info" if "insert" in subject.info.capabilities else "warning"
    return Finding("no-template", severity, subject.template_position(), effect, fix, "second-turn")


def _no_cue(subject: Subject) -> Iterator[Finding]:
    """Past replies have a heading that names their speaker, but some prompt ends without it."""
    history = subject.trial("second-turn")
    asked, answer = (history.body_of(message) for message in history.messages[-3:-1]) if history else (None, None)
    if not (history and asked and answer):
        return
    speakers = re.findall(_SPEAKER, history.prompt[asked[1] : answer[0]])
    if not speakers:
        return
    for trial in subject.trials:
        if trial.result.mode != subject.info.mode or trial.request.template or not trial.messages:
            continue
        last = trial.messages[-1]
        ends = [body[1] for message in trial.messages[-3:] if (body := trial.body_of(message))]
        # Some formats carry on after a tool's result within the assistant's own turn.
        if (
            last.role == "assistant"
            or not ends
            or (last.role == "tool" and not _new_turn_after_result(subject, speakers[-1]))
        ):
            continue
        if speakers[-1].lower() not in trial.prompt[max(ends) :].lower():
            effect = Remark("checks.no-cue", role=last.role, ending=quoted(trial.prompt[-32:]))
            fix = Remark("checks.no-cue-fix") if last.role != "system" else Remark("checks.no-cue-system-fix")
            yield Finding("no-template", "warning", trial.position_at(len(trial.prompt)), effect, fix, trial.name)
            return


def _new_turn_after_result(subject: Subject, speaker: str) -> bool:
    reply = reply_in(subject, "tool-result", "turn-after-tools")
    return reply is not None and speaker.lower() in reply.written.lower()


def _bypassed(subject: Subject) -> Iterator[Finding]:
    """The caller's request goes round a format that the model does have."""
    given, plain = subject.given, subject.trial("user")
    if not (given and plain and given.prompt) or given.result.mode == "fill-in-the-middle":
        return
    if given.request.raw:
        tags = TAG.findall(cue_of(plain) or "")
        if tags and not any(tag in given.prompt for tag in tags):
            effect, fix = Remark("checks.raw-unformatted", tag=quoted(tags[-1])), Remark("checks.raw-unformatted-fix")
            yield Finding("no-template", "info", given.request_position("raw"), effect, fix, GIVEN)
    elif given.request.template and _is_bare(given):
        effect, fix = Remark("checks.bare-prompt"), Remark("checks.drop-request-template")
        yield Finding("no-template", "warning", given.request_position("template"), effect, fix, GIVEN)
