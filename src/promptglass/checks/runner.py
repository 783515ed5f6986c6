"""Run every rule on a model."""

from __future__ import annotations

import datetime
import functools
import itertools
import os
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from promptglass.checks import token_rules
from promptglass.checks.finding import NOT_CHECKED, RULES, SEVERITIES, Finding
from promptglass.checks.rules import (
    content_dropped,
    differs,
    field_ignored,
    go_values,
    modelfile_altered,
    parser_choice,
    prefix_cache,
    request_fails,
    stop_string,
    template_choice,
    thinking_tags,
    tool_call_tag,
    unknown_name,
)
from promptglass.checks.subject import Server, Subject
from promptglass.checks.symptoms import folded
from promptglass.errors import InputError, OllamaError, UnsupportedError
from promptglass.ollama.model import Model
from promptglass.remarks import Remark
from promptglass.sources import load

if TYPE_CHECKING:
    from promptglass.request.body import Body

MOST_FINDINGS = 100
"""Of one rule. Placing and mending each costs a pass over the source, and nobody reads more."""

_FINDERS: dict[Callable[[Subject], Iterator[Finding]], set[str]] = {
    request_fails.find: {"request-fails"},
    modelfile_altered.find: {"modelfile-altered"},
    template_choice.find: {"template-ignored", "no-template"},
    unknown_name.find: {"unknown-name"},
    content_dropped.find: {"content-dropped"},
    go_values.find: {"go-value-printed"},
    parser_choice.find: {"tool-call-tag"},
    tool_call_tag.find: {"tool-call-tag"},
    thinking_tags.find: {"thinking-tags"},
    stop_string.find: {"stop-string"},
    differs.find: {"differs-from-chat-template"},
    prefix_cache.find: {"prefix-cache"},
    field_ignored.find: {"field-ignored"},
    token_rules.find: {"truncated", "double-bos", "marker-not-a-token", "special-token-in-text"},
}


def check(
    source: Model | str | os.PathLike[str] | Callable[[], Model],
    request: Body | None = None,
    endpoint: str | None = None,
    *,
    go_template: bool | None = None,
    context_length: int | None = None,
    now: datetime.datetime | None = None,
    ignore: Collection[str] = (),
) -> list[Finding]:
    """What is wrong with a model, on `request` and on the probes; the worst first.

    `source` is a model, anything that `load` takes, or a function that makes the model. One that `ollama create`
    would refuse gives findings, not an error, and one that we decline gives a finding named `not-checked`.
    """
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    if unknown := ignored.difference(RULES):
        raise InputError(Remark("checks.no-such-rule", rule=min(unknown), known=", ".join(RULES)))
    make = source if callable(source) or isinstance(source, Model) else functools.partial(load, source)
    server = Server(go_template, context_length, now or datetime.datetime.now())
    findings = [finding for finding in _find(make, server, request, endpoint, ignored) if finding.rule not in ignored]
    return sorted(folded([*dict.fromkeys(findings)]), key=lambda finding: SEVERITIES.index(finding.severity))


def _find(
    make: Model | Callable[[], Model], server: Server, request: Body | None, endpoint: str | None, ignored: set[str]
) -> Iterator[Finding]:
    model = None
    try:
        model = make() if callable(make) else make
        subject = Subject(model, server, request, endpoint)
    except OllamaError as error:
        yield request_fails.refused_model(error)
        yield from modelfile_altered.behind_refusal(error)
        return
    except UnsupportedError as error:
        yield _not_checked(error, None)
        if model and model.provenance.modelfile:
            yield from modelfile_altered.in_modelfile(model.provenance.modelfile)
        return
    reasons = set()
    for name, failure in subject.failures.items():
        if isinstance(failure, UnsupportedError) and failure.reason not in reasons:
            reasons.add(failure.reason)
            yield _not_checked(failure, name)
    for find, rules in _FINDERS.items():
        if not rules <= ignored:
            yield from itertools.islice(find(subject), MOST_FINDINGS)


def _not_checked(error: UnsupportedError, request: str | None) -> Finding:
    effect = Remark("checks.declined", reason=error.reason)
    return Finding(NOT_CHECKED, "warning", error.position, effect, error.hint or Remark("checks.declined-fix"), request)
