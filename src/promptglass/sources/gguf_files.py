"""GGUF files, to the model that `ollama create` makes of them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from pathlib import Path

from promptglass.errors import InputError, OllamaError
from promptglass.gguf import Header, Tensor, read_header
from promptglass.go.strings import quote
from promptglass.remarks import Remark
from promptglass.sources import gguf_facts
from promptglass.sources.defaults import attach_built_in
from promptglass.sources.draft import Draft

_SHARD_NAME = r"(.*)-([0-9]{5})-of-([0-9]{5})\.gguf"

# The tensor types that Ollama knows: by the weights in a block, the bytes of that block for each type's number.
_BLOCK_BYTES = {
    1: {0: 4, 1: 2, 24: 1, 25: 2, 26: 4, 27: 8, 28: 8, 30: 2},
    32: {2: 18, 3: 20, 6: 22, 7: 24, 8: 34, 9: 36, 20: 18, 39: 17},
    64: {40: 36},
    128: {41: 18},
    256: {10: 84, 11: 110, 12: 144, 13: 176, 14: 210, 15: 292}
    | {16: 66, 17: 74, 18: 98, 19: 50, 21: 110, 22: 82, 23: 136, 29: 56},
}
_BLOCKS = {kind: (weights, size) for weights, sizes in _BLOCK_BYTES.items() for kind, size in sizes.items()}


def open_gguf(path: Path) -> Draft:
    """A GGUF named by itself, with its fellow shards if it is one."""
    try:
        return from_ggufs(_with_other_shards(path))
    except OllamaError as error:
        # No `ollama create` is at hand whose words would matter: the file is unusable, and the hint says why.
        raise (InputError(error.hint) if error.hint else error) from None


def from_ggufs(paths: Sequence[Path]) -> Draft:
    """Of several models, Ollama records the first one's family and size, and runs the last."""
    groups = _grouped([read_complete(path) for path in paths])
    models = [shards for shards in groups if gguf_facts.role(shards[0]) == "model"]
    if not models:
        raise InputError(Remark("sources.not-a-model", path=str(paths[0])))
    projectors = [shards[0] for shards in groups if gguf_facts.role(shards[0]) == "projector"]
    families = tuple(gguf_facts.architecture(shards[0]) for shards in models)
    size = gguf_facts.size_label(sum(shard.parameter_count for shard in models[0]))
    fields = gguf_facts.model_fields(models[-1][0], projectors, families, size)
    draft = Draft("gguf", str(paths[0]), family=families[0], **fields)
    for first, *_ in groups:
        attach_built_in(draft, first.text(gguf_facts.CHAT_TEMPLATE))
    return draft


def read_complete(path: Path) -> Header:
    """The header of a file that is long enough for its tensors."""
    header = read_header(path)
    for tensor in header.tensors:
        size = _size(tensor)
        if size is None:
            hint = Remark("sources.tensor-type", path=str(path), type=tensor.type)
            raise OllamaError(500, f"tensor {quote(tensor.name)} size overflow", hint=hint)
        end = header.data_start + tensor.offset + size
        if end > header.file_size:
            message = f"tensor {quote(tensor.name)} offset+size ({end}) exceeds file size ({header.file_size})"
            raise OllamaError(500, message, hint=Remark("sources.weights-cut-off", path=str(path)))
    return header


def _size(tensor: Tensor) -> int | None:
    weights, size = _BLOCKS.get(tensor.type, (0, 0))
    row = tensor.shape[0] if tensor.shape else 1
    return math.prod(tensor.shape) // weights * size if weights and row % weights == 0 else None


def _with_other_shards(path: Path) -> list[Path]:
    name = re.fullmatch(_SHARD_NAME, path.name)
    if not name:
        return [path]
    shards = (path.with_name(f"{name[1]}-{number:05}-of-{name[3]}.gguf") for number in range(1, int(name[3]) + 1))
    return [shard for shard in shards if shard.is_file()] or [path]


def _grouped(headers: Sequence[Header]) -> list[list[Header]]:
    """Each whole file by itself, and after those the shards of each split one."""
    whole = []
    split: dict[tuple[str, int], list[Header]] = {}
    for header in headers:
        count = header.integer("split.count") or 0
        if count > 1:
            split.setdefault((_shard_prefix(header, count), count), []).append(header)
        else:
            whole.append([header])
    for (_, count), shards in split.items():
        if len(shards) != count:
            hint = Remark("sources.shards-missing", path=shards[0].path, count=count)
            raise _shard_error(shards[0], f"has {len(shards)} shards, expected {count}", hint)
    return [*whole, *split.values()]


def _shard_prefix(header: Header, count: int) -> str:
    name, index = re.fullmatch(_SHARD_NAME, Path(header.path).name), header.integer("split.no")
    if not name or not all(0 < int(number) < 1 << 16 for number in name.group(2, 3)):
        fault = "must use llama.cpp split filename pattern"
    elif int(name[3]) != count:
        fault = f"filename count {int(name[3])} does not match metadata count {count}"
    elif index is None:
        fault = "is missing split.no metadata"
    elif int(name[2]) - 1 != index:
        fault = f"filename index {int(name[2]) - 1} does not match metadata index {index}"
    else:
        return name[1]
    raise _shard_error(header, fault, Remark("sources.shard-name", path=header.path))


def _shard_error(header: Header, fault: str, hint: Remark) -> OllamaError:
    return OllamaError(500, f"split GGUF {quote(Path(header.path).name)} {fault}", hint=hint)
