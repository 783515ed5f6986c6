"""go-value-printed: a Go struct, map, address or `<no value>` where text or JSON was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptglass.checks.finding import Finding, Severity
from promptglass.checks.quoting import quoted
from promptglass.checks.repairs import through_json
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.remarks import Remark
from promptglass.run import Span

RULE = "go-value-printed"

_NO_VALUE = "<no value>"


def find(subject: Subject) -> Iterator[Finding]:
    places = set()
    for trial in subject.trials:
        for span in trial.result.spans:
            place = (trial.result.source, span.source)
            if (span.go_value or _is_type_list(trial, span)) and place not in places:
                places.add(place)
                if trial.is_given or (span.go_value and not _has_unknown_name(subject, span)):
                    yield _finding(subject, trial, span)
    if (given := subject.given) and (note := given.note("renderers.exponent")):
        yield Finding(RULE, "warning", subject.template_position(), Remark("checks.exponent"), note, given.name)


def _is_type_list(trial: Trial, span: Span) -> bool:
    """A parameter's type prints as a plain word, until it has several: then it is `[string null]`."""
    is_type = trial.is_go and len(span.fields) == 1 and span.fields[0].endswith(".type")
    return is_type and bool(re.fullmatch(r"\[\w+( \w+)+\]", trial.prompt[span.start : span.end]))


def _has_unknown_name(subject: Subject, span: Span) -> bool:
    """Then unknown-name has the cause."""
    if span.go_value != _NO_VALUE or not span.source:
        return False
    start, end = span.source
    return any(start <= position.start < end for position, *_ in subject.unknown_names)


def _finding(subject: Subject, trial: Trial, span: Span) -> Finding:
    text, position = trial.prompt[span.start : span.end], trial.source_position(span)
    if span.go_value == _NO_VALUE:
        return Finding(RULE, "error", position, Remark("checks.no-value"), Remark("checks.no-value-fix"), trial.name)
    effect = Remark("checks.go-value", text=quoted(text))
    if not trial.is_go:
        position = (span.fields and trial.request_position(span.fields[0])) or subject.template_position()
        severity: Severity = "warning" if trial.is_given else "info"
        return Finding(RULE, severity, position, effect, Remark("checks.go-value-renderer-fix"), trial.name)
    edit = through_json(subject, trial, span)
    # A list of words, as in [red green], is not JSON but a model can read it.
    is_word_list = text.startswith("[") and "{" not in text and "map[" not in text and "0x" not in text
    fix = Remark("checks.go-value-fix" if trial.result.mode == "messages" else "checks.go-value-fields-fix")
    return Finding(RULE, "warning" if is_word_list else "error", position, effect, fix, trial.name, edit)
