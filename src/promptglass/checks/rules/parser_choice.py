"""tool-call-tag, where a built-in parser reads the replies: it is unknown, missing, or made for another format."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.checks.finding import Edit, Finding
from promptglass.checks.quoting import quoted
from promptglass.checks.repairs import newline_of
from promptglass.checks.subject import Subject
from promptglass.checks.turns import TAG, THINK_OPENING, reply_in
from promptglass.remarks import Remark

RULE = "tool-call-tag"

# These read the calls of a renderer that usually goes with another parser.
_READS_LIKE = {"qwen3": "qwen3-vl-instruct", "qwen3-thinking": "qwen3-vl-instruct", "gemma4-no-thinking": "gemma4"}


def find(subject: Subject) -> Iterator[Finding]:
    parser, renderer = subject.model.parser, subject.model.renderer
    if not (parser or renderer):
        return
    from promptglass.renderers.parsers import PARSER_NAMES, parser_capabilities, usual_parser

    usual = usual_parser(renderer or "")
    fix = Remark("checks.use-parser", parser=usual) if usual else Remark("checks.match-parser")
    command = subject.command("parser")
    position = command.position if command else subject.template_position()
    edit = Edit(command.position, usual) if command and usual else None
    if not parser:
        if command := subject.command("renderer"):
            edit = Edit(command.position, f"{command.raw}{newline_of(command.position.text)}PARSER {usual}")
        if "tools" in parser_capabilities(usual):
            yield Finding(RULE, "warning", position, Remark("checks.no-parser"), fix, None, edit)
    elif parser not in PARSER_NAMES:
        fix = fix if usual else Remark("checks.known-parsers", known=", ".join(PARSER_NAMES))
        yield Finding(RULE, "error", position, Remark("checks.unknown-parser", parser=quoted(parser)), fix, None, edit)
    elif parser != usual and (tag := _tag_not_shown(subject, parser)):
        effect = Remark("checks.other-parser", parser=parser, tag=quoted(tag))
        yield Finding(RULE, "error", position, effect, fix, "tool-result", edit)


def _tag_not_shown(subject: Subject, parser: str) -> str | None:
    """A tag in the calls that the parser is made for which this model's own calls lack."""
    from promptglass.renderers import RENDERER_NAMES
    from promptglass.renderers.parsers import usual_parser

    renderer = _READS_LIKE.get(parser) or next((name for name in RENDERER_NAMES if usual_parser(name) == parser), None)
    made_for = subject.with_model(subject.server.go_template, renderer=renderer) if renderer else None
    shown, expected = (each and reply_in(each, "system-and-tools", "tool-result") for each in (subject, made_for))
    if not (shown and expected):
        return None
    tags = (tag for tag in TAG.findall(expected.written) if not re.fullmatch(THINK_OPENING, tag.replace("/", "")))
    return next((tag for tag in tags if tag not in shown.text), None)
