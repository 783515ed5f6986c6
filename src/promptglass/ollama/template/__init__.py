"""An Ollama TEMPLATE: the data that it is given, the ways that it is run, and what Ollama reads from it."""

from promptglass.ollama.template.template import GoTemplate, completions

__all__ = ["GoTemplate", "completions"]
