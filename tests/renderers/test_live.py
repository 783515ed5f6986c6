"""Fresh conversations, rendered here and by a real Ollama."""

import random

import pytest
from renderers.random_chats import chat

from promptglass import OLLAMA_VERSION, Model, OllamaError
from promptglass.renderers import RENDERER_NAMES

# Formats that Ollama changed between 0.24, which is easy to install, and the version that we follow.
CHANGED = {"qwen3.5", "nemotron-3-nano", "gemma4", "gemma4-small", "gemma4-large", "lfm2-thinking", "laguna"}


@pytest.mark.parametrize("name", RENDERER_NAMES)
def test_same_as_ollama(live_ollama, name):
    is_reference = live_ollama.version.split(".")[:2] == OLLAMA_VERSION.removeprefix("v").split(".")[:2]
    if name in CHANGED and not is_reference:
        pytest.skip(f"Ollama {live_ollama.version} may have another form of {name}")
    fields = {"renderer": name, "parser": "qwen3.5"}
    assert live_ollama.create(**fields) is None
    model, rng = Model(**fields), random.Random(name)
    for _ in range(25):
        request = chat(rng) | {"truncate": False}
        theirs = live_ollama.render(request)
        if "unknown renderer" in theirs.get("error", "") and not is_reference:
            pytest.skip(f"Ollama {live_ollama.version} has no {name}")
        try:
            result = model.render(request)
        except OllamaError as error:
            assert theirs == {"status": error.status, "error": error.message}
            continue
        if any(note.id == "renderers.key-order" for note in result.notes):
            assert sorted(result.prompt.split("\n")) == sorted(theirs["prompt"].split("\n"))
        else:
            assert theirs == {"prompt": result.prompt}
