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
from promptglass.checks.turns import cue_of
from promptglass.remarks import Remark

RULE = "thinking-tags"

_OPENING = r"(?i)<\|?(?:\w+:)?(?:think|thinking|thought|reasoning)\|?>|\[THINK\]|<\|START_THINKING\|>"
_CHAT_SWITCHES = r"enable_thinking|reasoning_content|thinking_budget|\[THINK\]|<(?:\w+:)?think>"


def find(subject: Subject) -> Iterator[Finding]:
    if "thinking" not in subject.info.capabilities:
        yield from _unrecognised(subject)
    elif subject.info.thinking_tags:
        yield from _misread(subject, *subject.info.thinking_tags)
    yield from itertools.islice((finding for trial in subject.trials for finding in _left_open(subject, trial)), 1)


def _closing(opening: str) -> str:
    return opening.replace("START", "END") if "START" in opening else re.sub(r"^(<\|?|\[)", r"\1/", opening)


def _open_at_end(text: str, inferred: tuple[str, str] | None) -> tuple[int, str] | None:
    """The place and text of the last opening tag in `text`, if nothing closes it."""
    pairs = {tag: _closing(tag) for tag in re.findall(_OPENING, text)} | dict([inferred] if inferred else [])
    unclosed = (
        (text.rfind(opening), opening)
        for opening, closing in pairs.items()
        if text.rfind(opening) > text.rfind(closing)
    )
    return max(unclosed, default=None)


def _unrecognised(subject: Subject) -> Iterator[Finding]:
    """The template deals with reasoning, yet Ollama gives the model no thinking capability."""
    info, model, plain = subject.info, subject.model, subject.trial("user")
    cue = (plain and cue_of(plain)) or ""
    opened = _open_at_end(cue, None)
    position = plain.position_at(len(plain.prompt) - len(cue) + opened[0], opened[1]) if plain and opened else None
    position = position or subject.template_position()
    if subject.is_go and model.template:
        claims = not {"thinking", "think", "isthinkset", "thinklevel"}.isdisjoint(info.names)
        strips = "</think>" in model.template and "</think>" not in cue
        if claims or opened or strips or "thinking" in (info.chat_capabilities or ()):
            edit = plain_thinking_field(subject) if "thinking" in info.names else None
            severity: Severity = "error" if "thinking" in info.names else "warning"
            fix = (
                Remark("checks.think-not-inferred-fix")
                if info.mode == "messages"
                else Remark("checks.think-needs-messages")
            )
            if found := re.search(r"\.Think(?:ing)?\b", model.template):
                position = edit.position if edit else subject.in_template(*found.span())
            yield Finding(RULE, severity, position, Remark("checks.think-not-inferred"), fix, None, edit)
    elif info.mode == "chat-template" and (opened or re.search(_CHAT_SWITCHES, model.chat_template or "")):
        yield Finding(
            RULE, "warning", position, Remark("checks.think-undetected"), Remark("checks.think-undetected-fix")
        )
    elif info.mode == "renderer":
        from promptglass.renderers.parsers import parser_capabilities, usual_parser

        usual = usual_parser(model.renderer or "")
        # A PARSER that is missing for calls too is reported once, by tool-call-tag.
        if "thinking" in parser_capabilities(usual) and (
            opened or not (model.parser or "tools" in parser_capabilities(usual))
        ):
            fix = Remark("checks.use-parser", parser=usual)
            yield Finding(RULE, "warning", position, Remark("checks.think-no-parser"), fix)


def _misread(subject: Subject, opening: str, closing: str) -> Iterator[Finding]:
    """The inferred tags do not fit the replies that the template asks for and shows."""
    asking, declining = subject.trial("thinking-on"), subject.trial("thinking-off")
    cue = (asking and cue_of(asking)) or ""
    tags = {"opening": quoted(opening), "closing": quoted(closing)}
    for trial in filter(None, map(subject.trial, ("thinking-history", "thinking-prefill", "thinking-and-call"))):
        index, message = next((i, message) for i, message in enumerate(trial.messages) if message.thinking)
        thought = trial.place_of(message.field_path("thinking"), message.thinking)
        asked, body = trial.body_of(trial.messages[index - 1]), trial.body_of(message)
        if not (thought and asked and body):
            continue
        before, after = trial.prompt[asked[1] : thought[0]], trial.prompt[thought[1] : body[0]]
        starts_right = before.rstrip().endswith(opening) and (opening not in cue or cue.rstrip().endswith(opening))
        # A block that nothing closes is the other half of this rule.
        if not starts_right or (closing not in after and not _open_at_end(before + after, None)):
            effect, fix = Remark("checks.think-tags-wrong", **tags), Remark("checks.think-not-inferred-fix")
            yield Finding(RULE, "error", trial.position_at(thought[0]), effect, fix, trial.name)
            return
    if asking and _open_at_end(cue, (opening, closing)) and not cue.rstrip().endswith(opening):
        effect, fix = (
            Remark("checks.think-opened-early", opening=tags["opening"]),
            Remark("checks.think-opened-early-fix"),
        )
        yield Finding(RULE, "error", asking.position_at(len(asking.prompt)), effect, fix, asking.name)
    elif declining and declining.prompt.rstrip().endswith(opening):
        effect, fix = Remark("checks.think-off-opens", opening=tags["opening"]), Remark("checks.think-off-opens-fix")
        position = declining.position_at(declining.prompt.rfind(opening), opening)
        yield Finding(RULE, "warning", position, effect, fix, declining.name)


def _left_open(subject: Subject, trial: Trial) -> Iterator[Finding]:
    """A past reply whose think block is still open where the next message starts."""
    inferred = subject.info.thinking_tags
    inferred = (
        inferred if inferred and inferred[0] != inferred[1] and re.search("(?i)th[io]|reason", inferred[0]) else None
    )
    start, reply = 0, None
    for message in trial.messages:
        if message.role == "assistant":
            reply = message
        elif body := trial.body_of(message):
            if reply and (opened := _open_at_end(trial.prompt[start : body[0]], inferred)):
                offset, tag = start + opened[0], opened[1]
                effect = Remark("checks.think-left-open", opening=quoted(tag), path=reply.path)
                if tag in reply.content:
                    position, fix = trial.request_position(reply.field_path("content")), Remark("checks.filtered-fix")
                else:
                    position = trial.position_at(offset, tag) or subject.template_position()
                    fix = Remark("checks.close-always") if trial.result.source else Remark("checks.think-left-open-fix")
                yield Finding(RULE, "error" if trial.is_go else "warning", position, effect, fix, trial.name)
            start, reply = body[1], None
