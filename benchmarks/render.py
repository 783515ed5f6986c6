"""Request text to prompt, against `json.loads` of the same text and against a live Ollama."""

import json
from functools import partial

from benchmarks.inputs import conversation, models, small_request
from benchmarks.timing import best_times, duration, table
from promptglass import Model
from promptglass.curl import debug_body


def run(seed, ollama):
    requests = {"1,000 messages": conversation(seed, 1000), "small": small_request()}
    rows = (
        _row(label, fields, size, text, ollama) for label, fields in models().items() for size, text in requests.items()
    )
    table("Request text to prompt", ["Model", "Request", "Time", "× json.loads", "Live Ollama, × json.loads"], rows)


def _row(label, fields, size, text, ollama):
    model = Model(**fields)
    ours, loads = best_times(lambda: model.render(text).prompt, partial(json.loads, text))
    theirs = "–"
    # Over HTTP, a small request is lost in the server's fixed cost. Ollama 0.24 has no chat templates.
    if ollama and size != "small" and "chat_template" not in fields:
        theirs = f"{_live_time(ollama, fields, text) / loads:.1f}"
    return [label, size, duration(ours), f"{ours / loads:.1f}", theirs]


def _live_time(ollama, fields, text):
    """The round trip with truncation off, less that of a one-word request."""
    ollama.create(**fields)
    bodies = (json.loads(text), {"messages": [{"role": "user", "content": "Hi"}]})
    sends = [partial(ollama.send, *debug_body("m", body | {"truncate": False})) for body in bodies]
    assert all(send()[0] == 200 for send in sends)
    whole, fixed = best_times(*sends)
    return whole - fixed
