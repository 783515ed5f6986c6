"""What Ollama takes from the headers of a model's GGUF and its projectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from promptglass.gguf import Header
from promptglass.ollama.weights import Weights
from promptglass.tokens import special_texts

CHAT_TEMPLATE = "tokenizer.chat_template"
# The architectures for which Ollama reads vision tensors from the model's own file.
_INLINE_VISION = (
    *("gemma3", "gemma4", "qwen35", "qwen35moe", "qwen25vl", "qwen3vl", "qwen3vlmoe"),
    *("mistral3", "deepseekocr", "glmocr", "llama4", "nemotron_h_omni"),
)


def architecture(header: Header) -> str:
    return header.text("general.architecture") or "unknown"


def role(header: Header) -> str:
    """model, adapter or projector."""
    kind, family = header.text("general.type"), architecture(header)
    if kind == "adapter":
        return kind
    encodes = family == "clip" and any(header.get(f"clip.has_{sense}_encoder") is True for sense in ("vision", "audio"))
    sees_only = (encodes or header.integer(f"{family}.vision.block_count")) and not header.integer(
        f"{family}.block_count"
    )
    return "projector" if kind in ("projector", "mmproj") or sees_only else "model"


def model_fields(
    header: Header,
    projectors: Sequence[Header],
    families: tuple[str, ...],
    parameter_size: str,
    declared: Sequence[str] = (),
) -> dict[str, Any]:
    """The fields of `Model` that come with the weights. `declared` are the capabilities in the model's manifest."""
    family, special = architecture(header), special_texts(header)
    capabilities = dict.fromkeys((*declared, *_capabilities(header, projectors)))
    if "nemotron_h_omni" in (family, *families):
        capabilities.pop("audio", None)
    weights = Weights(
        header=header,
        families=families,
        parameter_size=parameter_size,
        context_length=max(header.integer(f"{family}.context_length") or 0, 0),
        capabilities=tuple(capabilities),
        projector=bool(projectors),
        inline_projector=family in _INLINE_VISION and any(tensor.name.startswith("v.") for tensor in header.tensors),
        add_eos=bool(special and special.add_eos),
        tool_use_template=header.text(f"{CHAT_TEMPLATE}.tool_use"),
    )
    tokens = {"bos_token": special.bos, "eos_token": special.eos, "add_bos": special.add_bos} if special else {}
    return {"weights": weights, "chat_template": header.text(CHAT_TEMPLATE), **tokens}


def _capabilities(header: Header, projectors: Sequence[Header]) -> list[str]:
    family = architecture(header)
    embeds = f"{family}.pooling_type" in header
    has = {
        "completion": not embeds,
        "embedding": embeds,
        "vision": f"{family}.vision.block_count" in header or bool(projectors),
        "audio": f"{family}.audio.block_count" in header or any(map(_hears, projectors)),
    }
    return [name for name, present in has.items() if present]


def _hears(projector: Header) -> bool:
    if projector.text(f"{architecture(projector)}.vision.projector_type") == "gemma3nv":
        return False
    return any(key.endswith(".has_audio_encoder") and projector[key] is True for key in projector)


def size_label(parameters: int) -> str:
    """As a manifest has it. The rounding counts: Gemma 4's renderer is chosen by this label."""
    for unit, suffix, decimals in ((10**9, "B", 1), (10**6, "M", 2), (10**3, "K", 0)):
        if parameters >= unit:
            return f"{parameters / unit:.{decimals if parameters % unit else 0}f}{suffix}"
    return str(parameters)
