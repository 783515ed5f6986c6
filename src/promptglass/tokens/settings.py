"""What a GGUF says of its tokenizer, with llama.cpp's defaults and the repairs that Ollama makes as it loads one."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from promptglass.remarks import Remark
from promptglass.tokens.pretokenizers import GEMMA4, PRETOKENIZERS

if TYPE_CHECKING:
    from promptglass.gguf import Header

PREFIX = "tokenizer.ggml."
TOKENS = PREFIX + "tokens"

_PREPEND_SCHEME = PREFIX + "metaspace.prepend_scheme"
_DEFAULT_IDS = {"llama": {"bos": 1, "eos": 2}, "gpt2": {"bos": 11, "eos": 11}, "gemma4": {}}
_WITHOUT_DEFAULT_BOS = ("chatglm-bpe", "glm4", "glm5")
_PRE_OF_ARCHITECTURE = {"gptoss": "gpt-4o", "glm4moelite": "glm4"}
_OLDER_ID_NAMES = {"fim_pre": "prefix", "fim_suf": "suffix", "fim_mid": "middle"}
_LLAMA3_HEADER, _LLAMA3_END_OF_TEXT, _LLAMA3_END_OF_TURN = 128006, 128001, 128009


class SpecialTexts(NamedTuple):
    """`bos` and `eos` are empty where the vocabulary has no such token."""

    bos: str
    eos: str
    add_bos: bool
    add_eos: bool


class Settings:
    """Reads no whole array, so it is cheap."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.model = header.text(PREFIX + "model")
        self.pre = header.text(PREFIX + "pre") or "default"
        self.size = header.array_length(TOKENS)
        """How many of the listed tokens are kept."""
        self.retype_gemma3n = False
        self._repaired_ids: dict[str, int] = {}
        self._repair()

        if self.model == "gemma4":
            self.pre = "gemma4"
        self.is_sentencepiece = self.model == "llama"
        self.pretokenizer = None if self.is_sentencepiece else PRETOKENIZERS.get(self.pre)
        usual_bos = self.pretokenizer.add_bos if self.pretokenizer else self.is_sentencepiece
        self.add_bos = self.pretokenizer is GEMMA4 or self._flag("add_bos_token", usual_bos)
        self.add_eos = self._flag("add_eos_token", False)
        self.add_space = self.is_sentencepiece and self._flag("add_space_prefix", True)

    def token_id(self, role: str) -> int | None:
        """The id of `bos`, `eos`, `eot`, `fim_pre` and so on. One that is out of range gives way to the default."""
        default = _DEFAULT_IDS.get(self.model, {}).get(role)
        if role == "bos" and self.model == "gpt2" and self.pre in _WITHOUT_DEFAULT_BOS:
            default = None
        older = self._stated_id(_OLDER_ID_NAMES.get(role, role))
        choices = (self._repaired_ids.get(role), older, self._stated_id(role), default)
        return next((id for id in choices if id is not None and 0 <= id < self.size), None)

    def token_text(self, id: int | None) -> str | None:
        return None if id is None else self.header.string_at(TOKENS, id)

    def why_unknown(self) -> Remark | None:
        if self.token_text(0) is None:
            return Remark("tokens.no-token-list")
        if self.model not in _DEFAULT_IDS:
            return Remark("tokens.unknown-tokenizer", name=self.model[:80])
        if not self.is_sentencepiece:
            if self.pretokenizer is None:
                return Remark("tokens.unknown-pretokenizer", name=self.pre[:80])
            if PREFIX + "merges" not in self.header:
                return Remark("tokens.unusable-key", key=PREFIX + "merges")
            if self.header.text(_PREPEND_SCHEME) not in ("", "never"):
                return Remark("tokens.unknown-setting", key=_PREPEND_SCHEME)
        for role, is_added in (("bos", self.add_bos), ("eos", self.add_eos)):
            if is_added and self.token_id(role) is None:
                return Remark("tokens.unusable-key", key=f"{PREFIX}{role}_token_id")
        return None

    def _stated_id(self, role: str) -> int | None:
        return self.header.integer(f"{PREFIX}{role}_token_id")

    def _flag(self, name: str, default: bool) -> bool:
        value = self.header.get(PREFIX + name)
        return value if isinstance(value, bool) else default

    def _repair(self) -> None:
        """Files from Ollama's own converter often name the wrong tokenizer, or list more tokens than they embed."""
        architecture = self.header.text("general.architecture")
        rows = {tensor.name: (*tensor.shape, 1, 1)[1] for tensor in self.header.tensors}
        embedded, per_layer = rows.get("token_embd.weight"), rows.get("per_layer_token_embd.weight")
        has_vision = any(name.startswith(("v.", "mm.")) for name in rows)

        if architecture in _PRE_OF_ARCHITECTURE:
            self.pre = _PRE_OF_ARCHITECTURE[architecture]
        elif architecture == "llama":
            self._repair_llama3()
        elif architecture == "gemma3" and embedded:
            # Other converters list exactly as many tokens as they embed, so this need not ask who made the file.
            self.size = min(self.size, embedded)
        elif architecture == "gemma3n" and embedded and per_layer and embedded != per_layer:
            self.model, self.size, self.retype_gemma3n = "llama", min(self.size, per_layer), True
        elif architecture == "gemma4" and self.model == "llama":
            self.model = "gemma4"
        elif architecture == "glmocr" and PREFIX + "pre" in self.header:
            self.pre = "chatglm-bpe"
        elif architecture == "lfm2" and "output_norm.weight" in rows and "token_embd_norm.weight" not in rows:
            self.pre = "lfm2"
        elif architecture == "mistral3" and self.pre == "default":
            signs = ("scaling.beta_fast", "scaling.mscale_all_dim", "scaling_beta")
            if has_vision or any(f"mistral3.rope.{sign}" in self.header for sign in signs):
                self.pre = "tekken"

    def _repair_llama3(self) -> None:
        if self.pre != "default" and self._stated_id("eos") != _LLAMA3_END_OF_TEXT:
            return
        template = self.header.text("tokenizer.chat_template")
        if self.token_text(_LLAMA3_END_OF_TURN) == "<|eot_id|>" and (
            self.token_text(_LLAMA3_HEADER) == "<|start_header_id|>"
            or "<|start_header_id|>" in template
            or "<|eot_id|>" in template
        ):
            if self.pre == "default":
                self.pre = "llama-bpe"
            for role in ("eos", "eot"):
                if self._stated_id(role) in (None, _LLAMA3_END_OF_TEXT):
                    self._repaired_ids[role] = _LLAMA3_END_OF_TURN


def special_texts(header: Header) -> SpecialTexts | None:
    """The BOS and EOS that llama-server hands a chat template; None for a GGUF that lists no tokens."""
    settings = Settings(header)
    if settings.token_text(0) is None:
        return None
    bos, eos = (settings.token_text(settings.token_id(role)) or "" for role in ("bos", "eos"))
    return SpecialTexts(bos, eos, settings.add_bos, settings.add_eos)


def why_unknown(header: Header) -> Remark | None:
    """Why this GGUF's tokens cannot be counted, as far as that shows without loading its vocabulary."""
    return Settings(header).why_unknown()
