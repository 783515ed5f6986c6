"""tool-call-tag: Ollama cannot recognise, in a reply, a call written as the template shows it to the model."""

from __future__ import annotations

from collections.abc import Iterator

from promptglass.checks.calls import read_arguments, tag_start
from promptglass.checks.finding import Edit, Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.repairs import tested_tool_calls
from promptglass.checks.subject import Subject
from promptglass.checks.turns import TAG, Reply, reply_in
from promptglass.remarks import Remark

RULE = "tool-call-tag"

_NO_TAG = "{"


def find(subject: Subject) -> Iterator[Finding]:
    if subject.model.renderer or subject.model.parser:
        yield from _parser(subject)
    if subject.is_go and (finding := _template(subject)):
        if finding.effect.id == "checks.tag-not-inferred":
            edit = tested_tool_calls(subject, lambda mended: _template(mended) is None)
            finding = finding._replace(edit=edit, position=edit.position if edit else finding.position)
        yield finding


def _parser(subject: Subject) -> Iterator[Finding]:
    from promptglass.renderers.parsers import PARSER_NAMES, parser_capabilities, usual_parser

    parser, usual = subject.model.parser, usual_parser(subject.model.renderer or "")
    command = subject.command("parser")
    position = command.position if command else subject.command_position("renderer")
    edit = Edit(command.position, usual) if command and usual else None
    fix = (
        Remark("checks.use-parser", parser=usual)
        if usual
        else Remark("checks.known-parsers", known=", ".join(PARSER_NAMES))
    )
    if parser and parser not in PARSER_NAMES:
        yield Finding(RULE, "error", position, Remark("checks.unknown-parser", parser=quoted(parser)), fix, None, edit)
    elif not parser and "tools" in parser_capabilities(usual):
        if renderer := subject.command("renderer"):
            newline = "\r\n" if "\r\n" in renderer.position.text else "\n"
            edit = Edit(renderer.position, f"{renderer.raw}{newline}PARSER {usual}")
        yield Finding(RULE, "warning", position, Remark("checks.no-parser"), fix, None, edit)
    elif parser and usual and _family(parser) != _family(usual):
        effect = Remark("checks.other-parser", parser=parser, renderer=subject.model.renderer or "")
        yield Finding(RULE, "warning", position, effect, fix, None, edit)


def _family(parser: str) -> str:
    """One name for the parsers that read calls of the same shape."""
    if parser in ("qwen3-coder", "qwen3.5", "ornith") or parser.startswith("nemotron"):
        return "qwen-xml"
    return {"poolside": "laguna"}.get(stem := parser.partition("-")[0], stem)


def _template(subject: Subject) -> Finding | None:
    tag, offered = subject.info.tool_call_tag, subject.trial("system-and-tools")
    # A per-turn template is given no tools at all, which content-dropped reports.
    if not (tag and offered) or subject.info.mode == "per-turn":
        return None
    reply = reply_in(subject, "system-and-tools", "tool-result")
    if reply and (finding := _against_history(subject, tag, reply)):
        return finding
    taught = _taught_tags(subject)
    if "toolcalls" not in subject.info.names:
        severity: Severity = "error" if taught else "warning"
        position = offered.writer_of("tools") or subject.template_position()
        return Finding(
            RULE, severity, position, Remark("checks.no-calls-block"), Remark("checks.write-calls"), offered.name
        )
    shown = reply.text if reply else tag
    if taught and not any(name in shown or name in tag for name in taught):
        name, offset = next(iter(taught.items()))
        effect = Remark("checks.tag-not-taught", taught=quoted(name), tag=quoted(tag))
        return Finding(
            RULE, "error", offered.position_at(offset, name), effect, Remark("checks.tag-not-taught-fix"), offered.name
        )
    return None


def _against_history(subject: Subject, tag: str, reply: Reply) -> Finding | None:
    trial, text = reply.trial, reply.text
    opening = reply.start + len(text) - len(text.lstrip())
    position, shown = trial.position_at(opening, tag), quoted(text.strip())
    start = tag_start(text, tag, subject.info.thinking_tags)
    if start is None and tag == _NO_TAG:
        effect, fix = Remark("checks.tag-not-inferred", shown=shown), Remark("checks.tag-not-inferred-fix")
    elif start is None or reply.start + start > reply.body_start:
        effect, fix = (
            Remark("checks.tag-not-shown", tag=quoted(tag), shown=shown),
            Remark("checks.tag-not-inferred-fix"),
        )
    elif (plain := reply_in(subject, "system", "second-turn")) and tag_start(plain.written, tag, None) is not None:
        effect, fix = Remark("checks.tag-in-plain-reply", tag=quoted(tag)), Remark("checks.tag-not-inferred-fix")
    else:
        (call,) = trial.messages[-2].tool_calls or ()
        name, arguments = call.function.name, call.function.arguments
        # Calls that lack a part, or that show a Go value, are for other rules.
        spans = trial.spans_of(f"{trial.messages[-2].path}.tool_calls[0].function.arguments")
        if not spans or any(span.go_value for span in spans):
            return None
        if name in text[start:] and read_arguments(text[start:], name) == arguments:
            return None
        effect, fix = Remark("checks.call-unreadable", shown=quoted(text[start:])), Remark("checks.call-unreadable-fix")
    return Finding(RULE, "error", position, effect, fix, trial.name)


def _taught_tags(subject: Subject) -> dict[str, int]:
    """The opening tags for a call that the template's instructions name, and where."""
    trial, taught = subject.trial("system-and-tools"), {}
    assert trial
    for span in trial.result.spans:
        for tag in () if span.fields else TAG.finditer(trial.prompt, span.start, span.end):
            if "call" in tag[0].lower() and not any(sign in tag[0].lower() for sign in ("/", "end", "name", "arg")):
                taught.setdefault(tag[0], tag.start())
    return taught
