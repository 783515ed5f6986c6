import json

import pytest
from support.gguf_files import write_model

from promptglass import Model
from promptglass.checks.probes import PROBES
from promptglass.samples import SAMPLES
from promptglass.web.forms import compose, fill_form
from promptglass.web.outline import outline_of

EACH = "{{ range .Messages }}{{ .Content }}{{ end }}"
JINJA = "{% for m in messages %}({{ m.content }}){% endfor %}"


def js_slice(text, span):
    start, end = span
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


@pytest.mark.parametrize("body", [*SAMPLES.values(), *(probe.body for probe in PROBES.values()), {"raw": True}])
def test_a_request_survives_its_form(blank_work, body):
    assert json.loads(compose(blank_work | fill_form(body)).text) == body


def test_json_reaches_the_library_as_typed(blank_work):
    messages = '[{"content": "a", "content": 1.0E2}]'
    assert compose(blank_work | {"messages": messages, "think": "low"}).text == (
        f'{{\n"think": "low",\n"messages": {messages}\n}}'
    )


@pytest.mark.parametrize("template", ["🙂{{ .Prompt }}🙂<s>", '\ufeffFROM x\n# 🙂\nTEMPLATE "🙂{{ .Prompt }}🙂<s>"'])
def test_offsets_count_utf16_units(render, template):
    outcome = render(template=template)
    text = outcome["prompt"]["text"]
    pieces = outcome["trace"]["pieces"]
    assert [js_slice(text, piece["range"]) for piece in pieces] == ["🙂", "Hi", "🙂<s>"]
    assert [js_slice(template, piece["source"]["range"]) for piece in pieces] == ["🙂", "{{ .Prompt }}", "🙂<s>"]
    assert [js_slice(text, marker) for marker in outcome["prompt"]["markers"]] == ["<s>"]
    assert [piece["role"] for piece in pieces] == [None, "user", None]


def test_completion_takes_a_utf16_offset(call):
    before = "🙂" * 12 + "{{ range .Messages }}{{ ."
    fields = call("complete", text=before + " }}{{ end }}{{ . }}", offset=len(before) + 12)
    assert {"name": "Role", "type": "string"} in fields


@pytest.mark.parametrize(
    ("fields", "field", "underlined"),
    [
        ({"messages": '[{"role": "🙂", "content": 12}]', "think": "false"}, "messages", "12"),
        ({"tools": '[{"type": 34}]'}, "tools", "34"),
        ({"form": "body", "body": '\ufeff{"messages": 56}'}, "body", "56"),
        ({"form": "generate", "prompt": "a", "suffix": 'the "end"'}, "suffix", 'the "end"'),
    ],
)
def test_a_fault_in_the_request_is_placed_in_its_editor(render, fields, field, underlined):
    problem = render(template=EACH, **fields)["problem"]
    assert (problem["status"], problem["place"]["field"]) == (400, field)
    assert js_slice(fields[field], problem["place"]["range"]) == underlined


def test_an_open_bracket_is_placed_at_the_end_of_its_editor(render):
    assert render(template=EACH, messages="[{}")["problem"]["place"] == {"field": "messages", "range": [3, 3]}


@pytest.mark.parametrize("stray", ["}", ",", '}, {"role": "user"}]'])
def test_text_after_the_messages_does_not_end_the_body_unseen(render, stray):
    messages = '[{"role": "user", "content": "🙂"}]' + stray + "\n"
    problem = render(template="{{ .Tools }}" + EACH, messages=messages, tools="[{}]")["problem"]
    assert (problem["kind"], js_slice(messages, problem["place"]["range"])) == ("input", stray)


def test_a_modelfiles_system_and_messages_have_places(render):
    template = f'FROM x\r\nSYSTEM Old\r\nSYSTEM 🙂 Brief\r\nMESSAGE user One\r\nTEMPLATE "{EACH}"'

    def declared(**fields):
        entries = render(template=template, **fields)["trace"]["declared"]
        return {entry["path"]: js_slice(template, entry["place"]["range"]) for entry in entries}

    assert declared() == {"model.system": "🙂 Brief", "model.messages[0]": "One"}
    assert declared(system="Another") == {"model.messages[0]": "One"}


def test_no_name_is_forced_on_a_model_that_has_none(render):
    assert "name" not in render(template=EACH)["settings"]


