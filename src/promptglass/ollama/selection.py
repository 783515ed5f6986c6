"""Which of a model's templates Ollama uses, why, and what the model can do as a result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptglass.ollama.capabilities import chat_capabilities, chat_round_trip, go_capabilities, go_round_trip
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.template import GoTemplate

GPT_OSS_FAMILIES = ("gptoss", "gpt-oss")


def has_harmony_tags(template: str | None) -> bool:
    return template is not None and "<|start|>" in template and "<|end|>" in template


class Selection:
    """Ollama's choice for one model under one OLLAMA_GO_TEMPLATE setting."""

    def __init__(self, model: Model, go_template: bool | None) -> None:
        self.harmony = model.family in GPT_OSS_FAMILIES and has_harmony_tags(model.template)
        self.parser = model.parser or ("harmony" if self.harmony else "")
        self.parser_capabilities = _parser_capabilities(self.parser)
        fixed = _fixed_capabilities(model)
        go = go_capabilities(model.go) if model.go else frozenset()
        chat = chat_capabilities(model.chat_template or "")
        self.go_capabilities = _listed(fixed | go) if model.go else None
        self.chat_capabilities = _listed(fixed | chat) if model.chat_template else None

        self.to_switch: Remark | None = None
        if model.renderer or self.parser:
            go_counts = go_template is not False
            self._choose_built_in(model)
        else:
            go_counts = self._choose_template(model, go_template, go, chat)
        self.native = self.selected in ("gguf_chat_template", "none")
        """Whether llama-server, not Ollama, builds a chat's prompt."""
        if self.native and model.weights.format != "gguf":
            self.native, self.reason, self.to_switch = False, Remark("selection.not-gguf"), None
        self.capabilities = _listed(fixed | (chat if self.native else go if go_counts else frozenset()))

    def _choose_built_in(self, model: Model) -> None:
        if model.renderer:
            self.selected = "renderer_parser" if model.parser else "renderer"
            self.reason = Remark("selection.renderer", renderer=model.renderer)
            if model.go or model.chat_template:
                self.to_switch = Remark("selection.drop-renderer")
        elif model.parser:
            self.selected = "parser"
            self.reason = Remark("selection.parser" if model.go else "selection.parser-alone", parser=model.parser)
            if model.chat_template:
                self.to_switch = Remark("selection.drop-parser")
        else:
            self.selected, self.reason = "harmony", Remark("selection.harmony")

    def _choose_template(self, model: Model, setting: bool | None, go: frozenset[str], chat: frozenset[str]) -> bool:
        if not model.go:
            go_wins = False
            self.reason = Remark("selection.only-chat" if model.chat_template else "selection.neither")
        elif setting is False:
            go_wins = False
            self.reason = Remark("selection.forced-off" if model.chat_template else "selection.forced-fallback")
            self.to_switch = Remark("selection.turn-on")
        elif not model.chat_template:
            go_wins, self.reason = True, Remark("selection.only-go")
        elif setting:
            go_wins, self.reason, self.to_switch = True, Remark("selection.forced-on"), Remark("selection.turn-off")
        else:
            self.reason, self.to_switch = _contest(model.go, go, model.chat_template, chat)
            go_wins = self.to_switch is None
            self.to_switch = self.to_switch or Remark("selection.turn-off")
        self.selected = "go_template" if go_wins else "gguf_chat_template" if model.chat_template else "none"
        return go_wins


def _contest(
    template: GoTemplate, go: frozenset[str], source: str, chat: frozenset[str]
) -> tuple[Remark, Remark | None]:
    """The reason for the winner and, only if the chat template wins, what would make the TEMPLATE win."""
    if len(chat) > len(go):
        if go_round_trip(template) and not chat_round_trip(source):
            return Remark("selection.go-round-trip"), None
        missing = ", ".join(sorted(chat - go))
        how = Remark("selection.add-both" if len(chat - go) > 1 else f"selection.add-{missing}")
        # Drawing level is not enough where the chat template would win the tie.
        if (tie := _tie_break(template, source)) and "tools" in chat and go <= chat:
            how = tie[1] if tie[1].id == "selection.turn-on" else Remark("selection.and-round-trip", how=how)
        return Remark("selection.chat-has-more", missing=missing), how
    if chat == go and "tools" in go and (tie := _tie_break(template, source)):
        return tie
    return Remark("selection.go-holds"), None


def _tie_break(template: GoTemplate, source: str) -> tuple[Remark, Remark] | None:
    """Why the chat template beats a TEMPLATE with the same capabilities, and the way out; None if it does not."""
    if "[CALL_ID]" in source and "tool_call.id" in source:
        return Remark("selection.chat-call-ids"), Remark("selection.turn-on")
    if chat_round_trip(source) and not go_round_trip(template):
        return Remark("selection.chat-round-trip"), Remark("selection.add-round-trip")
    return None


def _fixed_capabilities(model: Model) -> frozenset[str]:
    """Those that the model has whichever template is used."""
    by_family = ("thinking",) if model.family in GPT_OSS_FAMILIES else ()
    return frozenset((*model.weights.capabilities, *_parser_capabilities(model.parser), *by_family))


def _parser_capabilities(parser: str | None) -> tuple[str, ...]:
    if not parser:
        return ()
    from promptglass.renderers.parsers import parser_capabilities

    return parser_capabilities(parser)


def _listed(capabilities: frozenset[str]) -> tuple[str, ...]:
    return tuple(sorted(capabilities))
