"""What Ollama knows of a model from its GGUF, its projector and its manifest."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from promptglass.gguf import Header


class Weights(NamedTuple):
    header: Header | None = None
    families: tuple[str, ...] = ()
    parameter_size: str = ""
    """As the manifest has it, such as `12.2B`."""
    context_length: int = 0
    """The model's own maximum; 0 if unknown."""
    capabilities: tuple[str, ...] = ("completion",)
    """Those that do not depend on a template or a parser: declared ones, completion or embedding, vision, audio."""
    projector: bool = False
    inline_projector: bool = False
    """Whether the GGUF serves as its own projector."""
    format: str = "gguf"
    """With `safetensors`, Ollama writes every prompt itself and drops no message."""
    add_eos: bool = False
    tool_use_template: str = ""
    """A second chat template, which llama-server runs when a request has tools."""
