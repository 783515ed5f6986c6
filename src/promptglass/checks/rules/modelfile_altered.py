"""modelfile-altered: what Ollama keeps of a Modelfile is not what its author meant."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING

from promptglass.checks.finding import Edit, Finding, Severity
from promptglass.checks.quoting import listed, quoted
from promptglass.errors import OllamaError, Position
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.checks.subject import Subject
    from promptglass.sources.modelfile import Command, Modelfile

RULE = "modelfile-altered"

_ACTION = r'\{\{(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^}]|\}(?!\}))*+\}\}'
_OTHER_QUOTES = (
    ("'''", "'''"),
    ("'", "'"),
    ("“““", "”””"),
    ("“”“", "“”“"),
    ("“", "”"),
    ("”", "”"),
    ("‘", "’"),
    ("```", "```"),
    ("`", "`"),
)
_SWALLOWED = r"(?m)^[ \t]*(?:PARAMETER[ \t]+[a-z_]+[ \t]|(?:TEMPLATE|SYSTEM|LICENSE)[ \t]+\"|MESSAGE[ \t]+(?:user|assistant|system)[ \t])"


def find(subject: Subject) -> Iterator[Finding]:
    model = subject.model
    if model.provenance.modelfile:
        yield from in_modelfile(model.provenance.modelfile)
    if model.template and not subject.command("template") and subject.is_go:
        # A TEMPLATE by itself is pasted into a Modelfile sooner or later, or has come out of one.
        whole = subject.in_template(0, len(model.template))
        if whole.text[whole.start : whole.end] == model.template:
            yield from _line_ends(whole, "TEMPLATE", "warning")
            yield from _escapes(whole, "TEMPLATE", "error")


def behind_refusal(error: OllamaError) -> Iterator[Finding]:
    """The slips that may be why `ollama create` refuses a Modelfile."""
    if error.position is None or error.position.document != "modelfile":
        return
    from promptglass.sources.modelfile import parse_until_error

    modelfile, fault = parse_until_error(error.position.text, error.position.path)
    yield from in_modelfile(modelfile)
    if fault:
        rest = modelfile.commands[-1].end if modelfile.commands else 0
        yield from _comment_after_quote(modelfile.position(rest, len(modelfile.text)))


def in_modelfile(modelfile: Modelfile) -> Iterator[Finding]:
    for command in modelfile.commands:
        if command.keyword == "license":
            continue
        label = f"{command.keyword.upper()} {command.name}".rstrip()
        # Exact bytes matter in a template's markers and in stop strings; prose survives more.
        severity: Severity = "warning" if command.keyword in ("system", "message") else "error"
        if swallowed := [*_swallowed(command, label)]:
            yield from swallowed
            continue
        yield from _stripped(modelfile, command, label, severity)
        yield from [*_comment(command, label, severity)] or _quotes(command, label, severity)
        if command.keyword in ("template", "system", "message") or command.name == "stop":
            yield from _line_ends(command.position, label, "info" if severity == "warning" else "warning")
            yield from _escapes(command.position, label, severity)
            yield from _undecoded(command, label, severity)
        if command.name == "stop":
            yield from _stop_list(command)
        if command.keyword in ("template", "system") and command is not modelfile.last(command.keyword):
            effect, fix = Remark("checks.shadowed", label=label), Remark("checks.shadowed-fix", label=label)
            yield Finding(RULE, "warning", modelfile.position(command.start, command.start + len(label)), effect, fix)
        if command.keyword == "system" and (
            action := re.search(r"\{\{-?\s*(?:if |range )?\.[A-Z]\w*[^{}]*\}\}", command.raw)
        ):
            effect = Remark("checks.action-in-system", action=quoted(action[0]))
            yield Finding(
                RULE,
                "warning",
                _within(command.position, *action.span()),
                effect,
                Remark("checks.action-in-system-fix"),
            )


def _text(position: Position) -> str:
    return position.text[position.start : position.end]


def _within(position: Position, start: int, end: int) -> Position:
    return position._replace(start=position.start + start, end=position.start + end)


def _line_ends(value: Position, label: str, severity: Severity) -> Iterator[Finding]:
    typed = _text(value)
    if (first := typed.find("\r")) >= 0:
        effect, edit = Remark("checks.crlf", label=label), Edit(value, re.sub(r"\r\n?", "\n", typed))
        yield Finding(RULE, severity, _within(value, first, first + 1), effect, Remark("checks.crlf-fix"), None, edit)


def _escapes(value: Position, label: str, severity: Severity) -> Iterator[Finding]:
    typed = _text(value)
    # Inside a template's actions, Go reads escapes as usual.
    pattern = rf'{_ACTION}|\\\\|(\\[nt"])' if label == "TEMPLATE" else r'\\\\|(\\[nt"])'
    found = [match for match in re.finditer(pattern, typed) if match[1] and _is_meant_as_escape(match, label)]
    if not found:
        return
    pieces, done = [], 0
    for match in found:
        pieces += [typed[done : match.start()], {"n": "\n", "t": "\t", '"': '"'}[match[1][1]]]
        done = match.end()
    mended = "".join(pieces) + typed[done:]
    if value.document == "modelfile" and not typed.startswith('"""'):
        mended = f'"""{mended[1:-1] if typed.startswith(chr(34)) else mended}"""'
    effect = Remark("checks.escape", label=label, escapes=listed(match[1] for match in found))
    # Beside real line breaks, an escape may well be an example for the model to read.
    severity = severity if "\n" not in typed.strip() else "warning"
    yield Finding(
        RULE, severity, _within(value, *found[0].span()), effect, Remark("checks.escape-fix"), None, Edit(value, mended)
    )


