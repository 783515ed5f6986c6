import json

import pytest

from promptglass import InputError, Model, diff

HI = [{"role": "user", "content": "Hi"}]
JINJA = "{% for m in messages %}[{{ m.role }}] {{ m.content }}\n{% endfor %}"
GO = "{{ range .Messages }}[{{ .Role }}]{{ .Content }}\n{{ end }}"


def test_one_model_sets_its_template_against_its_chat_template():
    (comparison,) = diff(Model(template=GO, chat_template=JINJA, renderer="qwen3.5"), request=HI)
    assert (comparison.request, comparison.same) == ("given", False)
    assert comparison.b.notes == ()
    assert comparison.segments() == [("[user]", "[user]"), ("", " "), ("Hi\n", "Hi\n")]
    assert comparison.to_json()["segments"][1] == {"same": False, "a": "", "b": " "}


@pytest.mark.parametrize("model", [Model(template=GO), Model(chat_template=JINJA)])
def test_one_model_needs_both(model):
    with pytest.raises(InputError, match="has no"):
        diff(model)


def test_probes_are_those_that_suit_either_side():
    compared = {
        each.request: each for each in diff(Model(template=GO), Model(template=GO + "{{ if .Tools }}{{ end }}"))
    }
    assert compared["second-turn"].same
    assert "does not support tools" in compared["tools"].a.text
    assert (compared["tools"].same, compared["tools"].changes) == (False, [])
    assert "thinking-on" not in compared


def test_the_same_refusal_is_the_same_but_a_decline_never_is():
    model = Model(template=GO)
    assert diff(model, model, "{")[0].same
    declined = diff(model, model, {"prompt": "x", "context": [1]})[0]
    assert (declined.same, declined.declined) == (False, True)


def test_published_pairs(conformance):
    data = conformance / "data"
    verdicts = set()
    for pair in json.loads((data / "pairs.json").read_bytes()):
        go, jinja = ((data / pair[kind]).read_bytes().decode() for kind in ("go", "jinja"))
        for comparison in diff(
            Model(template=go, chat_template=jinja, bos_token="<s>", eos_token="</s>", add_bos=True)
        ):
            verdicts.add(comparison.same)
            if segments := comparison.segments():
                assert tuple(map("".join, zip(*segments, strict=True))) == (comparison.a.prompt, comparison.b.prompt)
    assert verdicts == {True, False}
