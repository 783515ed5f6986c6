"""The calls that the page's worker makes, JSON in and JSON out. web/src/engine/protocol.ts has their types."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import promptglass
from promptglass import Info, Model, PromptglassError, Result
from promptglass.markers import find_markers
from promptglass.samples import SAMPLES, sample_for
from promptglass.sources import kind_of
from promptglass.web.forms import compose, fill_form
from promptglass.web.places import Utf16, code_points
from promptglass.web.trace import trace_of
from promptglass.web.workspace import Workspace, as_settings, describe_error

if TYPE_CHECKING:
    from promptglass import Comparison, Finding

# Up to this many characters of request and prompt, tracing is quick enough to go with the prompt.
_TRACED_AT_ONCE = 30_000
# The page shows no more of a prompt than this.
_MOST_MARKED = 2_000_000

Answer = dict[str, Any]


class Bridge:
    """Holds the one thing that is too large to send with every call: the model under the editors' text."""

    def __init__(self) -> None:
        self._base: Model | None = None

    def attach(self, base: str) -> None:
        from promptglass.web.opening import restore_base

        self._base = restore_base(base) if base else None
        if self._base:
            # Loaded now, so that its seconds are not taken for those of a runaway template.
            _ = self._base.vocabulary

    def catalogue(self) -> Answer:
        from promptglass.renderers import RENDERER_NAMES
        from promptglass.renderers.parsers import PARSER_NAMES, usual_parser

        return {
            "ollamaVersion": promptglass.OLLAMA_VERSION,
            "renderers": {name: usual_parser(name) for name in sorted(RENDERER_NAMES)},
            "parsers": sorted(PARSER_NAMES),
            "samples": [{"name": name, "fields": fill_form(body)} for name, body in SAMPLES.items()],
        }

    def fill_form(self, body: str) -> Mapping[str, str]:
        return fill_form(json.loads(body))

    def whole_body(self, work: Mapping[str, str]) -> str:
        return compose(work).text

    def open(self, path: str, language: str) -> Answer:
        from promptglass.web.opening import open_file

        try:
            return open_file(Path(path))
        except PromptglassError as error:
            return {"problem": describe_error(error, language) | {"status": None}}

    def complete(self, text: str, offset: int) -> list[Answer]:
        from promptglass.ollama.template import completions

        return [{"name": name, "type": go_type} for name, go_type in completions(text, code_points(text, offset))]

    def render(self, work: Mapping[str, str], language: str, tokens: bool) -> Answer:
        """As much as can be said: a request that fails still has its model described."""
        workspace, model = Workspace(work, language, self._base), None
        outcome: Answer = dict.fromkeys(("info", "prompt", "problem", "trace"))
        outcome |= {"kind": kind_of(work["template"]), "settings": {}, "notes": []}
        try:
            model = workspace.model()
            outcome["settings"] = as_settings(model.fields())
            info = model.inspect(workspace.go_template)
            outcome |= {"info": _info(info, model, workspace), "notes": list(map(workspace.say, model.notes))}
            result = workspace.render(model)
            # The reason for the choice of template has its own place in the page.
            notes = [workspace.say(note) for note in result.notes if info.reason not in note.args.values()]
            outcome |= {"prompt": _prompt(result), "notes": notes}
            if len(workspace.request.text) + len(result.prompt) <= _TRACED_AT_ONCE:
                outcome["trace"] = trace_of(result, workspace, with_tokens=tokens)
        except PromptglassError as error:
            outcome["problem"] = workspace.problem(error, at_create=model is None)
        return outcome

    def trace(self, work: Mapping[str, str], language: str, tokens: bool) -> Answer:
        def answer(workspace: Workspace) -> Answer:
            return {"trace": trace_of(workspace.render(workspace.model()), workspace, with_tokens=tokens)}

        return self._attempt(work, language, answer)

    def check(self, work: Mapping[str, str], language: str) -> Answer:
        def answer(workspace: Workspace) -> Answer:
            findings = promptglass.check(workspace.model, *workspace.sent(), **workspace.server())
            return {"findings": [_finding(finding, workspace) for finding in findings]}

        return self._attempt(work, language, answer)

    def compare(self, work: Mapping[str, str], language: str, own: bool, probes: bool) -> Answer:
        def answer(workspace: Workspace) -> Answer:
            try:
                models = workspace.model(), None if own else workspace.model("other")
            except PromptglassError as error:
                return {"problem": workspace.problem(error, at_create=True)}
            request = (None, None) if probes else workspace.sent()
            comparisons = promptglass.diff(*models, *request, **workspace.server())
            return {"comparisons": [_comparison(comparison, workspace) for comparison in comparisons]}

        return self._attempt(work, language, answer)

    def curl(self, work: Mapping[str, str], language: str) -> Answer:
        from promptglass.curl import curl_command, name_to_ask

        def answer(workspace: Workspace) -> Answer:
            (text, endpoint), name = workspace.sent(), work["name"]
            # What Ollama refuses is worth sending too, to see that it does.
            with contextlib.suppress(PromptglassError):
                name = workspace.model().fields()["name"]
            return {"command": curl_command(name_to_ask(name, text, endpoint), text, endpoint)}

        return self._attempt(work, language, answer)

    def _attempt(self, work: Mapping[str, str], language: str, answer: Callable[[Workspace], Answer]) -> Answer:
        workspace = Workspace(work, language, self._base)
        try:
            return answer(workspace)
        except PromptglassError as error:
            return {"problem": workspace.problem(error)}


def _prompt(result: Result) -> Answer:
    text, offsets = result.prompt, Utf16(result.prompt)
    return {
        "text": text,
        "characters": len(text),
        "bytes": len(text.encode()),
        "endpoint": result.endpoint,
        "mode": result.mode,
        "markers": [offsets.range(*marker) for marker in find_markers(text[:_MOST_MARKED])],
    }


def _info(info: Info, model: Model, workspace: Workspace) -> Answer:
    return {
        "selected": info.selected,
        "reason": workspace.say(info.reason),
        "toSwitch": workspace.say(info.to_switch),
        "capabilities": info.capabilities,
        "goCapabilities": info.go_capabilities,
        "chatCapabilities": info.chat_capabilities,
        "mode": info.mode,
        "names": info.names,
        "thinkingTags": info.thinking_tags or (),
        "toolCallTag": info.tool_call_tag,
        "renderer": info.renderer,
        "hasBothTemplates": bool(model.template and model.chat_template),
        "sample": sample_for(info)[0],
    }


def _probe(name: str | None) -> Answer | None:
    from promptglass.checks.probes import PROBES

    return {"name": name, "fields": fill_form(PROBES[name].body)} if name in PROBES else None


def _finding(finding: Finding, workspace: Workspace) -> Answer:
    edit = finding.edit
    edited = edit and workspace.places.of(edit.position)
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "effect": workspace.say(finding.effect),
        "fix": workspace.say(finding.fix),
        "place": workspace.places.of(finding.position),
        "edit": {"place": edited, "replacement": edit.replacement} if edit and edited else None,
        "request": _probe(finding.request),
    }


def _comparison(comparison: Comparison, workspace: Workspace) -> Answer:
    return {
        "request": _probe(comparison.request),
        "same": comparison.same,
        "declined": comparison.declined,
        "problems": [side.error and workspace.problem(side.error) for side in (comparison.a, comparison.b)],
        "segments": [] if comparison.same else comparison.segments(),
    }


_BRIDGE = Bridge()


def call(method: str, arguments: str) -> str:
    return json.dumps(getattr(_BRIDGE, method)(**json.loads(arguments)), separators=(",", ":"))