def _is_meant_as_escape(match: re.Match[str], label: str) -> bool:
    """Not a Windows path, a LaTeX command, or a piece of an example in JSON."""
    typed, start, end = match.string, match.start(), match.end()
    line = typed[max(typed.rfind("\n", 0, start) + 1, start - 200) : start]
    if re.search(r"\b[A-Za-z]:(?:\\[\w. -]*)*\Z", line) and re.match(r"[a-z]", typed[end:]):
        return False
    if re.match(
        r"\\(?:text|times|theta|tau|tan|to|top|tilde|neq|nabla|not|nu|newline)(?:bf|it|rm)?\b",
        typed[start : start + 12],
    ):
        return False
    if match[1] == '\\"':
        return typed.startswith('"') and not typed.startswith('"""')
    in_example = "\n" in typed and (line.replace('"""', "").count('"') % 2 or line.count("`") % 2)
    return not in_example and not (
        label != "PARAMETER stop" and line[-1:] in ("'", "`") and typed[end : end + 1] == line[-1:]
    )


def _quotes(command: Command, label: str, severity: Severity) -> Iterator[Finding]:
    raw = command.raw
    if command.quote:
        # """"text"""" and ""text"" keep a pair of quotes, and """text" "" is a typing slip of the same kind.
        inner = command.value
        if command.quote == '"' and len(inner) > 2 and inner[0] == inner[-1] == '"' and '"' not in inner[1:-1]:
            effect, edit = Remark("checks.quotes-kept", label=label, quote='"'), Edit(command.position, raw[1:-1])
            yield Finding(RULE, severity, command.position, effect, Remark("checks.quotes-kept-fix"), None, edit)
        return
    for opening, closing in _OTHER_QUOTES:
        if not raw.startswith(opening):
            continue
        closed = raw.endswith(closing) and len(raw) > len(opening + closing)
        inner = raw[len(opening) : -len(closing)]
        if command.name == "stop" and not (closed and inner.strip(opening)):
            return
        if closed and closing in inner and command.keyword != "template":
            return
        text = command.position.text
        later = re.compile(rf"{closing}[ \t]*\r?$", re.MULTILINE).search(text, command.value_end)
        if closed:
            position = command.position
        elif later and closing not in raw[len(opening) :] or (later and command.keyword == "template"):
            position = command.position._replace(end=later.start() + len(closing))
            inner = _text(position)[len(opening) : -len(closing)]
        else:
            return
        quote = '"""' if '"' in inner or "\n" in inner else '"'
        effect, edit = Remark("checks.quotes-kept", label=label, quote=opening), Edit(position, quote + inner + quote)
        yield Finding(RULE, severity, command.position, effect, Remark("checks.quotes-kept-fix"), None, edit)
        return


