"""content-dropped: system text, tools, a call, a result or a message that never reaches the prompt.

The cause of a loss is found by asking which of the simpler probes lose the same kind of part.
"""

from __future__ import annotations

from collections.abc import Iterator

from promptglass.checks.finding import Finding, Severity
from promptglass.checks.losses import Loss
from promptglass.checks.quoting import listed, quoted
from promptglass.checks.repairs import calls_beside_text
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.checks.turns import lacks_format
from promptglass.errors import Position
from promptglass.remarks import Remark

RULE = "content-dropped"

_ROLES = ("system", "user", "assistant", "tool")
_ROLE_MEANT = {"developer": "system", "function": "tool", "ipython": "tool", "model": "assistant", "human": "user"}
_TOOL_PARTS = ("tools", "call", "tool")


def find(subject: Subject) -> Iterator[Finding]:
    reported = set()
    for trial in subject.trials:
        for loss in trial.losses:
            finding = _explain(subject, trial, loss) if trial.is_given or _worth_a_word(subject, loss) else None
            if finding is None or finding.effect.id in reported:
                continue
            reported.add(finding.effect.id)
            # A model's own template or renderer is no mistake of its user, who may never send such a request.
            if finding.severity == "error" and not (trial.is_given or trial.is_go):
                finding = finding._replace(severity="warning")
            edit = calls_beside_text(subject) if finding.effect.id == "checks.call-or-text" else None
            position = edit.position if edit else finding.position or subject.template_position()
            yield finding._replace(
                position=position or trial.request_position(loss.path), request=trial.name, edit=edit
            )
    if (given := subject.given) and (note := given.note("renderers.keyword-property")):
        effect = Remark("checks.parameter-dropped", name=quoted(str(note.args["name"])))
        yield Finding(RULE, "error", given.request_position("tools"), effect, note, given.name)


def _worth_a_word(subject: Subject, loss: Loss) -> bool:
    """False for a probe's loss that is intended, or that follows from a fault which another finding names."""
    info = subject.info
    if loss.kind in ("replaced-system", "bypassed", "thinking", "part"):
        return False
    if loss.kind == "assistant" and loss.message and loss.message.tool_calls:
        return info.mode == "messages"
    if loss.kind == "system":
        misnamed = "system" in info.names and subject.unknown_names
        follows = misnamed or _loses(subject, "user", "user") or lacks_format(subject)
        return loss.path == "model.system" or not follows
    if loss.kind in _TOOL_PARTS and info.mode == "per-turn":
        return False  # unknown-name
    if loss.kind == "call" and info.tool_call_tag and "toolcalls" not in info.names:
        return False  # tool-call-tag
    return loss.kind not in ("call", "tool") or not _loses(subject, "system-and-tools", "tools")


def _loses(subject: Subject, probe: str, kind: str) -> bool:
    trial = subject.trial(probe)
    return trial is not None and any(loss.kind == kind for loss in trial.losses)


def _writer(subject: Subject, probe: str, path: str) -> Position | None:
    """Where the template writes such a part when it does."""
    trial = subject.trial(probe)
    return trial.writer_of(path) if trial else None


def _cause(severity: Severity, effect: Remark, fix: Remark, position: Position | None = None) -> Finding:
    return Finding(RULE, severity, position, effect, fix)


