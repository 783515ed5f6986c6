"""Small GGUF files for tests.

`write_model` makes one that Ollama and llama-server load and render prompts for. `write_gguf` takes any keys.
"""

import math
import struct
from pathlib import Path

WIDTH = 32
ALIGNMENT = 32
BOS, EOS = "<s>", "</s>"

_NUMBERS = {bool: (7, "?"), int: (4, "I"), float: (6, "f")}
_ARRAY_NUMBERS = _NUMBERS | {int: (5, "i")}
_STRING, _ARRAY = 8, 9


def encode_string(text: str | bytes) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    return struct.pack("<Q", len(data)) + data


def encode_value(value) -> bytes:
    """With the types that converters use: uint32 for an int, int32 for the ints of a list."""
    if isinstance(value, str | bytes):
        return struct.pack("<I", _STRING) + encode_string(value)
    if not isinstance(value, list):
        kind, code = _NUMBERS[type(value)]
        return struct.pack(f"<I{code}", kind, value)
    if not value or isinstance(value[0], str | bytes):
        return struct.pack("<IIQ", _ARRAY, _STRING, len(value)) + b"".join(map(encode_string, value))
    kind, code = _ARRAY_NUMBERS[type(value[0])]
    return struct.pack(f"<IIQ{len(value)}{code}", _ARRAY, kind, len(value), *value)


def write_gguf(path: Path, values: dict, tensors: dict[str, tuple[int, ...]] | None = None) -> Path:
    """Keys whose value is None are left out. Tensors are float32 zeros, in a sparse file."""
    values = {key: value for key, value in values.items() if value is not None}
    tensors = tensors or {}
    header = bytearray(b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(values)))
    for key, value in values.items():
        header += encode_string(key) + encode_value(value)
    offset = 0
    for name, shape in tensors.items():
        header += encode_string(name) + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, offset)
        offset += _aligned(4 * math.prod(shape))
    with path.open("wb") as file:
        file.write(header)
        file.truncate(_aligned(len(header)) + offset)
    return path


def _aligned(size: int) -> int:
    return size + -size % ALIGNMENT


def byte_vocabulary(special: tuple[str, ...] = ()) -> dict:
    """A BPE vocabulary in which every byte is one token, followed by BOS, EOS and the `special` tokens."""
    visible = [byte for byte in range(256) if chr(byte).isprintable() and byte != 32]
    hidden = [byte for byte in range(256) if byte not in visible]
    tokens = [chr(byte if byte in visible else 256 + hidden.index(byte)) for byte in range(256)]
    # llama.cpp refuses a BPE vocabulary without a merge.
    tokens.append(tokens[0] * 2)
    control = [BOS, EOS, *special]
    return {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "gpt-2",
        "tokenizer.ggml.tokens": tokens + control,
        "tokenizer.ggml.token_type": [1] * len(tokens) + [3] * len(control),
        "tokenizer.ggml.merges": [f"{tokens[0]} {tokens[0]}"],
        "tokenizer.ggml.bos_token_id": len(tokens),
        "tokenizer.ggml.eos_token_id": len(tokens) + 1,
        "tokenizer.ggml.add_bos_token": False,
    }


def write_model(
    path: Path,
    chat_template: str | None = None,
    *,
    architecture: str = "llama",
    special: tuple[str, ...] = (),
    values: dict | None = None,
) -> Path:
    """A one-layer model with `byte_vocabulary(special)`. `values` adds or replaces keys, or with None removes them."""
    sizes = {"context_length": 131072, "embedding_length": WIDTH, "feed_forward_length": WIDTH, "block_count": 1}
    attention = {"head_count": 1, "head_count_kv": 1, "layer_norm_rms_epsilon": 1e-5}
    keys = {
        "general.architecture": architecture,
        "general.file_type": 0,
        **{f"{architecture}.{key}": value for key, value in sizes.items()},
        **{f"{architecture}.attention.{key}": value for key, value in attention.items()},
        **byte_vocabulary(special),
        "tokenizer.chat_template": chat_template,
        **(values or {}),
    }
    tensors = {"token_embd.weight": (WIDTH, len(keys["tokenizer.ggml.tokens"] or ()))}
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        tensors[f"{name}.weight"] = (WIDTH,)
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        tensors[f"blk.0.{name}.weight"] = (WIDTH, WIDTH)
    return write_gguf(path, keys, tensors)
