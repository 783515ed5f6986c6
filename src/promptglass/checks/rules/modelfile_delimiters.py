"""modelfile-altered, for where a value starts and ends: quotes, comments and lists."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from promptglass.checks.finding import Edit, Finding
from promptglass.checks.quoting import quoted
from promptglass.checks.repairs import newline_of
from promptglass.checks.rules.modelfile_value import Value
from promptglass.remarks import Remark

_OTHER_QUOTE = r"(?:'''|```|[“”]{3}|['`‘’“”])"
_LATER_COMMAND = r'\n[ \t]*(?:PARAMETER +[a-z_]+ |(?:TEMPLATE|SYSTEM|LICENSE) +"|MESSAGE +(?:user|assistant|system) )'
_COMMENT = r"(?<![ \t])[ \t]++(#.*|//.*)"
# In prose, #word is a comment only where a sentence has ended: it may be a hashtag.
_COMMENT_IN_PROSE = r"(?<![ \t])(?:(?<=[.!?}>\]'])[ \t]++(?=#[a-z])|[ \t]++(?=#[ \t]))(#[^{}#]*+)\Z"
_STOP = r"""(?:"[^"\n]+"|'[^'\n]+'|<[^<>\s]+>)"""


def slips(value: Value) -> Iterator[Finding]:
    """At most one, since mending it changes what the others would see."""
    return itertools.islice(itertools.chain(_comment(value), _stop_list(value), _quotes(value), _trimmed(value)), 1)


def runs_on(value: Value) -> Iterator[Finding]:
    """A quote that is not the last thing on its line closes nothing, and the value runs on."""
    if not value.quote:
        return
    typed = value.typed
    command = re.search(_LATER_COMMAND, typed)
    if command is None and "\n" in typed:
        return
    inside = value._replace(position=value.part(len(value.quote), command.start() if command else len(typed)))
    if comments := [*comment_after_quote(inside)]:
        yield from comments
    # A SYSTEM in triple quotes may quote a Modelfile on purpose, but not one whose own quotes would end it.
    elif command and (value.quote == '"' or value.label == "TEMPLATE" or '"""' in typed[3:-3]):
        effect = Remark("checks.swallowed", label=value.label, line=value.part(command.end(), command.end()).line)
        fix = Remark("checks.swallowed-fix", quote=value.quote)
        yield value.finding(value.part(0, len(value.quote)), effect, fix)._replace(severity="error")


def comment_after_quote(value: Value) -> Iterator[Finding]:
    if comment := re.search(r'(?<=")[ \t]++(#[^\r\n]*)', value.typed):
        yield _move_comment(value, comment, Remark("checks.comment-after-quote"))._replace(severity="error")


def _comment(value: Value) -> Iterator[Finding]:
    pattern = _COMMENT_IN_PROSE if value.is_prose or value.label == "TEMPLATE" else _COMMENT
    if not value.quote and (comment := re.search(pattern, value.typed)):
        yield _move_comment(
            value, comment, Remark("checks.comment-kept", label=value.label, comment=quoted(comment[1]))
        )


def _move_comment(value: Value, comment: re.Match[str], effect: Remark) -> Finding:
    edit = Edit(value.part(*comment.span()), f"{newline_of(value.position.text)}#{comment[1].lstrip('#/')}")
    return value.finding(value.part(*comment.span(1)), effect, Remark("checks.comment-fix"), edit)


def _stop_list(value: Value) -> Iterator[Finding]:
    """Several stop strings on one line are one long string to Ollama."""
    several = rf"\[ *{_STOP}(?: *, *{_STOP})*,? *\]|{_STOP}(?:(?: *, *| +){_STOP})+,?"
    if value.label == "PARAMETER stop" and re.fullmatch(several, value.typed):
        texts = (text if text[0] == "<" else text[1:-1] for text in re.findall(_STOP, value.typed))
        lines = f"{newline_of(value.position.text)}PARAMETER stop ".join(f'"{text}"' for text in texts)
        effect = Remark("checks.stop-list", stop=quoted(value.typed))
        yield value.finding(value.position, effect, Remark("checks.stop-list-fix"), Edit(value.position, lines))


def _quotes(value: Value) -> Iterator[Finding]:
    typed, position = value.typed, value.position
    if sign := re.match(r"[=:][ \t]*(?=[\"'<])", typed):
        kept, edit = typed[0], Edit(value.part(*sign.span()), "")
    elif value.quote and re.fullmatch(f'{value.quote}"[^"]+"{value.quote}', typed):
        kept, edit = '"', Edit(position, typed[1:-1])
    elif not value.quote and (enclosed := _in_other_quotes(value)):
        kept, inner = enclosed[1], enclosed[2]
        quote = '"""' if '"' in inner or "\n" in inner else '"'
        edit = Edit(position._replace(end=enclosed.end()), quote + inner + quote)
    else:
        return
    effect = Remark("checks.quotes-kept", label=value.label, quote=quoted(kept))
    yield value.finding(position, effect, Remark("checks.quotes-kept-fix"), edit)


def _in_other_quotes(value: Value) -> re.Match[str] | None:
    """Quotes that Ollama does not know, around the value or from it to the end of a later line."""
    # Quoted words in prose are no delimiters, and apostrophes are no quotes.
    inner = r"(?s:.)+?" if value.label == "TEMPLATE" else r"(?:[^'`‘’“”]|(?<=\w)['’](?=\w))+"
    pattern = re.compile(rf"({_OTHER_QUOTE})({inner}){_OTHER_QUOTE}(?=[ \t]*(?:[\r\n]|\Z))")
    end = value.position.end if value.label.startswith("PARAMETER") else len(value.position.text)
    return pattern.match(value.position.text, value.position.start, end)


def _trimmed(value: Value) -> Iterator[Finding]:
    """Many formats end in a space, which only quotes keep."""
    position = value.position
    ends_in_cue = value.label == "TEMPLATE" and not value.quote and value.typed.endswith(("]", ":"))
    if ends_in_cue and position.text.startswith(" ", position.end):
        edit = Edit(position._replace(end=position.end + 1), f'"""{value.typed} """')
        finding = value.finding(edit.position, Remark("checks.trimmed"), Remark("checks.trimmed-fix"), edit)
        yield finding._replace(severity="warning")
