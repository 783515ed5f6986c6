"""Fresh odd and broken bodies get the same answer from us as from a live Ollama."""

import os
import random

import pytest
from support.bodies import BODIES, broken_body, odd_body
from support.live import outcome

import promptglass

CASES = int(os.environ.get("PROMPTGLASS_LIVE_CASES", "150"))
DUMP = "{{ json .System }}{{ range .Messages }}{{ json . }}{{ end }}{{ json .Tools }}{{ .IsThinkSet }}"


def ours(model, text, endpoint):
    try:
        return {"prompt": model.render(text, endpoint).prompt}
    except promptglass.OllamaError as error:
        # With several wrong options, which one Ollama names changes from run to run.
        varies = error.hint and error.hint.id == "model.more-bad-options"
        return None if varies else {"status": error.status, "error": error.message}


@pytest.mark.parametrize("endpoint", BODIES)
@pytest.mark.parametrize("make", [odd_body, broken_body])
def test_same_answer(live_ollama, endpoint, make):
    assert live_ollama.create("dump", template=DUMP) is None
    model, chance = promptglass.Model(name="dump", template=DUMP), random.Random(f"{endpoint}{CASES}")
    wrong = []
    for _ in range(CASES):
        text = make(chance, endpoint)
        text = '{"model":"dump","stream":false,"_debug_render_only":true,' + text[1:]
        mine, theirs = ours(model, text, endpoint), outcome(*live_ollama.send(endpoint, text))
        if mine and mine != theirs:
            wrong.append((text, mine, theirs))
    assert not wrong
