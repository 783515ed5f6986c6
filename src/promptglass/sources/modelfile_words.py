"""The words that Ollama knows in a Modelfile."""

KEYWORDS = (
    "from", "license", "template", "system", "adapter", "draft", "renderer", "parser", "parameter", "message",
    "requires",
)  # fmt: skip
ROLES = ("system", "user", "assistant")

PARAMETER_TYPES = {
    "stop": "string",
    "use_mmap": "bool",
    **dict.fromkeys(("num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "draft_num_predict"), "int"),
    **dict.fromkeys(("num_keep", "seed", "num_predict", "top_k", "repeat_last_n"), "int"),
    **dict.fromkeys(("temperature", "top_p", "min_p", "typical_p"), "float"),
    **dict.fromkeys(("repeat_penalty", "presence_penalty", "frequency_penalty"), "float"),
}
DEPRECATED_PARAMETERS = (
    "penalize_newline", "low_vram", "f16_kv", "logits_all", "vocab_only", "use_mlock", "mirostat", "mirostat_tau",
    "mirostat_eta",
)  # fmt: skip
