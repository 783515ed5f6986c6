"""How Ollama fits a request into the context: first by dropping messages, then by cutting tokens."""
