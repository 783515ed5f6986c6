"""Fitting a long conversation into 4,096 tokens with a real vocabulary."""

import tempfile
import time
from functools import partial
from pathlib import Path

import promptglass
from benchmarks import SHARED
from benchmarks.inputs import conversation, models, write_worded_model
from benchmarks.timing import duration, table

VOCABULARIES = {"Qwen 2.5 TEMPLATE": "qwen2", "Llama 3.1 TEMPLATE": "llama-bpe", "Qwen 2.5 chat template": "qwen2"}


def run(seed, ollama):
    if not SHARED.is_dir():
        print("\nThe context benchmark needs the vocabularies in ../shared/conformance.")
        return
    header = [
        "Model",
        "Load the vocabulary",
        "202 messages",
        "2,000 messages",
        "Live Ollama, 202 messages",
        "Ollama ÷ ours",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        table("Truncation", header, (_row(label, Path(scratch, "model.gguf"), seed, ollama) for label in VOCABULARIES))


def _row(label, gguf, seed, ollama):
    write_worded_model(gguf, VOCABULARIES[label])
    fields = models()[label]
    texts = [conversation(seed, count, options={"num_ctx": 4096}) for count in (202, 2000)]
    times = []
    for text in texts:
        # A new model each time, so that no token count is remembered.
        model = promptglass.load(gguf, **fields)
        loading = _once(partial(getattr, model, "vocabulary"))
        times.append(_once(partial(model.render, text)))
    row = [label, duration(loading), *map(duration, times)]
    if not ollama or "chat_template" in fields:
        return [*row, "–", "–"]
    ollama.add_gguf("worded", gguf)
    ollama.create(base="worded", **fields)
    ollama.render(conversation(seed, 2, options={"num_ctx": 4096}))
    theirs = _once(partial(ollama.render, texts[0]))
    return [*row, duration(theirs), f"{theirs / times[0]:.0f}"]


def _once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
