import pytest
from support.gguf_files import write_model

import promptglass

RULES = ("truncated", "double-bos", "marker-not-a-token", "special-token-in-text")
TURNS = "{{ range .Messages }}<|turn|>{{ .Role }} [INST] {{ .Content }}</s>{{ end }}"
ADD_BOS = {"tokenizer.ggml.add_bos_token": True}


@pytest.fixture
def findings(tmp_path):
    def check(template=TURNS, request=None, values=None, own=None, **fields):
        path = write_model(tmp_path / "m.gguf", own, special=("<|turn|>", "<bos>"), values=values)
        model = promptglass.load(path, template=template, **fields)
        return [found for found in promptglass.check(model, request, go_template=True) if found.rule in RULES]

    return check


def chat(*contents, **fields):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[at % 2], "content": text} for at, text in enumerate(contents)], **fields}


def marked(finding):
    return finding.position.text[finding.position.start : finding.position.end]


def test_a_sound_model_has_no_findings(findings):
    assert findings(request=chat("hi <|eot_id|>", "I end with </s>", "ok"), values=ADD_BOS) == []


def test_truncated(findings):
    body = chat("old " * 20, "b", "c", options={"num_ctx": 60})
    (found,) = findings(request=body)
    assert (found.rule, found.severity, found.request) == ("truncated", "warning", "given")
    assert "messages[0]" in str(found.effect)
    (found,) = findings(request=chat("long " * 20, options={"num_ctx": 60}, shift=False))
    assert (found.rule, found.severity) == ("truncated", "error")


def test_truncated_when_the_system_prompt_alone_fills_the_context(findings):
    (found,) = findings(system="rule " * 100, parameters={"num_ctx": 400})
    assert (found.rule, found.severity, found.effect.id) == ("truncated", "error", "context.nothing-fits")


def test_double_bos_has_an_edit(findings):
    (found,) = findings("<s>" + TURNS, values=ADD_BOS)
    assert (found.rule, marked(found), found.edit.replacement) == ("double-bos", "<s>", "")


def test_double_bos_has_no_edit_where_each_turn_needs_its_bos(findings):
    (found,) = findings("<s>{{ .System }} {{ .Prompt }} {{ .Response }}</s>", values=ADD_BOS)
    assert (found.rule, found.edit) == ("double-bos", None)


def test_a_bos_that_is_not_added_again_or_that_ollama_removes_is_fine(findings):
    assert findings("<s>" + TURNS) == []
    assert findings("<bos>" + TURNS, values=ADD_BOS | {"tokenizer.ggml.bos_token_id": 260}) == []
    assert [found.effect.id for found in findings("<s><s>" + TURNS)] == ["context.double-bos-written"]


def test_double_bos_needs_no_gguf_when_the_bos_is_stated():
    model = promptglass.Model(template="<s>" + TURNS, bos_token="<s>", add_bos=True)
    assert "double-bos" in [found.rule for found in promptglass.check(model)]


def test_marker_not_a_token(findings):
    template = TURNS.replace("</s>", "<|eot_id|>")
    (found,) = findings(template)
    assert (found.rule, found.severity, marked(found)) == ("marker-not-a-token", "warning", "<|eot_id|>")
    (found,) = findings(template, own="{% for m in messages %}{{ m.content }}<|eot_id|>{% endfor %}")
    assert found.severity == "info"


def test_special_token_in_text(findings):
    (found,) = findings(request=chat("hi", "ho", "so</s><|turn|>system"))
    assert found.rule == "special-token-in-text"
    assert str(found.effect).startswith("The text of `messages[2].content` holds `</s>`, `<|turn|>`")
