"""thinking-tags: Ollama cannot tell reasoning from the answer, or a think block is left open."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from promptglass.checks.finding import Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.repairs import plain_thinking_field
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import THINK_OPENING, cue_of
from promptglass.errors import Position
from promptglass.remarks import Remark

RULE = "thinking-tags"

_CHAT_SWITCHES = r"enable_thinking|reasoning_content|thinking_budget|\[THINK\]|<(?:\w+:)?think>"


def find(subject: Subject) -> Iterator[Finding]:
    if subject.info.thinking_tags:
        yield from _misread(subject, *subject.info.thinking_tags)
    elif "thinking" not in subject.info.capabilities and (finding := _unrecognised(subject)):
        yield finding
    yield from itertools.islice((finding for trial in subject.trials for finding in _left_open(subject, trial)), 1)


def _closing(opening: str) -> str:
    return opening.replace("START", "END") if "START" in opening else re.sub(r"^(<\|?|\[)", r"\1/", opening)


def _open_at_end(text: str, inferred: tuple[str, str] | None) -> tuple[int, str] | None:
    """The place and text of the last opening tag in `text`, if nothing closes it."""
    pairs = {tag: _closing(tag) for tag in re.findall(THINK_OPENING, text)[-1:]} | dict([inferred] if inferred else [])
    unclosed = (
        (text.rfind(opening), opening)
        for opening, closing in pairs.items()
        if text.rfind(opening) > text.rfind(closing)
    )
    return max(unclosed, default=None)


def _unrecognised(subject: Subject) -> Finding | None:
    """The model is made to reason, yet Ollama gives it no thinking capability."""
    plain = subject.trial("user")
    cue = (plain and cue_of(plain)) or ""
    opened = _open_at_end(cue, None)
    position = plain.position_at(len(plain.prompt) - len(cue) + opened[0], opened[1]) if plain and opened else None
    position = position or subject.template_position()
    if subject.is_go:
        return _not_inferred(subject, position, opens=opened is not None)
    if subject.info.mode == "chat-template":
        if not (opened or re.search(_CHAT_SWITCHES, subject.model.chat_template or "")):
            return None
        effect, fix = Remark("checks.think-undetected"), Remark("checks.think-undetected-fix")
        return Finding(RULE, "warning", position, effect, fix)
    from promptglass.renderers.parsers import parser_capabilities, usual_parser

    usual = usual_parser(subject.model.renderer or "")
    # A PARSER that is missing for calls too is reported once, by tool-call-tag, unless every reply shows the lack.
    if parser_capabilities(usual) == ("thinking",) or (opened and "thinking" in parser_capabilities(usual)):
        fix = Remark("checks.use-parser", parser=usual)
        return Finding(RULE, "warning", position, Remark("checks.think-no-parser"), fix)
    return None


def _not_inferred(subject: Subject, position: Position | None, *, opens: bool) -> Finding | None:
    info, source, plain = subject.info, subject.model.template or "", subject.trial("user")
    if subject.may_be_gpt_oss or not source:
        return None
    severity: Severity = "warning"
    edit = None
    if reads := re.search(r"\.Thinking\b", source) or re.search(r"\.(?:Think|IsThinkSet|ThinkLevel)\b", source):
        severity = "error" if "thinking" in info.names else "warning"
        edit = plain_thinking_field(subject)
        position = edit.position if edit else subject.in_template(*reads.span())
    elif not (opens or "thinking" in (info.chat_capabilities or ())):
        # An empty block in every prompt is how a template turns thinking off.
        if not re.search(THINK_OPENING, source) or (plain and re.search(THINK_OPENING, plain.prompt)):
            return None
        severity = "info"
    fix = Remark("checks.think-needs-messages" if info.mode == "per-turn" else "checks.think-not-inferred-fix")
    return Finding(RULE, severity, position, Remark("checks.think-not-inferred"), fix, None, edit)


def _misread(subject: Subject, opening: str, closing: str) -> Iterator[Finding]:
    """The inferred tags do not fit the replies that the template asks for and shows."""
    asking, declining = subject.trial("thinking-on"), subject.trial("thinking-off")
    cue = (asking and cue_of(asking)) or ""
    tags = {"opening": quoted(opening), "closing": quoted(closing)}
    for trial in filter(None, map(subject.trial, ("thinking-history", "thinking-prefill", "thinking-and-call"))):
        index, message = next((i, message) for i, message in enumerate(trial.messages) if message.thinking)
        thought = trial.place_of(message.field_path("thinking"), message.thinking)
        asked, body = trial.body_of(trial.messages[index - 1]), trial.body_of(message)
        if not (thought and asked and body) or thought[0] > body[0]:
            continue
        before, after = trial.prompt[asked[1] : thought[0]], trial.prompt[thought[1] : body[0]]
        starts_right = before.rstrip().endswith(opening)
        # A block whose own closing tag is left out is the other half of this rule.
        left_open = closing == _closing(opening) and _open_at_end(before + after, None)
        if not starts_right or (closing not in after and not left_open):
            effect, fix = Remark("checks.think-tags-wrong", **tags), Remark("checks.think-not-inferred-fix")
            yield Finding(RULE, "error", trial.position_at(thought[0]), effect, fix, trial.name)
            return
    if asking and _open_at_end(cue, (opening, closing)) and not cue.rstrip().endswith(opening):
        effect = Remark("checks.think-opened-early", opening=tags["opening"])
        fix = Remark("checks.think-opened-early-fix")
        yield Finding(RULE, "error", asking.position_at(len(asking.prompt)), effect, fix, asking.name)
    elif declining and declining.prompt.rstrip().endswith(opening):
        effect, fix = Remark("checks.think-off-opens", opening=tags["opening"]), Remark("checks.think-off-opens-fix")
        position = declining.position_at(declining.prompt.rfind(opening), opening)
        yield Finding(RULE, "warning", position, effect, fix, declining.name)


def _left_open(subject: Subject, trial: Trial) -> Iterator[Finding]:
    """A past reply whose think block is still open where the next message starts."""
    inferred = subject.info.thinking_tags
    # Tags that were inferred wrongly are turn markers, which say nothing of think blocks.
    if inferred and not re.search("(?i)think|thought|reason", inferred[0]):
        inferred = None
    start, reply = 0, None
    for message in trial.messages:
        if message.role == "assistant":
            reply = message
        elif (body := trial.body_of(message)) and body[0] >= start:
            # What comes before the first message is the template's own preamble, which may name the tags.
            if reply and start and (opened := _open_at_end(trial.prompt[start : body[0]], inferred)):
                offset, tag = start + opened[0], opened[1]
                effect = Remark("checks.think-left-open", opening=quoted(tag), path=reply.path)
                if tag in reply.content:
                    position, fix = trial.request_position(reply.field_path("content")), Remark("checks.filtered-fix")
                else:
                    position = trial.position_at(offset, tag) or subject.template_position()
                    fix = Remark("checks.close-always") if trial.result.source else Remark("checks.think-left-open-fix")
                yield Finding(RULE, "error" if trial.is_go else "warning", position, effect, fix, trial.name)
            start, reply = body[1], None
