"""The request that makes a running Ollama answer with its prompt, and the curl command that sends it."""

from __future__ import annotations

import contextlib
import shlex

from promptglass.errors import OllamaError
from promptglass.hidden import escape_in_json
from promptglass.request import tree
from promptglass.request.body import Body, body_text
from promptglass.request.decode import decode_request, infer_endpoint, read_value
from promptglass.request.shapes import fold

DEFAULT_HOST = "http://localhost:11434"
PLACEHOLDER = "YOUR-MODEL"


def name_to_ask(own_name: str | None, request: Body, endpoint: str | None) -> str:
    """The model's own name, or else the request's, or else a placeholder."""
    # A request that Ollama refuses is worth sending too, to see that it does.
    with contextlib.suppress(OllamaError):
        own_name = own_name or decode_request(request, endpoint).model
    return own_name or PLACEHOLDER


def debug_body(model_name: str, request: Body, endpoint: str | None = None) -> tuple[str, str]:
    """The endpoint and the body. Key order, repeated keys and the spelling of numbers stay as they were sent."""
    text = body_text(request)[0]
    value = read_value(text, endpoint)[0]
    if isinstance(value, tuple):
        ours = {"model": model_name, "stream": False, "_debug_render_only": True}
        value = (*((key, item) for key, item in value if fold(key) not in ours), *ours.items())
    return endpoint or infer_endpoint(value), escape_in_json(tree.write(value))


def curl_command(model_name: str, request: Body, endpoint: str | None = None, host: str = DEFAULT_HOST) -> str:
    """For a POSIX shell. The body is a quoted here-document, which has no length limit and expands nothing."""
    endpoint, body = debug_body(model_name, request, endpoint)
    url = shlex.quote(host.rstrip("/") + endpoint)
    return f"curl -sS {url} -H 'Content-Type: application/json' --data-binary @- <<'JSON'\n{body}\nJSON"
