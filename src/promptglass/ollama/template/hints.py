"""Plain words for Go's template errors."""

from __future__ import annotations

import re
from collections.abc import Iterable

from promptglass.go.errors import TemplateError, UnknownFieldError
from promptglass.go.lexer import KEYWORDS
from promptglass.go.types import Type
from promptglass.ollama.template import data
from promptglass.ollama.template.functions import FUNCTIONS
from promptglass.ollama.template.messages import MESSAGE
from promptglass.remarks import Remark
from promptglass.spelling import near_words

_PARSE_HINTS = {
    r"unexpected \{\{end": Remark("template.extra-end"),
    r"unexpected \{\{else|expected end; found": Remark("template.extra-else"),
    r"unexpected <(if|with)> in input": Remark("template.else-kind"),
    r"unexpected <define>": Remark("template.nested-define"),
    r'unclosed action|unexpected "\}"|bad character U\+007D': Remark("template.open-action"),
    r'unexpected "\{"': Remark("template.three-braces"),
    r"unclosed left paren|unexpected right paren": Remark("template.parentheses"),
    r"unterminated (raw )?quoted": Remark("template.open-string"),
    r"(malformed|unterminated) character constant": Remark("template.single-quotes"),
    r"unclosed comment|comment ends|unexpected \"[/#]\"": Remark("template.comment"),
    r"(unrecognized character in action:|bad character) U\+201[89CD]": Remark("template.curly-quotes"),
    r"(unrecognized character in action:|bad character) U\+(00A0|200[0-9A-F]|202F|3000|FEFF)": Remark(
        "template.odd-space"
    ),
    r'unexpected "\\\\"|bad character U\+005C': Remark("template.backslash"),
    r'unexpected "[=!<>&]"|bad character U\+00(21|26|3[CDE])': Remark("template.operator"),
    r'unexpected "\["|bad character U\+005B': Remark("template.brackets"),
    r'bad character U\+002D|illegal number syntax: "-"|bad number syntax: "-\.?[A-Za-z]': Remark(
        "template.trim-marker"
    ),
    r"missing value for": Remark("template.missing-value"),
    r"undefined variable": Remark("template.undefined-variable"),
}
_RUN_HINTS = {
    r".* is not a defined function": Remark("template.last-turn-function"),
    r"undefined variable": Remark("template.undefined-variable"),
    r"error calling \w+: incompatible types.*float64": Remark("template.float-comparison"),
    r"error calling \w+: (incompatible types|invalid type|non-comparable)": Remark("template.comparison"),
    r"error calling \w+: (reflect: \w+ )?index out of range": Remark("template.out-of-range"),
    r"error calling \w+: (\w+ of (untyped nil|nil pointer)|reflect: call of)|nil pointer": Remark("template.nil"),
    r"range can't iterate": Remark("template.not-a-list"),
    r"wrong number of args": Remark("template.argument-count"),
    r"can't give argument|.* has arguments": Remark("template.not-a-function"),
    r"exceeded maximum template depth": Remark("template.endless-calls"),
}
_OTHER_SPELLINGS = {
    "elif": "else if",
    "elseif": "else if",
    "endif": "end",
    "endfor": "end",
    "endrange": "end",
    "for": "range",
    "tojson": "json",
    "length": "len",
}


def parse_hint(error: TemplateError, source: str) -> Remark | None:
    culprit = source[error.start : error.end]
    if re.search(r"\{%[-+]?\s*(if|for|set|macro)\b", source):
        return Remark("template.jinja")
    if error.reason == "unexpected EOF":
        return Remark("template.open-block", block=" ".join(culprit.split())[:80])
    if error.reason.startswith("function "):
        return _function_hint(culprit)
    return _matching(_PARSE_HINTS, error.reason)


def run_hint(error: TemplateError, source: str, shape: Type) -> Remark | None:
    if isinstance(error, UnknownFieldError):
        return name_hint(error.receiver, error.name, shape)
    if error.reason.endswith("index out of range") and re.search(r"\.Type\b", source[error.start : error.end]):
        return Remark("template.no-type")
    if re.fullmatch("template .* not defined", error.reason, re.DOTALL):
        return Remark("template.last-turn-template" if shape is data.TURN else "template.undefined-template")
    return _matching(_RUN_HINTS, error.reason)


def _matching(hints: dict[str, Remark], reason: str) -> Remark | None:
    return next((hint for pattern, hint in hints.items() if re.match(pattern, reason[:500])), None)


def _nearest(word: str, names: Iterable[str]) -> str | None:
    return next(iter(near_words(word.replace("_", ""), names)), None)


def _function_hint(name: str) -> Remark:
    meant = _OTHER_SPELLINGS.get(name.lower()) or _nearest(name, [*FUNCTIONS, *KEYWORDS])
    if not meant and (field := _nearest(name, [*data.EVERY_MODE.fields, *MESSAGE.fields])):
        meant = "." + field
    if meant:
        return Remark("template.did-you-mean", name=meant)
    return Remark("template.functions", names=", ".join(sorted(FUNCTIONS)))


def members(go_type: Type) -> dict[str, Type | None]:
    """The fields and methods that a template can use on a type, with their own types."""
    fields = (go_type.elem if go_type.kind == "pointer" else go_type).fields
    found: dict[str, Type | None] = {name: field.type for name, field in fields.items() if name[0].isupper()}
    return found | {name: method.result for name, method in go_type.methods.items() if not method.parameters}


def name_hint(receiver: Type, name: str, shape: Type) -> Remark:
    """Why `receiver` has no `name`, in a template that is given `shape`."""
    own = members(receiver)
    if receiver is shape:
        if name in data.EVERY_MODE.fields:
            needs_messages = name in data.CONVERSATION.fields
            return Remark("template.needs-messages" if needs_messages else "template.not-with-messages", name=name)
        if name in MESSAGE.fields:
            return Remark("template.message-field", name=name)
    elif name in shape.fields:
        return Remark("template.use-root", name=name)
    if receiver.kind == "slice" and name in members(receiver.elem):
        return Remark("template.field-of-elements", name=name)
    for step, inner in own.items():
        if inner and inner.kind == "struct" and name in inner.fields:
            return Remark("template.did-you-mean", name=f".{step}.{name}")
    if meant := _nearest(name, own):
        return Remark("template.did-you-mean", name="." + meant)
    if meant := _nearest(name, shape.fields):
        return Remark("template.did-you-mean", name="$." + meant)
    if not own:
        return Remark("template.no-fields", type=receiver.name)
    return Remark("template.fields", names=", ".join("." + member for member in own))
