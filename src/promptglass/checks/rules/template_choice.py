"""template-ignored and no-template: the TEMPLATE is not the one in use, or nothing marks the turns."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.checks.finding import GIVEN, Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import TAG, cue_of, is_bare, lacks_format, reply_in
from promptglass.remarks import Remark

_PLACEHOLDER = r"\s*\{\{-?\s*\.Prompt\s*-?\}\}\s*"
_SPEAKER = r"(?i)(?<![a-z])(?:(?:assistant|model|chatbot|bot)(?![a-z])|response:(?= |\n|\Z))"


def find(subject: Subject) -> Iterator[Finding]:
    yield from _ignored(subject)
    if "completion" not in subject.info.capabilities:
        return
    if subject.info.selected == "none" or lacks_format(subject):
        yield _no_format(subject)
    else:
        yield from _no_cue(subject)
        yield from _bypassed(subject)


def _ignored(subject: Subject) -> Iterator[Finding]:
    model, info = subject.model, subject.info
    if not model.template or subject.is_go:
        return
    is_written = subject.command("template") is not None
    is_inherited = model.provenance.modelfile is not None and not is_written
    # Models with a renderer are published with this stand-in, which `ollama show` then copies into Modelfiles.
    is_placeholder = re.fullmatch(_PLACEHOLDER, model.template)
    if is_placeholder and not is_written:
        return
    severity: Severity = "info" if is_placeholder or is_inherited else "warning"
    position = subject.command_position("template", "from") or subject.in_template(0, 0)
    effect = Remark("checks.template-ignored", reason=info.reason)
    fix = info.to_switch or Remark("checks.template-ignored-fix")
    yield Finding("template-ignored", severity, position, effect, fix)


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
    """Past replies have a heading that names their speaker, but some prompt ends without one."""
    reply = reply_in(subject, "system", "second-turn")
    if not (reply and re.search(_SPEAKER, reply.heading)):
        return
    # A prompt that ends in other text of its own may be asking for something other than a reply.
    trials = subject.trials if re.search(_SPEAKER, reply.cue) or reply.heading.startswith(reply.cue.rstrip()) else []
    if trial := next((trial for trial in trials if _lacks_cue(subject, trial)), None):
        role = trial.messages[-1].role
        effect = Remark("checks.no-cue", role=role, ending=quoted(trial.prompt[-32:]))
        fix = Remark("checks.no-cue-system-fix") if role == "system" else Remark("checks.no-cue-fix")
        position = trial.position_at(len(trial.prompt)) or subject.template_position()
        yield Finding("no-template", "warning", position, effect, fix, trial.name)


def _lacks_cue(subject: Subject, trial: Trial) -> bool:
    ends = [body[1] for message in trial.messages[-3:] if (body := trial.body_of(message))]
    if trial.result.mode != subject.info.mode or trial.request.template or not ends:
        return False
    role, cue = trial.messages[-1].role, trial.prompt[max(ends) :]
    if role == "assistant" or re.search(_SPEAKER, cue):
        return False
    if role != "tool":
        return True
    # Some formats carry on after a result within the assistant's own turn.
    reply = reply_in(subject, "tool-result", "turn-after-tools")
    return reply is not None and re.search(_SPEAKER, reply.heading) is not None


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
    elif given.request.template and is_bare(given):
        effect, fix = Remark("checks.bare-prompt"), Remark("checks.drop-request-template")
        yield Finding("no-template", "warning", given.request_position("template"), effect, fix, GIVEN)
