"""modelfile-altered: what Ollama keeps of a Modelfile is not what its author meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from promptglass.checks.finding import Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.rules import modelfile_characters as characters
from promptglass.checks.rules import modelfile_delimiters as delimiters
from promptglass.checks.rules.modelfile_value import RULE, Value
from promptglass.errors import OllamaError
from promptglass.remarks import Remark
from promptglass.sources.modelfile_words import DEPRECATED_PARAMETERS

if TYPE_CHECKING:
    from promptglass.checks.subject import Subject
    from promptglass.sources.modelfile import Command, Modelfile

_REFERENCE = r"\$\{?[A-Z_]+\}?|\$\(.*\)|(?:@|\.{1,2}/|~/)\S+|\S+\.(?:txt|md|tmpl|gotmpl|jinja)"


def find(subject: Subject) -> Iterator[Finding]:
    model = subject.model
    if model.provenance.modelfile:
        yield from in_modelfile(model.provenance.modelfile)
    if model.template and subject.is_go and not subject.command("template"):
        # A TEMPLATE by itself has come out of a Modelfile, or is bound for one.
        value = Value(subject.in_template(0, len(model.template)), "TEMPLATE")
        if value.typed == model.template:
            yield from characters.line_ends([value])
            yield from characters.escapes(value)


def behind_refusal(error: OllamaError) -> Iterator[Finding]:
    """The slips that may be why `ollama create` refuses a Modelfile."""
    if error.position is None or error.position.document != "modelfile":
        return
    from promptglass.sources.modelfile import parse_until_error

    modelfile, fault = parse_until_error(error.position.text, error.position.path)
    yield from in_modelfile(modelfile)
    if fault:
        start = modelfile.commands[-1].end if modelfile.commands else 0
        yield from delimiters.comment_after_quote(Value(modelfile.position(start, len(modelfile.text)), ""))


def in_modelfile(modelfile: Modelfile) -> Iterator[Finding]:
    texts, in_effect = [], {keyword: modelfile.last(keyword) for keyword in ("template", "system")}
    for command in modelfile.commands:
        if in_effect.get(command.keyword, command) is not command:
            continue
        value = Value(command.position, f"{command.keyword.upper()} {command.name}".rstrip(), command.quote)
        if runs_on := [*delimiters.runs_on(value)]:
            yield from runs_on
        elif command.keyword != "license":
            yield from characters.stripped(value, command.stripped)
            yield from delimiters.slips(value)
            if command.keyword in ("template", "system", "message") or command.name == "stop":
                texts.append(value)
                yield from characters.escapes(value)
                yield from characters.undecoded(value)
            yield from _taken_literally(value, command)
    yield from characters.line_ends(texts)
    yield from _without_effect(modelfile)


def _taken_literally(value: Value, command: Command) -> Iterator[Finding]:
    if command.keyword in ("template", "system") and re.fullmatch(_REFERENCE, command.value.strip()):
        effect = Remark("checks.not-expanded", label=value.label, text=quoted(command.value))
        yield Finding(RULE, "error", value.position, effect, Remark("checks.not-expanded-fix"))
    elif command.keyword == "system" and (action := re.search(r"\{\{-? ?\.[A-Z]\w* ?-?\}\}", value.typed)):
        effect = Remark("checks.action-in-system", action=quoted(action[0]))
        yield Finding(RULE, "warning", value.part(*action.span()), effect, Remark("checks.action-in-system-fix"))


def _without_effect(modelfile: Modelfile) -> Iterator[Finding]:
    def finding(severity: Severity, command: Command, effect: Remark, fix: Remark) -> Finding:
        return Finding(RULE, severity, modelfile.position(command.start, command.end), effect, fix)

    for label in ("TEMPLATE", "SYSTEM"):
        commands = modelfile.all(label.lower())
        if shadowed := [command for command in commands if command.value not in ("", commands[-1].value)]:
            effect, fix = Remark("checks.shadowed", label=label), Remark("checks.shadowed-fix", label=label)
            yield finding("warning", shadowed[0], effect, fix)
    for command in modelfile.all("parameter"):
        if command.name in DEPRECATED_PARAMETERS:
            effect = Remark("modelfile.deprecated", name=command.name)
            yield finding("info", command, effect, Remark("checks.remove-line"))
