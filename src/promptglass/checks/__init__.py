"""Find what is wrong with a model's template, and compare prompts."""
