"""request-fails: `ollama create` or a request is refused, or an ordinary conversation makes the template fail."""

from __future__ import annotations

from collections.abc import Iterator

from promptglass.checks.finding import GIVEN, Finding, Severity
from promptglass.checks.subject import Subject, fails_at
from promptglass.errors import OllamaError
from promptglass.remarks import Remark

RULE = "request-fails"

# A chat template may refuse these on purpose, and says so when it does.
_UNUSUAL_PROBES = ("late-system", "thinking-prefill")


def refused_model(error: OllamaError) -> Finding:
    effect = Remark("checks.create-refused", message=error.message)
    return Finding(RULE, "error", error.position, effect, error.hint or Remark("checks.create-refused-fix"))


def find(subject: Subject) -> Iterator[Finding]:
    causes = set()
    for name, error in subject.failures.items():
        if not isinstance(error, OllamaError) or (name in _UNUSUAL_PROBES and not subject.is_go):
            continue
        if name != GIVEN and any(fails_at(error, subject.model.locate(place)) for place, *_ in subject.unknown_names):
            continue  # unknown-name
        cause = error.position or error.message
        if cause not in causes:
            causes.add(cause)
            yield _finding(subject, name, error)
    info = subject.info
    if subject.is_go and "toolcalls" in info.names and "tools" not in info.capabilities and not causes:
        effect, fix = Remark("checks.tools-unclaimed"), Remark("checks.tools-unclaimed-fix")
        yield Finding(RULE, "warning", subject.template_position(), effect, fix)


def _finding(subject: Subject, name: str, error: OllamaError) -> Finding:
    message: str | Remark = error.message
    hint, position = error.hint, error.position
    # llama-server's answer is a long JSON body, of which the hint is the gist.
    if hint and error.message.startswith('{"error":'):
        message, hint = hint, None
    if name == GIVEN:
        effect = Remark("checks.request-refused", status=error.status, message=message)
        return Finding(RULE, "error", position, effect, hint or Remark("checks.request-refused-fix"), name)
    if position is None or position.document == "request":
        position = subject.template_position()
    effect = Remark(
        "checks.probe-fails" if subject.probes else "checks.every-chat-fails", status=error.status, message=message
    )
    # What a model's own template or renderer refuses is no mistake of its user, so long as plain chats work.
    severity: Severity = "error" if subject.is_go or "user" not in subject.probes else "warning"
    return Finding(RULE, severity, position, effect, hint or Remark("checks.probe-fails-fix"), name)