def _explain(subject: Subject, trial: Trial, loss: Loss) -> Finding | None:
    if finding := _by_ollama(trial, loss):
        return finding
    if loss.message and loss.message.role not in _ROLES:
        meant = _ROLE_MEANT.get(loss.message.role)
        fix = Remark("checks.use-role", role=meant) if meant else Remark("checks.use-known-role")
        effect = Remark("checks.role-dropped", role=quoted(loss.message.role), path=loss.message.path)
        return _cause("error", effect, fix, trial.request_position(loss.message.field_path("role")))
    if trial.request.template or trial.request.suffix:
        position = trial.request_position("template") if trial.request.template else None
        return _cause("error", Remark("checks.part-dropped", path=loss.path), Remark("checks.write-part"), position)
    if loss.kind == "part":
        effect = Remark("checks.partly-dropped", path=loss.path)
        return _cause("warning", effect, Remark("checks.partly-dropped-fix"), trial.writer_of(loss.path))
    if loss.kind == "system":
        return _system(subject, trial, loss)
    if loss.kind in ("user", "assistant"):
        return _text(subject, trial, loss)
    if loss.kind == "thinking":
        return _thinking(subject, trial, loss)
    claims_tools = "tools" in subject.info.capabilities
    if trial.result.mode == "per-turn":
        severity: Severity = "error" if claims_tools else "warning"
        return _cause(severity, Remark("checks.per-turn-tools"), Remark("checks.use-messages"))
    if loss.kind in ("tools", "parameters", "details"):
        return _tools(subject, trial, loss)
    if not claims_tools:
        return _cause("warning", Remark("checks.no-tool-history", path=loss.path), Remark("checks.add-tool-history"))
    return _result(subject, loss) if loss.kind == "tool" else _call(subject, trial, loss)


def _by_ollama(trial: Trial, loss: Loss) -> Finding | None:
    """Losses that no change to the template would prevent."""
    path = loss.path
    severity: Severity = "warning"
    match loss.kind:
        case "replaced-system":
            effect, fix = Remark("checks.system-replaced"), Remark("checks.system-replaced-fix")
        case "merged":
            severity, effect, fix = "error", Remark("checks.merged", path=path), Remark("checks.merged-fix")
        case "filtered":
            effect, fix = Remark("checks.filtered", path=path), Remark("checks.filtered-fix")
        case "images":
            severity, effect, fix = "error", Remark("checks.no-images", path=path), Remark("checks.no-images-fix")
        case "unprompted":
            severity, effect, fix = "error", Remark("checks.unprompted", path=path), Remark("checks.unprompted-fix")
        case "bypassed":
            key = "raw" if trial.request.raw else "suffix"
            severity = "info" if path == "model.system" else "warning"
            effect, fix = Remark("checks.bypassed", path=path, key=key), Remark("checks.bypassed-fix", key=key)
            path = key
        case _:
            return None
    return _cause(severity, effect, fix, trial.request_position(path))


def _system(subject: Subject, trial: Trial, loss: Loss) -> Finding:
    if _loses(subject, "system", "system"):
        severity: Severity = "error" if loss.path == "model.system" else "warning"
        return _cause(severity, Remark("checks.system-dropped"), Remark("checks.write-system"))
    position = _writer(subject, "system", "messages[0].content")
    if trial.request.tools and _loses(subject, "system-and-tools", "system"):
        return _cause("error", Remark("checks.system-or-tools"), Remark("checks.system-or-tools-fix"), position)
    if any(message.role == "system" for message in trial.messages[1:]):
        severity = "info" if trial.name == "late-system" else "warning"
        effect = Remark("checks.late-system", path=loss.path)
        return _cause(severity, effect, Remark("checks.late-system-fix"), position)
    if trial.messages[-1].role != "user":
        effect = Remark("checks.system-vanishes", role=trial.messages[-1].role)
        return _cause("error", effect, Remark("checks.write-always"), position)
    return _cause("error", Remark("checks.part-dropped", path=loss.path), Remark("checks.write-always"), position)


