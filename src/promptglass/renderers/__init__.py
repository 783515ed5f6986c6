"""Ollama's built-in renderers: the formats of models whose prompt is made by compiled code and not by a template."""

from __future__ import annotations

import functools
import importlib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from promptglass.go.strings import to_lower
from promptglass.renderers.prompt import Prompt, TracedPrompt
from promptglass.request.types import Message, Think, Tool
from promptglass.run import Run

Format = Callable[[Prompt, Sequence[Message], Sequence[Tool], Think], None]


class Renderer(NamedTuple):
    name: str
    format: str
    """`module.function` in this package. The module is imported on first use."""
    parser: str
    """The PARSER that reads this format's answers."""
    leading_bos: str = ""
    """The text that Ollama takes off the front of the prompt when the tokenizer adds a BOS of its own."""
    writes_bos: bool = True

    def render(self, messages: Sequence[Message], tools: Sequence[Tool] | None, think: Think, run: Run) -> str:
        out = Prompt(run) if run.spans is None else TracedPrompt(run, run.spans)
        if self.writes_bos:
            out.write(self.leading_bos)
        _load(self.format)(out, messages, tools or (), think)
        return out.finish()


_RENDERERS = {
    renderer.name: renderer
    for renderer in (
        Renderer("qwen3-coder", "qwen3_coder.qwen3_coder", "qwen3-coder"),
        Renderer("qwen3-vl-instruct", "qwen3_vl.instruct", "qwen3-vl-instruct"),
        Renderer("qwen3-vl-thinking", "qwen3_vl.thinking", "qwen3-vl-thinking"),
        Renderer("qwen3.5", "qwen35.qwen35", "qwen3.5"),
        Renderer("qwen3.8", "qwen35.qwen38", "qwen3.5"),
        Renderer("ornith", "qwen35.ornith", "ornith"),
        Renderer("cogito", "deepseek.cogito", "cogito", "<｜begin▁of▁sentence｜>"),
        Renderer("deepseek3.1", "deepseek.deepseek31", "deepseek3", "<｜begin▁of▁sentence｜>"),
        Renderer("olmo3", "olmo.olmo3", "olmo3"),
        Renderer("olmo3.1", "olmo.olmo31", "olmo3"),
        Renderer("olmo3-think", "olmo.olmo3_think", "olmo3-think"),
        Renderer("olmo3-32b-think", "olmo.olmo3_32b_think", "olmo3-think"),
        Renderer("nemotron-3-nano", "nemotron.nano3", "nemotron-3-nano"),
        Renderer("nemotron-3.5-nano", "nemotron.nano35", "nemotron-3.5-nano"),
        Renderer("gemma4", "gemma4.small", "gemma4", "<bos>"),
        Renderer("gemma4-small", "gemma4.small", "gemma4", "<bos>"),
        Renderer("gemma4-large", "gemma4.large", "gemma4", "<bos>"),
        Renderer("functiongemma", "functiongemma.functiongemma", "functiongemma", "<bos>"),
        Renderer("glm-4.7", "glm.glm47", "glm-4.7"),
        Renderer("glm-ocr", "glm.ocr", "glm-ocr"),
        Renderer("lfm2", "lfm2.instruct", "lfm2", "<|startoftext|>"),
        Renderer("lfm2-thinking", "lfm2.thinking", "lfm2-thinking", "<|startoftext|>"),
        Renderer("laguna", "laguna.laguna", "laguna", "\u3008|EOS|\u3009"),
        Renderer("poolside-v1", "laguna.poolside", "poolside-v1", "\u3008|EOS|\u3009"),
        Renderer("cohere", "cohere.cohere", "cohere", "<BOS_TOKEN>", writes_bos=False),
        Renderer("glimmer", "glimmer.glimmer", "glimmer", "<|begin_of_text|>"),
    )
}
RENDERER_NAMES = tuple(_RENDERERS)


def find(name: str, model_name: str = "", parameter_size: str = "") -> Renderer | None:
    """The renderer that `RENDERER name` means for a model of that name and size ("12.2B"), if Ollama has one."""
    if name == "gemma4":
        name = "gemma4-large" if _is_large_gemma(to_lower(model_name), parameter_size) else "gemma4-small"
    return _RENDERERS.get(name)


def _is_large_gemma(model_name: str, parameter_size: str) -> bool:
    if "e2b" in model_name or "e4b" in model_name:
        return False
    if any(size in model_name for size in ("12b", "26b", "31b")):
        return True
    size = re.fullmatch(r"([0-9]+\.?[0-9]*)([BMK])", parameter_size.upper())
    return size is not None and float(size[1]) * {"B": 1e9, "M": 1e6, "K": 1e3}[size[2]] >= 12e9


@functools.cache
def _load(path: str) -> Format:
    module, _, function = path.partition(".")
    found: Format = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    return found
