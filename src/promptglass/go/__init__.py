"""Go's behaviour: text/template, fmt and JSON encoding. Nothing here knows of Ollama."""