@pytest.mark.parametrize("spoilt", [{"weights": 1}, {"weights": {}}, {"messages": [1]}, {"system": 1}, {"go": 1}])
def test_a_link_with_a_spoilt_outline_opens_without_it(render, spoilt):
    outline = json.loads(outline_of(Model(system="Brief.")))
    assert render(template=EACH, baseOutline=json.dumps(outline))["prompt"]["text"] == "Brief.Hi"
    assert render(template=EACH, baseOutline=json.dumps(outline | spoilt))["prompt"]["text"] == "Hi"


def test_a_refusal_by_create_has_no_status(render):
    outcome = render(template="{{ if }}")
    assert (outcome["problem"]["status"], outcome["info"]) == (None, None)


@pytest.mark.parametrize("fields", [{"contextLength": "4k"}, {"contextLength": "9" * 5000}, {"date": "soon"}])
def test_a_bad_setting_is_named(render, fields):
    assert render(template=EACH, **fields)["problem"]["kind"] == "input"


def test_a_template_in_the_request_is_not_mistaken_for_the_editors(render):
    body = json.dumps({"prompt": "a", "template": "<{{ .Prompt }}>"})
    outcome = render(template="{{ .Prompt }}", form="body", body=body)
    assert outcome["prompt"]["text"] == "<a>"
    assert [piece["source"] for piece in outcome["trace"]["pieces"]] == [None] * 3


def test_a_large_request_is_traced_apart(render, call, blank_work):
    messages = json.dumps([{"role": "user", "content": "x" * 40_000}])
    assert render(template=EACH, messages=messages)["trace"] is None
    traced = call("trace", work=blank_work | {"template": EACH, "messages": messages}, language="en", tokens=False)
    assert [piece["range"] for piece in traced["trace"]["pieces"]] == [[0, 40_000]]


@pytest.fixture
def attached(call, tmp_path):
    path = write_model(tmp_path / "a.gguf", chat_template=JINJA, values={"tokenizer.ggml.add_bos_token": True})
    opened = call("open", path=str(path), language="en")
    path.unlink()
    call("attach", base=opened["base"])
    return opened["patch"]


def test_a_ggufs_chat_template_can_be_edited_replaced_and_removed(render, attached):
    assert render(**attached)["prompt"]["text"] == "(Hi)"
    assert render(**attached)["trace"]["pieces"][0]["source"]["field"] == "chatTemplate"
    assert render(**attached | {"chatTemplate": JINJA + "!"})["prompt"]["text"] == "(Hi)!"
    assert render(**attached | {"chatTemplate": JINJA + "!"}, template=JINJA + "?")["prompt"]["text"] == "(Hi)?"
    assert not render(**attached | {"chatTemplate": ""}, template=EACH)["info"]["hasBothTemplates"]


def test_tokens_without_text_are_kept(render, attached):
    trace = render(**attached, template="é", goTemplate="true")["trace"]
    assert trace["tokens"] == [{"range": [0, 1], "ids": [0xC3, 0xA9]}]
    assert [name.split()[0] for name in trace["context"]["before"]] == ["<s>"]
    assert trace["context"]["used"] == 3


def test_a_tokenizer_config_is_not_taken_for_a_request(call, tmp_path):
    config = json.dumps({"chat_template": '{{ messages[0]["prompt"] }}'})
    (tmp_path / "tokenizer_config.json").write_text(config)
    assert call("open", path=str(tmp_path / "tokenizer_config.json"), language="en")["patch"] == {"template": config}


def test_a_dropped_modelfile_opens_whatever_its_from_names(call, tmp_path):
    (tmp_path / "Modelfile").write_text("FROM .")
    assert call("open", path=str(tmp_path / "Modelfile"), language="en")["patch"] == {"template": "FROM ."}


def test_an_unknown_tokenizer_is_named(call, render, tmp_path):
    path = write_model(tmp_path / "a.gguf", values={"tokenizer.ggml.pre": "unheard-of"})
    call("attach", base=call("open", path=str(path), language="en")["base"])
    assert "unheard-of" in render(template=EACH)["trace"]["uncounted"]


def test_a_fix_is_an_edit_to_the_editors_text(call, blank_work):
    template = "🙂{{ range .Tools }}{{ .Function }}{{ end }}" + EACH
    work = blank_work | fill_form(SAMPLES["hello"]) | {"template": template}
    [finding] = [it for it in call("check", work=work, language="en")["findings"] if it["rule"] == "go-value-printed"]
    start, end = finding["edit"]["place"]["range"]
    fixed = js_slice(template, (0, start)) + finding["edit"]["replacement"] + js_slice(template, (end, 999))
    assert fixed == template.replace(".Function", "json .Function")
    assert json.loads(finding["request"]["fields"]["tools"]) == PROBES[finding["request"]["name"]].body["tools"]
