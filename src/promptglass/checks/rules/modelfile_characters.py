"""modelfile-altered, for the characters in a value: line ends, escapes, and what Ollama strips or cannot decode."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence

from promptglass.checks.finding import Edit, Finding
from promptglass.checks.quoting import listed
from promptglass.checks.rules.modelfile_value import Value
from promptglass.remarks import Remark

_ACTION = r'\{\{(?:/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|`[^`]*+`?|[^}]|\}(?!\}))*+(?:\}\}|\Z)'
_ESCAPE = r'\\\\|(\\[nt"]|(?:\\u[0-9a-fA-F]{4})+)'
_LATEX = r"\\(?:text(?:bf|it|rm)?|times|theta|tau|tan|top?|tilde|neq|nabla|not|nu|newline)\b"
_NEARBY = 200


def line_ends(values: Sequence[Value]) -> Iterator[Finding]:
    """One finding for a file, on the value where it matters most."""
    value = min((value for value in values if "\r" in value.typed), key=lambda value: value.is_prose, default=None)
    if value:
        text, first = value.position.text, value.typed.index("\r")
        edit = Edit(value.position._replace(start=0, end=len(text)), re.sub(r"\r\n?", "\n", text))
        effect = Remark("checks.crlf", label=value.label)
        finding = value.finding(value.part(first, first + 1), effect, Remark("checks.crlf-fix"), edit)
        yield finding._replace(severity="info" if value.is_prose else "warning")


def escapes(value: Value) -> Iterator[Finding]:
    typed = value.typed
    if "\\" not in typed:
        return
    # Inside a template's actions, Go reads escapes as usual.
    matches = re.finditer(f"{_ACTION}|{_ESCAPE}" if value.label == "TEMPLATE" else _ESCAPE, typed)
    is_one_line = "\n" not in typed.strip()
    found = [match for match in matches if match[1] and _is_meant_as_escape(match, value, is_one_line)]
    if not found:
        return
    pieces, done = [], len(value.quote)
    for match in found:
        pieces += [typed[done : match.start()], json.loads(f'"{match[1]}"')]
        done = match.end()
    quote = '"""' if value.position.document == "modelfile" else ""
    edit = Edit(value.position, f"{quote}{''.join(pieces)}{typed[done : len(typed) - len(value.quote)]}{quote}")
    effect = Remark("checks.escape", label=value.label, escapes=listed(match[1] for match in found))
    finding = value.finding(value.part(*found[0].span()), effect, Remark("checks.escape-fix"), edit)
    # Beside real line breaks, an escape may be an example for the model to read.
    yield finding if is_one_line else finding._replace(severity="warning")


def _is_meant_as_escape(match: re.Match[str], value: Value, is_one_line: bool) -> bool:
    """Not a Windows path, a LaTeX command, or a piece of a quoted example."""
    typed, (start, end) = match.string, match.span()
    before = typed[max(start - _NEARBY, len(value.quote)) : start].rpartition("\n")[2]
    in_quotes = len(re.findall(r'(?<!\\)"', before)) % 2 or before.count("`") % 2
    if match[1].startswith("\\u"):
        return not in_quotes and bool(json.loads(f'"{match[1]}"').isprintable())
    if match[1] == '\\"':
        return not in_quotes and end <= len(typed) - len(value.quote)
    is_path = re.search(r"\b[A-Za-z]:(?:\\[\w. -]*)*\Z", before) and typed[end : end + 1].islower()
    is_named = value.is_prose and before.endswith(("'", '"', "`")) and typed[end : end + 1] == before[-1]
    return not (is_path or is_named or re.match(_LATEX, typed[start : start + 12]) or (in_quotes and not is_one_line))


def stripped(value: Value, offsets: Sequence[int]) -> Iterator[Finding]:
    if not offsets:
        return
    text, first = value.position.text, offsets[0]
    lost = dict.fromkeys(text[offset] for offset in offsets)
    edit = None
    if all(unicodedata.category(char) == "Zs" for char in lost):
        spaced = text[first : offsets[-1] + 1].translate(dict.fromkeys(map(ord, lost), " "))
        edit = Edit(value.position._replace(start=first, end=offsets[-1] + 1), spaced)
    names = listed(f"U+{ord(char):04X} {unicodedata.name(char, '')}".rstrip() for char in lost)
    effect = Remark("checks.stripped", label=value.label, characters=names)
    fix = Remark("checks.stripped-template-fix" if value.label == "TEMPLATE" else "checks.stripped-fix")
    yield value.finding(value.position._replace(start=first, end=first + 1), effect, fix, edit)


def undecoded(value: Value) -> Iterator[Finding]:
    if (first := value.typed.find("\ufffd")) >= 0:
        effect = Remark("checks.undecoded", label=value.label)
        yield value.finding(value.part(first, first + 1), effect, Remark("checks.undecoded-fix"))
