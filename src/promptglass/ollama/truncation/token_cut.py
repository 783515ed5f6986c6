"""What happens to a rendered prompt on its way to the model: a BOS comes off, and the middle may be cut out."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from promptglass.errors import OllamaError
from promptglass.go.strings import byte_length
from promptglass.ollama.options import integer_option
from promptglass.request.types import GENERATE

if TYPE_CHECKING:
    from promptglass.gguf import Header
    from promptglass.ollama.result import Result

_DEFAULT_NUM_KEEP = 4
_SLOT_STEP = 256
_TOO_LONG = (
    "the prompt is longer than the context length currently available to the model; shorten the prompt, "
    "adjust the context length in settings, or use a model with a longer context length"
)


def goes_as_text(result: Result) -> bool:
    """A chat for a chat template goes to llama-server as messages, so Ollama never touches its prompt."""
    return result.mode != "chat-template" or result.endpoint == GENERATE


def expects_added_bos(header: Header | None) -> bool:
    """Ollama's own reading of the GGUF. It misses the cases where llama.cpp adds a BOS by default."""
    return header is not None and (
        header.text("tokenizer.ggml.pre") in ("lfm2", "gemma4")
        or header.text("tokenizer.ggml.model") == "gemma4"
        or header.get("tokenizer.ggml.add_bos_token") is True
    )


def removed_bos(result: Result) -> str:
    """The BOS that Ollama takes off the front of the prompt, since the tokenizer is to add one."""
    if result.writer and goes_as_text(result) and expects_added_bos(result.model.weights.header):
        for bos in (result.writer.leading_bos, "<bos>"):
            if bos and result.prompt.startswith(bos):
                return bos
    return ""


def tokens_to_cut(result: Result, text: str, count: int) -> range:
    """Which of the `count` tokens of `text` are left out. Raises the error of a request that is refused instead."""
    num_ctx, model, request = result.num_ctx, result.model, result.request
    may_cut = goes_as_text(result) and request.truncate is not False and num_ctx > 1
    if not may_cut or count < num_ctx or byte_length(text) < num_ctx:
        _admit(count, num_ctx, model.weights.context_length)
        return range(0)

    can_shift = "deepseek2" not in (model.family, *model.weights.families) if request.shift is None else request.shift
    if not can_shift:
        raise OllamaError(400, _TOO_LONG)
    keep = integer_option(result.options, "num_keep")
    keep = _DEFAULT_NUM_KEEP if keep is None else count if keep < 0 else keep
    keep = min(keep + expects_added_bos(model.weights.header), num_ctx - 1)
    left = num_ctx - max((num_ctx - keep) // 2, 1)
    return range(keep, keep + count - left)


def _admit(count: int, num_ctx: int, maximum: int) -> None:
    """llama-server rounds the context up, and refuses a prompt that leaves no room for an answer."""
    size = num_ctx + -num_ctx % _SLOT_STEP
    size = min(size, maximum or size)
    if count >= size:
        message = f"request ({count} tokens) exceeds the available context size ({size} tokens), try increasing it"
        error = {
            "code": 400,
            "message": message,
            "type": "exceed_context_size_error",
            "n_prompt_tokens": count,
            "n_ctx": size,
        }
        raise OllamaError(400, json.dumps({"error": error}, separators=(",", ":")))
