"""GGUF chat templates, as llama-server runs them under Ollama."""

from promptglass.jinja.template import ChatTemplate

__all__ = ["ChatTemplate"]
