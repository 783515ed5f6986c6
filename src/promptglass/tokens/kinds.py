"""Which tokens are special, and which end generation. llama.cpp goes by well-known names as well as by type."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptglass.tokens.settings import Settings

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE = 1, 2, 3, 4, 6
SPECIAL = (UNKNOWN, CONTROL, USER_DEFINED)

_ENDING_NAMES = (
    "<|eot_id|> <|eom_id|> <|eot|> <|im_end|> <|ifm|im_end|> <|end|> <|return|> <|call|> <|calls|> <|flush|> </s> "
    "<|endoftext|> <|end_of_text|> <end_of_turn> <end_of_utterance> <EOT> _<EOT> [EOT] [EOS] <eos> <turn|> "
    "<|tool_response> <｜end▁of▁sentence｜> [e~["
)
END_OF_GENERATION = tuple(_ENDING_NAMES.split())
"""The names at which llama-server stops, in any vocabulary that has them."""

_NAMES_OF_ROLE = {
    "fim_pre": "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>",
    "fim_suf": "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>",
    "fim_mid": "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>",
    "fim_pad": "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
    "fim_rep": "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
    "fim_sep": "<|file_sep|>",
}
_ENDING_ROLES = ("eos", "eot", "eom", "fim_pad", "fim_rep", "fim_sep")
_HARMONY = "<|channel|> <|message|> <|start|> <|constrain|>"


def settle_kinds(settings: Settings, ids: dict[str, int], kinds: list[int]) -> set[int]:
    """Correct the types that the GGUF states, in place, and return the ids that end generation."""
    if settings.retype_gemma3n:
        for text, id in ids.items():
            if len(text) == 6 and text.startswith("<0x") and text.endswith(">"):
                kinds[id] = BYTE
            elif text.startswith("<unused"):
                kinds[id] = NORMAL

    def known(names: str) -> list[int]:
        return [ids[name] for name in names.split() if name in ids]

    roles = {role: settings.token_id(role) for role in {*_NAMES_OF_ROLE, *_ENDING_ROLES}}
    for role, names in _NAMES_OF_ROLE.items():
        if roles[role] is None and (found := known(names)):
            roles[role] = found[0]
            kinds[found[0]] = CONTROL

    endings = set(known(_ENDING_NAMES))
    for id in (*endings, *known(_HARMONY)):
        kinds[id] = CONTROL
    endings.update(stated for role in _ENDING_ROLES if (stated := roles[role]) is not None)

    # In harmony, <|end|> closes a channel and not the answer. To Gemma 4, </s> is an HTML tag.
    if known("<|call|> <|calls|>") and known("<|return|> <|flush|>"):
        endings.difference_update(known("<|end|>"))
    if "</s>" in ids and ("<|tool_response>" in ids or '<rfl:parameter name="' in ids):
        endings.discard(ids["</s>"])
        kinds[ids["</s>"]] = NORMAL
    return endings
