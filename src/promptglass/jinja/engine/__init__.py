"""llama.cpp's dialect of Jinja. It knows nothing of Ollama or of conversations.

jinja2 parses a template, and closures built from its tree run it: the two dialects differ in nearly every operation,
so none of Jinja2's own behaviour may take part. A template reaches only the functions in our tables, never a Python
attribute, and its text never becomes Python source.

llama.cpp's strings are UTF-8 bytes. Here every string holds one byte in each character (see `text.encode`).
"""
