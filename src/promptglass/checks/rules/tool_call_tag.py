"""tool-call-tag: Ollama cannot recognise, in a reply, a call written as the template shows it to the model."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.checks.calls import read_arguments, tag_start
from promptglass.checks.finding import Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.repairs import tested_tool_calls
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import TAG, Reply, reply_in
from promptglass.remarks import Remark

RULE = "tool-call-tag"

_NO_TAG = "{"
_EXAMPLE_CALL = r'\s*\[?\{\s*["\']?(?:tool_)?name\b[^{}]*\}'


def find(subject: Subject) -> Iterator[Finding]:
    # A per-turn template is given no tools at all, which other rules report.
    if subject.info.mode != "messages" or subject.may_be_gpt_oss:
        return
    if finding := _fault(subject):
        is_about_inference = finding.effect.id in ("checks.tag-not-inferred", "checks.tag-not-shown")
        edit = tested_tool_calls(subject, lambda mended: _fault(mended) is None) if is_about_inference else None
        yield finding._replace(edit=edit, position=edit.position if edit else finding.position)


def _fault(subject: Subject) -> Finding | None:
    tag, offered = subject.info.tool_call_tag, subject.trial("system-and-tools")
    if not (tag and offered):
        return None
    taught = _taught_tags(subject)
    if "toolcalls" not in subject.info.names:
        severity: Severity = "error" if taught else "warning"
        position = offered.writer_of("tools") or subject.template_position()
        effect = Remark("checks.no-calls-block")
        return Finding(RULE, severity, position, effect, Remark("checks.write-calls"), offered.name)
    reply = reply_in(subject, "system-and-tools", "tool-result")
    if reply and (finding := _against_history(subject, tag, reply)):
        return finding
    if taught and not any(name in tag or (reply and name in reply.written) for name in taught):
        name, (trial, offset) = next(iter(taught.items()))
        effect = Remark("checks.tag-not-taught", taught=quoted(name), tag=quoted(tag))
        position = trial.position_at(offset, name)
        return Finding(RULE, "error", position, effect, Remark("checks.tag-not-taught-fix"), trial.name)
    return reply and (_against_training(subject, tag, reply) or _after_text(subject, tag))


def _at_call(reply: Reply, tag: str, severity: Severity, effect: Remark, fix: Remark) -> Finding:
    position = reply.trial.position_at(reply.end - len(reply.text.lstrip()), tag)
    return Finding(RULE, severity, position, effect, fix, reply.trial.name)


def _against_history(subject: Subject, tag: str, reply: Reply) -> Finding | None:
    shown, fix = quoted(reply.text.strip()), Remark("checks.tag-not-inferred-fix")
    start = tag_start(reply.text, tag, subject.info.thinking_tags)
    plain = reply_in(subject, "system", "second-turn")
    if start is None and tag == _NO_TAG:
        effect = Remark("checks.tag-not-inferred", shown=shown)
    elif start is None or reply.start + start > reply.body_start:
        effect = Remark("checks.tag-not-shown", tag=quoted(tag), shown=shown)
    elif plain and tag_start(plain.written, tag, None) is not None:
        effect = Remark("checks.tag-in-plain-reply", tag=quoted(tag))
    elif _is_misread(reply.trial, reply.text[start:]):
        effect = Remark("checks.call-unreadable", shown=quoted(reply.text[start:]))
        fix = Remark("checks.call-unreadable-fix")
    else:
        return None
    return _at_call(reply, tag, "error", effect, fix)


def _is_misread(trial: Trial, text: str) -> bool:
    message = trial.messages[-2]
    (call,) = message.tool_calls or []
    spans = trial.spans_of(f"{message.path}.tool_calls[0].function.arguments")
    # Calls that lack their arguments, or that show a Go value, are for other rules.
    if not spans or any(span.go_value for span in spans):
        return False
    return call.function.name not in text or read_arguments(text, call.function.name) != call.function.arguments


def _against_training(subject: Subject, tag: str, reply: Reply) -> Finding | None:
    trained = subject.trained and reply_in(subject.trained, "system-and-tools", "tool-result")
    if not trained or tag_start(trained.text, tag, ("<think>", "</think>")) is not None:
        return None
    own = (name for name in TAG.findall(trained.written) if "think" not in name and name not in reply.text)
    if (name := next(own, None)) is None:
        return None
    effect = Remark("checks.tag-not-trained", trained=quoted(name), tag=quoted(tag))
    return _at_call(reply, tag, "warning", effect, Remark("checks.tag-not-trained-fix"))


def _after_text(subject: Subject, tag: str) -> Finding | None:
    reply = reply_in(subject, "system-and-tools", "text-and-call") if tag in "{[" else None
    if reply is None or reply.trial.losses or tag_start(reply.text, tag, subject.info.thinking_tags) is not None:
        return None
    effect = Remark("checks.tag-after-text", tag=quoted(tag))
    return _at_call(reply, tag, "warning", effect, Remark("checks.tag-after-text-fix"))


def _taught_tags(subject: Subject) -> dict[str, tuple[Trial, int]]:
    """The opening tags for a call that the instructions of the template or of SYSTEM name, and where."""
    taught: dict[str, tuple[Trial, int]] = {}
    for trial in filter(None, map(subject.trial, ("system-and-tools", "tools"))):
        instructions = (span for span in trial.result.spans if span.fields in ((), ("model.system",)))
        for span in instructions:
            for tag in TAG.finditer(trial.prompt, span.start, span.end):
                name = tag[0].lower()
                is_named_so = "call" in name and not any(sign in name for sign in ("end", "name", "arg"))
                if "/" not in name and (
                    is_named_so or re.match(_EXAMPLE_CALL, trial.prompt[tag.end() : span.end][:200])
                ):
                    taught.setdefault(tag[0], (trial, tag.start()))
    return taught
