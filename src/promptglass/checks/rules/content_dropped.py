"""content-dropped: system text, tools, a call, a result or a message that never reaches the prompt."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from promptglass.checks.finding import Edit, Finding, Severity
from promptglass.checks.losses import Loss, losses
from promptglass.checks.quoting import listed, quoted
from promptglass.checks.repairs import calls_beside_text
from promptglass.checks.rules.template_choice import lacks_format
from promptglass.checks.subject import Subject
from promptglass.checks.trial import Trial
from promptglass.errors import Position
from promptglass.remarks import Remark

RULE = "content-dropped"

_ROLES = ("system", "user", "assistant", "tool")


class _Cause(NamedTuple):
    severity: Severity
    effect: Remark
    fix: Remark
    position: Position | None = None
    edit: Edit | None = None


def find(subject: Subject) -> Iterator[Finding]:
    explainer, reported = _Explainer(subject), set()
    for trial in subject.trials:
        for loss in losses(trial):
            cause = explainer.explain(trial, loss)
            if cause and cause.effect.id not in reported:
                reported.add(cause.effect.id)
                position = cause.position or subject.template_position() or trial.request_position(loss.path)
                yield Finding(RULE, cause.severity, position, cause.effect, cause.fix, trial.name, cause.edit)


class _Explainer:
    """Finds why a part was lost, by asking which of the simpler probes lose the same kind of part."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.claims_tools = "tools" in subject.info.capabilities
        self._lost: dict[str, set[str]] = {}

    def loses(self, probe: str, kind: str) -> bool:
        if probe not in self._lost:
            trial = self.subject.trial(probe)
            self._lost[probe] = {loss.kind for loss in losses(trial)} if trial else set()
        return kind in self._lost[probe]

    def writer(self, probe: str, path: str) -> Position | None:
        """Where the template writes such a part when it does."""
        trial = self.subject.trial(probe)
        return trial and trial.writer_of(path)

    def explain(self, trial: Trial, loss: Loss) -> _Cause | None:
        if loss.kind in ("replaced-system", "merged", "filtered") or (loss.message and loss.message.role not in _ROLES):
            return self._by_request(trial, loss)
        if trial.request.template or trial.result.mode == "fill-in-the-middle":
            return self._direct(trial, loss)
        if loss.kind == "system":
            return self._system(trial, loss)
        if loss.kind in ("user", "assistant"):
            return self._text(trial, loss)
        if loss.kind in ("thinking", "images"):
            return self._extra(trial, loss) if trial.is_given else None
        if trial.result.mode == "per-turn":
            severity: Severity = "error" if self.claims_tools else "warning"
            return _Cause(severity, Remark("checks.per-turn-tools"), Remark("checks.use-messages"))
        if loss.kind in ("tools", "parameters", "details"):
            return self._tools(trial, loss)
        if not self.claims_tools:
            return _Cause(
                "warning", Remark("checks.no-tool-history", path=loss.path), Remark("checks.add-tool-history")
            )
        return self._result(loss) if loss.kind == "tool" else self._call(trial, loss)

    def _by_request(self, trial: Trial, loss: Loss) -> _Cause | None:
        """Losses that come of how the conversation is put together."""
        position = trial.request_position(loss.path)
        if loss.kind == "replaced-system":
            effect, fix = Remark("checks.system-replaced"), Remark("checks.system-replaced-fix")
            return _Cause("warning", effect, fix, position) if trial.is_given else None
        if loss.kind == "merged":
            return _Cause("error", Remark("checks.merged", path=loss.path), Remark("checks.merged-fix"), position)
        if loss.kind == "filtered":
            return _Cause("warning", Remark("checks.filtered", path=loss.path), Remark("checks.filtered-fix"), position)
        assert loss.message
        role = loss.message.role
        meant = {"developer": "system", "function": "tool", "ipython": "tool", "model": "assistant", "human": "user"}
        fix = Remark("checks.use-role", role=meant[role]) if role in meant else Remark("checks.use-known-role")
        effect = Remark("checks.role-dropped", role=quoted(role), path=loss.message.path)
        return _Cause("error", effect, fix, trial.request_position(loss.message.field_path("role")))

    def _direct(self, trial: Trial, loss: Loss) -> _Cause | None:
        """A request's own template and fill-in-the-middle are not what the probes of a chat try."""
        if trial.request.suffix and loss.path not in ("prompt", "suffix"):
            if loss.path.startswith("model."):
                return None
            effect, fix = Remark("checks.insert-drops", path=loss.path), Remark("checks.insert-drops-fix")
            return _Cause("warning", effect, fix, trial.request_position(loss.path))
        effect = Remark("checks.part-dropped", path=loss.path)
        return _Cause(
            "error",
            effect,
            Remark("checks.write-part"),
            trial.request_position("template") if trial.request.template else None,
        )

    def _system(self, trial: Trial, loss: Loss) -> _Cause | None:
        own = len(self.subject.model.messages)
        if self.loses("system", "system"):
            if self.subject.model.system and loss.path == "model.system":
                position = self.subject.command_position("system")
                return _Cause("error", Remark("checks.system-dropped"), Remark("checks.write-system"), position)
            if trial.is_given or not lacks_format(self.subject):
                return _Cause("warning", Remark("checks.system-dropped"), Remark("checks.write-system"))
            return None
        position = self.writer("system", "messages[0].content")
        if trial.request.tools and self.loses("system-and-tools", "system"):
            return _Cause("error", Remark("checks.system-or-tools"), Remark("checks.system-or-tools-fix"), position)
        if any(message.role == "system" for message in trial.messages[1:]):
            severity: Severity = "warning" if trial.is_given or own else "info"
            effect = Remark("checks.late-system", path=loss.path)
            return _Cause(severity, effect, Remark("checks.late-system-fix"), position)
        effect = Remark("checks.system-sometimes", path=loss.path)
        return _Cause("error", effect, Remark("checks.write-always"), position)

    def _text(self, trial: Trial, loss: Loss) -> _Cause | None:
        assert loss.message
        role = loss.message.role
        if loss.message.tool_calls and not self.loses("second-turn", "assistant"):
            severity: Severity = "warning" if trial.is_given else "info"
            position = self.writer("second-turn", "messages[2].content")
            return _Cause(severity, Remark("checks.text-or-call"), Remark("checks.write-both"), position)
        if self.loses("user", "user") and role == "user":
            return _Cause("error", Remark("checks.user-dropped"), Remark("checks.write-user"))
        if self.loses("second-turn", role):
            return _Cause("warning", Remark("checks.history-dropped", path=loss.path), Remark("checks.write-history"))
        if trial.result.mode == "per-turn" and any(message.role not in _ROLES[:3] for message in trial.messages):
            if not trial.is_given:
                return None
            return _Cause("error", Remark("checks.overwritten", path=loss.path), Remark("checks.use-messages"))
        if trial.name == "thinking-prefill":
            return None
        position = self.writer("second-turn", "messages[1].content" if role == "user" else "messages[2].content")
        return _Cause("error", Remark("checks.part-dropped", path=loss.path), Remark("checks.write-always"), position)

    def _extra(self, trial: Trial, loss: Loss) -> _Cause | None:
        position = trial.request_position(loss.path)
        if loss.kind == "images":
            return _Cause(
                "error", Remark("checks.images-dropped", path=loss.path), Remark("checks.images-dropped-fix"), position
            )
        # Most formats leave out the reasoning of finished turns on purpose.
        later = trial.messages[loss.index :]
        if any(message.role == "user" for message in later) and not self._never_writes_thinking():
            return None
        fix = Remark("checks.write-thinking") if trial.is_go else Remark("checks.thinking-in-content")
        return _Cause("info", Remark("checks.thinking-dropped", path=loss.path), fix, position)

    def _never_writes_thinking(self) -> bool:
        return self.subject.info.mode == "chat-template" or (
            self.subject.is_go and "thinking" not in self.subject.info.names
        )

    def _tools(self, trial: Trial, loss: Loss) -> _Cause:
        position = self.writer("system-and-tools", "tools")
        if loss.kind == "parameters":
            return _Cause("error", Remark("checks.parameters-dropped"), Remark("checks.write-schema"), position)
        if loss.kind == "details":
            effect = Remark("checks.details-dropped", parts=listed(loss.parts))
            fix = Remark("checks.write-schema") if trial.is_go else Remark("checks.describe-details")
            return _Cause("warning" if trial.is_given else "info", effect, fix, position)
        if self.loses("system-and-tools", "tools"):
            if not trial.spans_of("tools"):
                # Ollama guesses a chat template's support from a word in it, so its author may have claimed none.
                severity: Severity = "error" if trial.is_given or trial.is_go else "warning"
                return _Cause(
                    severity,
                    Remark("checks.tools-dropped"),
                    Remark("checks.write-tools"),
                    self.writer("tools", "tools"),
                )
        elif self.loses("tools", "tools") and trial.messages[0].role != "system":
            return _Cause("error", Remark("checks.tools-need-system"), Remark("checks.tools-need-system-fix"), position)
        elif trial.messages[-1].role != "user":
            return _Cause("warning", Remark("checks.tools-vanish"), Remark("checks.tools-vanish-fix"), position)
        return _Cause("error", Remark("checks.tool-dropped", path=loss.path), Remark("checks.write-always"), position)

    def _result(self, loss: Loss) -> _Cause | None:
        if self.loses("tool-result", "tool"):
            return _Cause("error", Remark("checks.results-dropped"), Remark("checks.write-results"))
        position = self.writer("tool-result", "messages[3].content")
        return _Cause("error", Remark("checks.result-dropped", path=loss.path), Remark("checks.write-always"), position)

    def _call(self, trial: Trial, loss: Loss) -> _Cause | None:
        assert loss.message
        position = self.writer("tool-result", "messages[2].tool_calls")
        if loss.kind == "arguments":
            return _Cause("error", Remark("checks.arguments-dropped"), Remark("checks.write-calls"), position)
        if self.loses("tool-result", "call"):
            if not trial.is_given and self.subject.info.tool_call_tag and "toolcalls" not in self.subject.info.names:
                return None  # tool-call-tag reports that
            severity: Severity = "error" if trial.is_given or trial.is_go else "warning"
            return _Cause(severity, Remark("checks.calls-dropped"), Remark("checks.write-calls"))
        if loss.message.content and self.loses("text-and-call", "call"):
            edit = calls_beside_text(self.subject)
            effect, fix = Remark("checks.call-or-text"), Remark("checks.write-both")
            return _Cause("error", effect, fix, edit.position if edit else position, edit)
        if trial.spans_of(loss.message.field_path("tool_calls")):
            return _Cause("error", Remark("checks.one-call-only"), Remark("checks.one-call-only-fix"), position)
        return _Cause("warning", Remark("checks.call-dropped", path=loss.path), Remark("checks.write-always"), position)
