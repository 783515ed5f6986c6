"""A folder of safetensors, as far as the GGUF that `ollama create` converts it to bears on prompts."""

from __future__ import annotations

from pathlib import Path

from promptglass.errors import OllamaError
from promptglass.go.strings import quote
from promptglass.ollama.provenance import Decline
from promptglass.ollama.weights import Weights
from promptglass.remarks import Remark
from promptglass.sources import tokenizer_config
from promptglass.sources.defaults import attach_built_in
from promptglass.sources.draft import Draft
from promptglass.sources.files import TEMPLATE_FILE, TOKENIZER_CONFIG, parse_json_object, read_bytes

_TEXT, _VISION, _EMBEDDING = ("completion",), ("completion", "vision"), ("embedding",)

# By the first of config.json's `architectures`: the converted model's family and capabilities.
_CONVERSIONS = {
    "CohereForCausalLM": ("command-r", _TEXT),
    "DeepseekV3ForCausalLM": ("deepseek2", _TEXT),
    "Gemma2ForCausalLM": ("gemma2", _TEXT),
    "Gemma3ForCausalLM": ("gemma3", _TEXT),
    "Gemma3nForConditionalGeneration": ("gemma3n", _TEXT),
    "GemmaForCausalLM": ("gemma", _TEXT),
    "Glm4MoeLiteForCausalLM": ("deepseek2", _TEXT),
    "GptOssForCausalLM": ("gpt-oss", _TEXT),
    "LlamaForCausalLM": ("llama", _TEXT),
    "Ministral3ForCausalLM": ("mistral3", _TEXT),
    "MixtralForCausalLM": ("llama", _TEXT),
    "Olmo3ForCausalLM": ("olmo2", _TEXT),
    "Phi3ForCausalLM": ("phi3", _TEXT),
    "Qwen2ForCausalLM": ("qwen2", _TEXT),
    "DeepseekOCRForCausalLM": ("deepseekocr", _VISION),
    "Gemma3ForConditionalGeneration": ("gemma3", _VISION),
    "Llama4ForConditionalGeneration": ("llama4", _VISION),
    "Mistral3ForConditionalGeneration": ("mistral3", _VISION),
    "MllamaForConditionalGeneration": ("mllama", _VISION),
    "Qwen2_5_VLForConditionalGeneration": ("qwen25vl", _VISION),
    "BertModel": ("bert", _EMBEDDING),
    "Gemma3TextModel": ("gemma-embedding", _EMBEDDING),
}
# Ollama converts these too, but their family, size or projector depends on the tensors.
_OTHER_CONVERSIONS = (
    "Gemma4ForCausalLM", "Gemma4ForConditionalGeneration", "GlmOcrForConditionalGeneration", "LagunaForCausalLM",
    "Lfm2ForCausalLM", "Lfm2MoeForCausalLM", "Lfm2VlForConditionalGeneration", "NemotronHForCausalLM",
    "NemotronH_Nano_Omni_Reasoning_V3", "NemotronH_Nano_VL_V2", "NomicBertModel", "NomicBertMoEModel",
    "Qwen3NextForCausalLM", "Qwen3VLForConditionalGeneration", "Qwen3VLMoeForConditionalGeneration",
    "Qwen3_5ForConditionalGeneration", "Qwen3_5MoeForConditionalGeneration",
)  # fmt: skip


def from_safetensors(folder: Path) -> Draft:
    draft, architecture = Draft("folder", str(folder)), _architecture(folder / "config.json")
    if architecture in _OTHER_CONVERSIONS:
        draft.decline(Decline(Remark("sources.conversion", architecture=architecture), Remark("sources.open-by-name")))
        return draft
    if architecture not in _CONVERSIONS:
        raise OllamaError(500, f"unsupported architecture {quote(architecture)}", hint=Remark("sources.convert-first"))
    family, capabilities = _CONVERSIONS[architecture]
    draft.fields |= {"family": family, "weights": Weights(families=(family,), capabilities=capabilities)}
    draft.note(Remark("sources.not-converted", path=str(folder)))

    if (path := folder / TOKENIZER_CONFIG).is_file():
        config = parse_json_object(read_bytes(path), str(path))
        draft.fields |= tokenizer_config.token_fields(config)
        draft.fields["chat_template"] = tokenizer_config.named_templates(config, str(path)).get("default")
    if chat_template := draft.fields.get("chat_template"):
        attach_built_in(draft, chat_template)
    elif (folder / TEMPLATE_FILE).is_file():
        draft.note(Remark("sources.template-file-ignored"), "chat_template")
    return draft


def _architecture(path: Path) -> str:
    if not path.is_file():
        raise OllamaError(500, "open config.json: no such file or directory")
    names = parse_json_object(read_bytes(path), str(path)).get("architectures")
    if not isinstance(names, list) or not names:
        raise OllamaError(500, "unknown architecture")
    return str(names[0])