def _text(subject: Subject, trial: Trial, loss: Loss) -> Finding | None:
    if loss.kind == "user" and _loses(subject, "user", "user"):
        return _cause("error", Remark("checks.user-dropped"), Remark("checks.write-user"))
    if _loses(subject, "second-turn", loss.kind):
        if not trial.is_given and _loses(subject, "user", "user"):
            return None
        return _cause("warning", Remark("checks.history-dropped", path=loss.path), Remark("checks.write-history"))
    position = _writer(subject, "second-turn", f"messages[{1 if loss.kind == 'user' else 2}].content")
    if trial.result.mode == "per-turn":
        effect = Remark("checks.overwritten", path=loss.path)
        return _cause("error", effect, Remark("checks.use-messages"), position) if trial.is_given else None
    if loss.message and loss.message.tool_calls:
        severity: Severity = "warning" if trial.is_given else "info"
        return _cause(severity, Remark("checks.text-or-call"), Remark("checks.write-both"), position)
    return _cause("error", Remark("checks.part-dropped", path=loss.path), Remark("checks.write-always"), position)


def _thinking(subject: Subject, trial: Trial, loss: Loss) -> Finding | None:
    never = subject.info.mode == "chat-template" or (subject.is_go and "thinking" not in subject.info.names)
    # Most formats leave out the reasoning of finished turns on purpose.
    if not never and any(message.role == "user" for message in trial.messages[loss.turn :]):
        return None
    fix = Remark("checks.write-thinking") if trial.is_go else Remark("checks.thinking-in-content")
    return _cause("info", Remark("checks.thinking-dropped", path=loss.path), fix, trial.request_position(loss.path))


def _tools(subject: Subject, trial: Trial, loss: Loss) -> Finding | None:
    position = _writer(subject, "system-and-tools", "tools")
    if loss.kind == "parameters":
        return _cause("error", Remark("checks.parameters-dropped"), Remark("checks.write-schema"), position)
    if loss.kind == "details":
        if trial.note("renderers.keyword-property"):
            return None
        effect = Remark("checks.details-dropped", parts=listed(loss.parts))
        fix = Remark("checks.write-schema") if trial.is_go else Remark("checks.describe-details")
        return _cause("warning" if trial.is_given else "info", effect, fix, position)
    if trial.spans_of("tools"):
        return _cause("error", Remark("checks.tool-dropped", path=loss.path), Remark("checks.write-always"), position)
    if not subject.trial("system-and-tools") or _loses(subject, "system-and-tools", "tools"):
        position = _writer(subject, "tools", "tools")
        return _cause("error", Remark("checks.tools-dropped"), Remark("checks.write-tools"), position)
    if _loses(subject, "tools", "tools") and trial.messages[0].role != "system":
        return _cause("error", Remark("checks.tools-need-system"), Remark("checks.tools-need-system-fix"), position)
    if trial.messages[-1].role != "user":
        return _cause("warning", Remark("checks.tools-vanish"), Remark("checks.tools-vanish-fix"), position)
    return _cause("error", Remark("checks.tool-dropped", path="tools"), Remark("checks.write-always"), position)


def _result(subject: Subject, loss: Loss) -> Finding:
    if _loses(subject, "tool-result", "tool"):
        return _cause("error", Remark("checks.results-dropped"), Remark("checks.write-results"))
    position = _writer(subject, "tool-result", "messages[3].content")
    return _cause("error", Remark("checks.result-dropped", path=loss.path), Remark("checks.write-always"), position)


def _call(subject: Subject, trial: Trial, loss: Loss) -> Finding:
    position = _writer(subject, "tool-result", "messages[2].tool_calls")
    if loss.kind == "arguments":
        return _cause("error", Remark("checks.arguments-dropped"), Remark("checks.write-calls"), position)
    if _loses(subject, "tool-result", "call"):
        return _cause("error", Remark("checks.calls-dropped"), Remark("checks.write-calls"))
    if loss.message and trial.spans_of(loss.message.field_path("tool_calls")):
        return _cause("error", Remark("checks.one-call-only"), Remark("checks.one-call-only-fix"), position)
    if loss.message and loss.message.content and _loses(subject, "text-and-call", "call"):
        return _cause("error", Remark("checks.call-or-text"), Remark("checks.write-both"), position)
    return _cause("warning", Remark("checks.call-dropped", path=loss.path), Remark("checks.write-always"), position)