def _comment(command: Command, label: str, severity: Severity) -> Iterator[Finding]:
    if command.quote:
        return
    is_prose = command.keyword in ("system", "message", "template")
    comment = re.search(r"[ \t]+(#[ \t][^{}]*|#[A-Za-z]+ [^{}]*)\Z" if is_prose else r"[ \t]+(#.*|//.*)", command.raw)
    if comment and comment.start():
        yield _moved_comment(
            command.position, comment, Remark("checks.comment-kept", label=label, comment=quoted(comment[1])), severity
        )


def _moved_comment(value: Position, comment: re.Match[str], effect: Remark, severity: Severity) -> Finding:
    """The mechanical fix puts the comment on a line of its own."""
    newline = "\r\n" if "\r\n" in value.text else "\n"
    edit = Edit(_within(value, *comment.span()), f"{newline}#{comment[1].lstrip('#/')}")
    return Finding(RULE, severity, _within(value, *comment.span(1)), effect, Remark("checks.comment-fix"), None, edit)


def _comment_after_quote(value: Position) -> Iterator[Finding]:
    if comment := re.search(r'(?<=")[ \t]*(#[ \t][^\r\n]*|(?<=[ \t])#[^\r\n"]*(?=[\r\n]|\Z))', _text(value)):
        yield _moved_comment(value, comment, Remark("checks.comment-after-quote"), "error")


def _swallowed(command: Command, label: str) -> Iterator[Finding]:
    """A quote that is not the last thing on its line closes nothing, and the value runs on over later commands."""
    first_line = command.raw.partition("\n")[0]
    if not (command.quote and (swallowed := re.search(_SWALLOWED, command.raw[len(first_line) :]))):
        return
    start, end = (len(first_line) + offset for offset in swallowed.span())
    before = _within(command.position, len(command.quote), start)
    if comments := [*_comment_after_quote(before)]:
        yield from comments
    # A SYSTEM in triple quotes may quote a Modelfile on purpose, but not one whose own quotes would end it.
    elif command.quote == '"' or command.keyword == "template" or command.quote in command.value:
        effect = Remark("checks.swallowed", label=label, line=_within(command.position, start, end).line)
        position = _within(command.position, 0, len(command.quote))
        yield Finding(RULE, "error", position, effect, Remark("checks.swallowed-fix", quote=command.quote))


def _stripped(modelfile: Modelfile, command: Command, label: str, severity: Severity) -> Iterator[Finding]:
    if not command.stripped:
        return
    characters = dict.fromkeys(modelfile.text[offset] for offset in command.stripped)
    names = listed(f"U+{ord(char):04X} {unicodedata.name(char, '')}".rstrip() for char in characters)
    first, last = command.stripped[0], command.stripped[-1]
    edit = None
    if all(unicodedata.category(char) == "Zs" for char in characters):
        spaced = modelfile.text[first : last + 1].translate(dict.fromkeys(map(ord, characters), " "))
        edit = Edit(modelfile.position(first, last + 1), spaced)
    fix = Remark("checks.stripped-template-fix") if command.keyword == "template" else Remark("checks.stripped-fix")
    effect = Remark("checks.stripped", label=label, characters=names)
    yield Finding(RULE, severity, modelfile.position(first, first + 1), effect, fix, None, edit)


def _undecoded(command: Command, label: str, severity: Severity) -> Iterator[Finding]:
    if (first := command.raw.find("\ufffd")) >= 0:
        position = _within(command.position, first, first + 1)
        yield Finding(RULE, severity, position, Remark("checks.undecoded", label=label), Remark("checks.undecoded-fix"))


def _stop_list(command: Command) -> Iterator[Finding]:
    """Several stop strings on one line are one long string to Ollama."""
    item = r"""(?:"[^"\n]+"|'[^'\n]+'|<[^<>\s]+>)"""
    if re.fullmatch(
        rf"\[\s*{item}(?:\s*,\s*{item})*,?\s*\]|{item}(?:(?:\s*,\s*|[ \t]+){item})+,?|=\s*{item}", command.raw
    ):
        newline = "\r\n" if "\r\n" in command.position.text else "\n"
        texts = [text if text[0] == "<" else text[1:-1] for text in re.findall(item, command.raw)]
        edit = Edit(command.position, f"{newline}PARAMETER stop ".join(f'"{text}"' for text in texts))
        effect = Remark("checks.stop-list", stop=quoted(command.value))
        yield Finding(RULE, "error", command.position, effect, Remark("checks.stop-list-fix"), None, edit)
