"""Small vocabularies whose merges show where words are split, and odd text to try them on."""

import itertools
import random

from support.gguf_files import byte_vocabulary

PREFIX = "tokenizer.ggml."
BITS = [
    *" " * 8,
    *["  ", "\n", "\n\n", "\r\n", "\t", "\v", "\x1c", "\x85", "\xa0", "\u3000", "\u200d", "▁", "> <"],
    *["'s", "'LL", "'", "a", "the", "The", "THE", "é", "É", "e\u0301", "東京", "の", "한", "Я", "\U0001e030", "\u1c89"],
    *["1", "12", "1234567", "²", "/", ".", ",", "(", "|", "~", "`", "$", "<", ">", "…", "。", "😀"],
]
SPECIALS = ("<|end|>", "<|end|>\n", "|><|x|", "<|turn one|>", "@@")
"""Some overlap, so that the order in which they are taken out shows."""


def odd_text(rng: random.Random, size: int = 20, bits=(*BITS, *SPECIALS, "<|x|>")) -> str:
    return "".join(rng.choices(bits, k=rng.randint(0, size)))


def _merged(alphabet: list[str], seed: int) -> list[tuple[str, str]]:
    """Every pair of letters and some longer ones, in a random order."""
    rng = random.Random(seed)
    pairs = list(itertools.product(alphabet, repeat=2))
    longer = {a + b + c: (a + b, c) for a, b, c in (rng.choices(alphabet, k=3) for _ in range(4000))}
    merges = pairs + list(longer.values())
    rng.shuffle(merges)
    return merges


def byte_bpe(pre: str) -> dict:
    keys = byte_vocabulary(SPECIALS)
    letters = keys[PREFIX + "tokens"]
    merges = _merged([letters[byte] for byte in sorted(set("".join(BITS).encode()))], 1)
    # No merge leads to these two, so they show whether whole words are looked up.
    tokens = [*(a + b for a, b in merges), "ĠThe", "ĠTHE"]
    return keys | {
        PREFIX + "pre": pre,
        PREFIX + "tokens": letters + tokens,
        PREFIX + "token_type": keys[PREFIX + "token_type"] + [1] * len(tokens),
        PREFIX + "merges": [f"{a} {b}" for a, b in merges],
        PREFIX + "add_bos_token": None,
    }


def on_characters(model: str) -> dict:
    """For `llama` or `gemma4`. Few characters join a space or newline after them, and some exist only as bytes."""
    alphabet = sorted(set("".join(BITS)) - set(" 京😀\u1c89"))
    merges = [
        (a, b)
        for a, b in _merged(alphabet, 2)
        if not any(
            (y == "▁" and x not in "▁>a") or (y == "\n" and x not in "\n.a") for x, y in itertools.pairwise(a + b)
        )
    ]
    control = ["<unk>", "<s>", "</s>", "<|endoftext|>", *SPECIALS]
    normal = [*alphabet, *(a + b for a, b in merges), "\n" * 4]
    kinds = [3] * len(control) + [6] * 256 + [1] * len(normal)
    return {
        PREFIX + "model": model,
        PREFIX + "pre": None,
        PREFIX + "tokens": [*control, *(f"<0x{byte:02X}>" for byte in range(256)), *normal],
        PREFIX + "token_type": kinds,
        PREFIX + "scores": [float(-(index // 3)) for index in range(len(kinds))],
        PREFIX + "merges": [f"{a} {b}" for a, b in merges],
        PREFIX + "bos_token_id": 1,
        PREFIX + "eos_token_id": 2,
        PREFIX + "add_bos_token": None,
    }


def keys_for(name: str) -> dict:
    """The GGUF keys for a pre-tokenizer's name, or for `sentencepiece`, `phi-3` or `gemma4`."""
    if name == "phi-3":
        return on_characters("llama") | {"general.name": "Phi-3 Mini"}
    if name in ("sentencepiece", "gemma4"):
        return on_characters("gemma4" if name == "gemma4" else "llama")
    if name in ("sarvam-moe", "domyn-small"):
        return on_characters("gpt2") | {PREFIX + "pre": name}
    return byte_bpe(name)
