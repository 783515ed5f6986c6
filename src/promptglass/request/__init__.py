"""Messages, tools and requests, decoded from each endpoint's JSON as Ollama decodes them."""
