"""Ollama's rules: template data, run modes, capabilities, selection and truncation."""
