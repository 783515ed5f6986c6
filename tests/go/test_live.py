"""Compares generated templates and requests with a real Ollama.

PROMPTGLASS_FUZZ_COUNT and PROMPTGLASS_FUZZ_SEED choose the cases. PROMPTGLASS_RECORD=1 rewrites recorded.json.
"""

import json
import os
import random
from unittest import mock

import pytest
from go.answers import CASES, RECORDED, answer, masked, request_of
from go.random_templates import random_request, random_template

import promptglass
from promptglass.ollama.template.tools import TOOL


def ask(ollama, template, request):
    refusal = ollama.create(template=template)
    return masked({"status": 400, "error": refusal} if refusal else ollama.render(request))


def depends_on_addresses(template, request, ours):
    """Masking does not reach an address's length, a part of it, or its decimal form."""
    with mock.patch("promptglass.go.printer.STAND_IN_ADDRESS", 0xFEDCBA98765):
        return answer(template, request) != ours


@pytest.fixture
def same_version(live_ollama, monkeypatch):
    """Ollama 0.24 prints a whole tool as a struct."""
    if tuple(map(int, live_ollama.version.split(".")[:2])) <= (0, 24):
        monkeypatch.setattr(TOOL, "stringer", None)
        monkeypatch.delitem(TOOL.methods, "String")


@pytest.mark.usefixtures("same_version")
def test_generated_cases(live_ollama):
    first, count = int(os.environ.get("PROMPTGLASS_FUZZ_SEED", 0)), int(os.environ.get("PROMPTGLASS_FUZZ_COUNT", 40))
    different, compared = {}, 0
    for seed in range(first, first + count):
        rng = random.Random(seed)
        request, per_turn = random_request(rng), rng.random() < 0.15
        template = random_template(rng, per_turn)
        if per_turn:
            request = {"messages": request["messages"]}
        request["truncate"] = False  # A wide printf can fill the context.
        try:
            ours = answer(template, request)
        except (promptglass.UnsupportedError, promptglass.LimitError):
            continue
        theirs = ask(live_ollama, template, request)
        if ours != theirs and not depends_on_addresses(template, request, ours):
            different[seed] = (template, ours, theirs)
        compared += 1
    assert not different, f"seeds {list(different)}"
    assert compared > count * 0.9


def test_recorded_answers_are_the_servers(live_ollama):
    if os.environ.get("PROMPTGLASS_RECORD"):
        for case in CASES:
            case["expect"] = ask(live_ollama, case["template"], request_of(case))
        lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in CASES)
        RECORDED.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    for case in CASES[::10]:
        assert ask(live_ollama, case["template"], request_of(case)) == case["expect"]
