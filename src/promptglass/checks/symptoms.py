"""Two rules can both be right about one fault. The finding that only shows its effect then gives way."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from promptglass.checks.finding import SEVERITIES, Finding
from promptglass.remarks import Remark


def _always(_symptom: Finding, _cause: Finding) -> bool:
    return True


def _same_place(symptom: Finding, cause: Finding) -> bool:
    here, there = symptom.position, cause.position
    return bool(here and there and here.text == there.text and here.start < there.end and there.start < here.end)


def _names(*names: str) -> Callable[[Finding, Finding], bool]:
    return lambda _symptom, cause: str(cause.effect.args["name"]).lower() in names


def _spoils_the_marker(symptom: Finding, cause: Finding) -> bool:
    """Whether the cause is in the line that was meant to make the marker a stop string."""
    if (place := cause.position) is None:
        return False
    line = place.text.split("\n")[place.line - 1]
    return line.lower().split()[:2] == ["parameter", "stop"] and str(symptom.fix.args["marker"]) in line


# By the effect of the symptom: the effect or rule of each possible cause, and a test that the two belong together.
_CAUSES: dict[str, dict[str, Callable[[Finding, Finding], bool]]] = {
    "checks.no-value": {"checks.name-no-value": _same_place},
    "checks.name-fails": {"checks.request-refused": _same_place},
    "checks.partly-dropped": {"checks.go-value": _same_place},
    "checks.user-dropped": {"checks.name-no-value": _names("prompt", "content", "input")},
    "checks.system-dropped": {"unknown-name": _names("system", "first")},
    "checks.per-turn-tools": {"unknown-name": _names("tools")},
    "checks.stop-missing": {"modelfile-altered": _spoils_the_marker, "checks.chatml-fallback": _always},
    "checks.differs": {"checks.bare-prompt": _always},
}


def folded(findings: Sequence[Finding]) -> list[Finding]:
    """The findings, each symptom turned into an `info` that names its cause. The worst severity stays the same."""
    return [_folded(finding, findings) for finding in findings]


def _folded(symptom: Finding, findings: Sequence[Finding]) -> Finding:
    tests = _CAUSES.get(symptom.effect.id, {})
    for cause in findings if tests else ():
        belongs = tests.get(cause.effect.id) or tests.get(cause.rule)
        is_as_severe = SEVERITIES.index(cause.severity) <= SEVERITIES.index(symptom.severity)
        if belongs and is_as_severe and belongs(symptom, cause):
            # An edit beside that of the cause would mend the fault twice.
            edit = None if cause.edit else symptom.edit
            return symptom._replace(severity="info", fix=Remark("checks.same-cause", rule=cause.rule), edit=edit)
    return symptom
