"""The pre-tokenizers that we know, by their name in `tokenizer.ggml.pre`.

Each is a series of patterns that split text into words, in the form that llama.cpp gives them. That is not always
the form in the model's own tokenizer.json: llama.cpp knows upper from lower case only in ASCII.
"""

from __future__ import annotations

from typing import NamedTuple

# In a pattern, \p{L} and its kin stand only inside brackets. A pattern with them holds no other non-ASCII character.
_CONTRACTION = "'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL])"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_DIGIT = r"[\p{N}]"
_DIGITS = r"[\p{N}]+"
_UP_TO_3_DIGITS = r"[\p{N}]{1,3}"
_AFTER_THOUSANDS = r"[^\p{N}]*+(?:(?<![\p{N}])[\p{N}]{1,2}(?=(?:[\p{N}]{3})*+(?![\p{N}]))|[\p{N}]{3}|\Z)"
_OTHERS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_LINES = r"\n+"
_GPT2 = rf"'(?:[stmd]|re|ve|ll)| ?[\p{{L}}]+| ?{_DIGITS}|{_OTHERS}|\s+(?!\S)|\s+"
_BLOOM = r" ?[^()\s|.,!?\u2026\u3002\uff0c\u3001\u0964\u06d4\u060c]+"

_DEEPSEEK_SCRIPTS = r"[\u0800-\u9fa5\uac00-\ud7ff]+"
_DEEPSEEK_CASED = (
    r"A-Za-z\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af\u0370-\u0373\u0376"
    r"\u0377\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03f5\u03f7-\u0481\u048a-\u052f"
    r"\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd\u1c90-\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77"
    r"\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d"
    r"\u1f80-\u1fb4\u1fb6-\u1fbc\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ff4"
    r"\u1ff6-\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128\u212a-\u212d\u212f-\u2134\u2139"
    r"\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b\u2c7e-\u2ce4\u2ceb-\u2cee\u2cf2\u2cf3\ua640-\ua66d"
    r"\ua680-\ua69b\ua722-\ua76f\ua771-\ua787\ua78b-\ua78e\uab70-\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a"
    r"\uff41-\uff5a\U00010400-\U0001044f\U000104b0-\U000104d3\U000104d8-\U000104fb\U00010c80-\U00010cb2"
    r"\U00010cc0-\U00010cf2\U000118a0-\U000118df\U0001e900-\U0001e943"
)


def _by_letters(digits: str, others: str = rf"{_OTHERS}[\r\n]*", letters: str = r"\p{L}") -> str:
    return f"{_CONTRACTION}|{_LEAD}[{letters}]+|{digits}|{others}|{_SPACES}"


def _by_case(digits: str, ending: str = "", upper: str = r"[A-Z\p{U}]", lower: str = r"[a-z\p{U}]") -> str:
    words = f"(?:{_LEAD}{upper}*{lower}+|{_LEAD}{upper}+{lower}*){ending}"
    return rf"{words}|{digits}|{_OTHERS}[\r\n/]*|{_SPACES}"


_LLAMA3 = _by_letters(_UP_TO_3_DIGITS)
_QWEN2 = _by_letters(_DIGIT)
_ANY_CASE = r"[\p{L}\p{M}]"


class Pretokenizer(NamedTuple):
    patterns: tuple[str, ...]
    whole_words: bool = False
    """A word that is a token is taken as it is, whatever the merges say."""
    add_bos: bool = False
    """Where the GGUF does not say."""
    byte_level: bool = True
    """Otherwise tokens are made of characters, with U+2581 for a space."""
    spaces_part_words: bool = True
    """A word ends at any space after other text. Otherwise that is sure only where a letter follows the space."""


GEMMA4 = Pretokenizer((_LINES,), byte_level=False)

_FAMILIES = {
    "default": Pretokenizer((r"[\p{P}$+<=>^~|]+", _GPT2, _DIGITS, "[0-9]{3}")),
    "falcon": Pretokenizer((r"[\p{P}$+<=>^~|`]+", _GPT2, "[0-9]{3}")),
    "gpt-2 phi-2 mpt olmo jais trillion granite-docling gigachat a.x-4.0 mellum exaone4": Pretokenizer((_GPT2,)),
    "starcoder refact command-r smollm codeshell exaone minerva-7b mellum2": Pretokenizer((_DIGIT, _GPT2)),
    "llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 lfm2": Pretokenizer((_LLAMA3,), True, add_bos=True),
    "dbrx smaug-bpe chatglm-bpe": Pretokenizer((_LLAMA3,)),
    "glm4 glm5": Pretokenizer((_LLAMA3,), whole_words=True),
    "minicpm5": Pretokenizer((_UP_TO_3_DIGITS, _by_letters(_DIGITS)), whole_words=True),
    "qwen2 deepseek-r1-qwen kormo megrez stablelm2 hunyuan solar-open grok-2": Pretokenizer((_QWEN2,)),
    "domyn-edge f2llmv2 bailingmoe bailingmoe2 llada-moe": Pretokenizer((_QWEN2,)),
    "qwen35": Pretokenizer((_by_letters(_DIGIT, r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*", r"\p{L}\p{M}"),)),
    "seed-coder": Pretokenizer((_by_letters(_DIGIT, _OTHERS),)),
    "laguna": Pretokenizer((_LINES, _QWEN2)),
    "tekken pixtral": Pretokenizer((_by_case(_DIGIT),), whole_words=True, add_bos=True),
    "gpt-4o llama4 kanana2 talkie minimax-m2": Pretokenizer((_by_case(_UP_TO_3_DIGITS, f"(?:{_CONTRACTION})?"),)),
    "tiny_aya cohere2moe": Pretokenizer(
        (_AFTER_THOUSANDS, _by_case(_UP_TO_3_DIGITS, f"(?:{_CONTRACTION})?", _ANY_CASE, _ANY_CASE))
    ),
    "deepseek-llm": Pretokenizer(
        (
            r"[\r\n]",
            rf"\s?[{_DEEPSEEK_CASED}]+",
            r"\s?[!-/:-~\uff01-\uff0f\uff1a-\uff5e\u2018-\u201f\u3000-\u3002]+",
            r"(?<!\s)\s++\Z",
            _DEEPSEEK_SCRIPTS,
            _DIGITS,
        ),
        spaces_part_words=False,
    ),
    "deepseek-coder": Pretokenizer(
        (r"[\r\n]", r"\s?[\p{L}]+", r"\s?[\p{P}]+", _DEEPSEEK_SCRIPTS, _DIGIT), spaces_part_words=False
    ),
    "deepseek-v3 hunyuan-dense hy_v4 joyai-llm": Pretokenizer(
        (
            _UP_TO_3_DIGITS,
            r"[\u4e00-\u9fa5\u3040-\u30ff]+",
            r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|" + _SPACES,
        )
    ),
    "bloom poro-chat gpt3-finnish": Pretokenizer((_BLOOM,), spaces_part_words=False),
    "viking": Pretokenizer((_BLOOM, _DIGIT), spaces_part_words=False),
    "gemma4": GEMMA4,
    "sarvam-moe domyn-small": Pretokenizer((_LINES,), byte_level=False),
}
PRETOKENIZERS = {name: family for names, family in _FAMILIES.items() for name in names.split()}
