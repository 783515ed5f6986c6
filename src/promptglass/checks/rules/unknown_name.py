"""unknown-name: a name that Ollama does not supply where a template reads it, on any branch."""

from __future__ import annotations

from collections.abc import Iterator

from promptglass.checks.finding import GIVEN, Edit, Finding, Severity
from promptglass.checks.subject import Subject, fails_at
from promptglass.errors import Position
from promptglass.remarks import Remark

RULE = "unknown-name"


def find(subject: Subject) -> Iterator[Finding]:
    reported = set()
    for position, name, hint in subject.unknown_names:
        edit = _edit(subject, position, hint)
        if edit or (name, hint) not in reported:
            reported.add((name, hint))
            yield _finding(subject, position, name, hint)._replace(edit=edit)
    yield from _in_request(subject)
    yield from _in_chat_template(subject)


def _finding(subject: Subject, position: Position, name: str, hint: Remark) -> Finding:
    located = subject.model.locate(position)
    for request, error in subject.failures.items():
        if fails_at(error, located):
            return Finding(RULE, "error", located, Remark("checks.name-fails", name=name), hint, request)
    for trial in subject.trials if subject.is_go else ():
        sources = (span.source for span in trial.result.spans if span.go_value and span.source)
        if not trial.request.template and any(start <= position.start < end for start, end in sources):
            return Finding(RULE, "error", located, Remark("checks.name-no-value", name=name), hint, trial.name)
    # Naming .Tools is what makes Ollama accept tools.
    severity: Severity = "error" if name == "Tools" and subject.is_go else "warning"
    return Finding(RULE, severity, located, Remark("checks.unknown-name", name=name), hint)


def _edit(subject: Subject, position: Position, hint: Remark) -> Edit | None:
    name = hint.args.get("name")
    meant = {"template.did-you-mean": f"{name}", "template.use-root": f"$.{name}"}.get(hint.id)
    before = position.text[position.start - 1]
    if meant is None or (meant.startswith("$") and (before.isalnum() or before in "_$)")):
        return None
    return subject.edit(position.start, position.end, meant)


def _in_request(subject: Subject) -> Iterator[Finding]:
    if (given := subject.given) and given.request.template and given.is_go:
        from promptglass.ollama.template import GoTemplate

        hints = {name: hint for _, name, hint in GoTemplate(given.request.template).unknown_names()}
        for name, hint in hints.items():
            effect = Remark("checks.unknown-name", name=name)
            yield Finding(RULE, "warning", given.request_position("template"), effect, hint, GIVEN)


def _in_chat_template(subject: Subject) -> Iterator[Finding]:
    # That a probe renders shows that the template parses.
    if subject.info.mode == "chat-template" and subject.model.chat_template and subject.probes:
        from promptglass.checks.jinja_names import unknown_variables

        for name, position in unknown_variables(subject.model.chat_template).items():
            effect, fix = Remark("checks.unknown-variable", name=name), Remark("checks.unknown-variable-fix")
            yield Finding(RULE, "warning", subject.model.locate(position), effect, fix)
