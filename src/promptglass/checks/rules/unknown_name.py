"""unknown-name: a name that Ollama does not supply where the TEMPLATE reads it, on any branch."""

from __future__ import annotations

from collections.abc import Iterator

from promptglass.checks.finding import Finding
from promptglass.checks.subject import Subject
from promptglass.remarks import Remark

RULE = "unknown-name"


def find(subject: Subject) -> Iterator[Finding]:
    for position, name, hint in subject.model.go.unknown_names() if subject.model.go else ():
        effect = Remark("checks.unknown-name", name=name)
        yield Finding(RULE, "error", subject.model.locate(position), effect, hint or Remark("checks.unknown-name-fix"))
