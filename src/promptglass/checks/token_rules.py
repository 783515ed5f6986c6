"""The rules that need the model's vocabulary."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

from promptglass.checks.finding import Edit, Finding, Severity
from promptglass.checks.quoting import listed, quoted
from promptglass.markers import find_markers
from promptglass.ollama.truncation.notes import losses
from promptglass.ollama.truncation.token_cut import removed_bos
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.checks.subject import Subject
    from promptglass.checks.trial import Trial

# Markers such as [INST] and <tool_response> are ordinary text to many of the models that were trained on them.
_ALWAYS_TOKENS = ("<s>", "</s>", "<bos>", "<eos>", "<start_of_turn>", "<end_of_turn>")


def find(subject: Subject) -> Iterator[Finding]:
    yield from _truncated(subject)
    yield from _double_bos(subject)
    yield from _markers_not_tokens(subject)
    yield from _specials_in_text(subject)


def _truncated(subject: Subject) -> Iterator[Finding]:
    simplest = next(iter(subject.probes.values()), None)
    if (trial := subject.given) and (effects := losses(trial.result)):
        use, dropped = trial.result.context, trial.result.dropped
        position = trial.request_position(dropped[0] if dropped else trial.result.messages[-1].path)
        for effect in effects:
            severity: Severity = "error" if use and use.refusal and effect is effects[-1] else "warning"
            yield Finding("truncated", severity, position, effect, _more_room(trial), trial.name)
    elif not trial and simplest and (use := simplest.result.context) and use.total >= use.num_ctx:
        effect = Remark("context.nothing-fits", total=use.total, num_ctx=use.num_ctx)
        position = subject.command_position("system") or subject.template_position()
        yield Finding("truncated", "error", position, effect, _more_room(simplest), simplest.name)


def _more_room(trial: Trial) -> Remark:
    if trial.result.num_ctx == trial.result.model.weights.context_length:
        return Remark("context.at-maximum")
    if trial.result.window.source == "default":
        return Remark("context.raise-assumed-num-ctx")
    return Remark("context.raise-num-ctx")


def _double_bos(subject: Subject) -> Iterator[Finding]:
    model = subject.model
    if (vocabulary := model.vocabulary) is not None:
        bos, is_added = None if vocabulary.bos_id is None else vocabulary.piece(vocabulary.bos_id), vocabulary.add_bos
        if not bos or vocabulary.special_id(bos) is None:
            return
    else:
        bos, is_added = model.bos_token, bool(model.add_bos)
        # Whether Ollama takes a <bos> off again, only the GGUF says.
        if not bos or bos == "<bos>" or subject.info.mode == "renderer":
            return

    for trial in subject.trials:
        text = trial.prompt[len(removed_bos(trial.result)) :].lstrip()
        if not text.startswith(bos if is_added else bos * 2):
            continue
        if is_added:
            effect, fix = Remark("context.double-bos", bos=bos), Remark("context.double-bos-fix", bos=bos)
        else:
            effect = Remark("context.double-bos-written", bos=bos)
            fix = Remark("context.double-bos-written-fix", bos=bos)
        position = trial.position_at(len(trial.prompt) - len(text), bos)
        edit = None
        # The same piece of a template may also open the later turns, which need their BOS.
        if position and position.text[position.start : position.end] == bos and trial.is_go:
            edit = Edit(position, "") if all(other.prompt.count(bos) <= 1 for other in subject.trials) else None
        yield Finding("double-bos", "warning", position or subject.template_position(), effect, fix, trial.name, edit)
        return


def _markers_not_tokens(subject: Subject) -> Iterator[Finding]:
    header = subject.model.weights.header
    own_template = header.text("tokenizer.chat_template") if header else ""
    foreign: dict[str, tuple[Trial, int]] = {}
    own: dict[str, tuple[Trial, int]] = {}
    for trial in subject.trials:
        for marker, start in _split_markers(trial):
            (own if marker in own_template else foreign).setdefault(marker, (trial, start))
    if markers := foreign or own:
        first, (trial, start) = next(iter(markers.items()))
        effect = Remark("context.not-a-token" if foreign else "context.not-a-token-own", markers=listed(markers))
        position = trial.position_at(start, first) or subject.template_position()
        fix = Remark("context.not-a-token-fix")
        yield Finding("marker-not-a-token", "warning" if foreign else "info", position, effect, fix, trial.name)


def _split_markers(trial: Trial) -> Iterator[tuple[str, int]]:
    """What the template writes that is meant as one token, and is several."""
    if (use := trial.result.context) is None:
        return
    starts = [token.start for token in use.tokens]
    candidates = {trial.prompt[start:end]: (start, end) for start, end in reversed(find_markers(trial.prompt))}
    for marker, (start, end) in sorted(candidates.items(), key=lambda item: item[1]):
        is_meant_as_token = "|" in marker or "｜" in marker or marker in _ALWAYS_TOKENS
        if is_meant_as_token and use.tokens[bisect_right(starts, start) - 1].end < end and not _is_sent(marker, trial):
            yield marker, start


def _is_sent(text: str, trial: Trial) -> bool:
    return text in trial.request.text or any(text in message.content for message in trial.result.messages)


def _specials_in_text(subject: Subject) -> Iterator[Finding]:
    if (trial := subject.given) and (use := trial.result.context) and (found := use.specials_in_text):
        path = found[0][0]
        names = listed(use.vocabulary.piece(token.id) for other, token in found if other == path)
        effect = Remark("context.special-in-text", path=quoted(path), names=names)
        fix = Remark("context.special-in-text-fix")
        yield Finding("special-token-in-text", "warning", trial.request_position(path), effect, fix, trial.name)
