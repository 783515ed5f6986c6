"""Ollama's environment variables."""

import os


def variable(name: str) -> str:
    """Read as Ollama reads it: without the spaces and quotes that a settings dialog leaves in. Empty if unset."""
    return os.environ.get(name, "").strip().strip("\"'")
