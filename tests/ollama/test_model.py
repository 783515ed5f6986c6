import datetime
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.gguf_files import write_gguf

import promptglass
from promptglass import InputError, Model, OllamaError, UnsupportedError
from promptglass.ollama.names import parse_name

TURNS = "{{ range .Messages }}[{{ .Role }}:{{ .Content }}]{{ end }}"
THINK = "{{ range .Messages }}{{ if .Thinking }}<t>{{ .Thinking }}</t>{{ end }}{{ end }}{{ .Think }} {{ .ThinkLevel }}"


def said(role, content, **more):
    return {"role": role, "content": content, **more}


HI = [said("user", "hi")]


def test_the_models_system_gives_way_only_to_a_first_system_message():
    model = Model(template=TURNS, system="own", messages=[said("user", "q"), said("assistant", "a")])
    assert model.render(HI).prompt == "[system:own][user:q][assistant:a][user:hi]"
    assert model.render([said("system", "s"), *HI]).prompt == "[user:q][assistant:a][system:s][user:hi]"
    assert model.render({"prompt": "p", "system": "s"}).prompt == "[system:s][user:q][assistant:a][user:p]"
    assert model.render({"prompt": "p", "context": []}).prompt == "[system:own][user:p]"


def test_images_are_numbered_through_the_conversation():
    messages = [said("user", "a [img] b", images=["AQID"] * 2), said("tool", "[img][img]", images=["AQID"])]
    assert Model(template=TURNS).render(messages).prompt == "[user:[img-1]a [img-0] b][tool:[img-2][img]]"


@pytest.mark.parametrize(
    ("content", "kept"),
    [(" <think>a</think>\n b", "b"), ("<think>open", ""), ("<thi", ""), (" ", ""), ("a <think></think>", None)],
)
def test_old_think_blocks(content, kept):
    messages = [said("assistant", content), *HI, said("assistant", content)]
    expected = f"[assistant:{content if kept is None else kept}][user:hi][assistant:{content}]"
    assert Model(template=TURNS, family="qwen3").render(messages).prompt == expected
    assert Model(template=TURNS, name="me/deepseek-r1:8b").render(messages).prompt == expected
    assert bool(Model(template=TURNS).render(messages).notes) == (kept is not None)
    assert not Model(template=TURNS, family="llama").render(messages).notes


def test_think_is_on_by_default_where_it_is_supported():
    assert Model(template=THINK).render(HI).prompt == "true medium"
    assert Model(template=THINK).render({"messages": HI, "think": False}).prompt == "false "
    harmony = Model(template=THINK + "{{/*<|start|><|end|>*/}}", family="gptoss")
    assert harmony.render({"messages": HI, "think": "max"}).prompt == "true high"


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"messages": HI, "tools": [{}]}, 400, "registry.ollama.ai/me/x:latest does not support tools"),
        ({"messages": HI, "tools": [{}], "think": "low"}, 400, '"me/x" does not support thinking'),
        ({"prompt": "p", "suffix": "s"}, 400, "registry.ollama.ai/me/x:latest does not support insert"),
        ({"prompt": "p", "raw": True, "system": "s"}, 400, "raw mode does not support template, system, or context"),
        ({"prompt": "p", "template": "{{ if }}"}, 500, "template: :1: missing value for if"),
        ({"prompt": "p", "options": {"num_ctx": "9"}}, 500, 'option "num_ctx" must be of type integer'),
        ({"prompt": "p", "options": {"stop": [1]}}, 500, 'option "stop" must be of an array of strings'),
    ],
)
def test_refusals(body, status, message):
    with pytest.raises(OllamaError) as caught:
        Model(name="me/x", template=TURNS).render(body)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.message, str(error)) == (status, message, message)
    assert error.position


def test_create_refusals():
    with pytest.raises(OllamaError, match=r"^template error: template: :1: unexpected EOF$"):
        Model(template="{{ if .System }}")
    with pytest.raises(OllamaError, match="invalid model name"):
        Model(name="my model")


def test_requests_with_no_prompt():
    result = Model(template=TURNS).render({"tools": [{}], "keep_alive": 0})
    assert (result.prompt, result.mode, result.spans, result.notes[0].id) == ("", "load", [], "model.only-loads")


def test_raw_skips_the_template():
    result = Model(template=TURNS, system="s").render({"prompt": "p", "raw": True})
    assert (result.prompt, result.mode, result.spans[0].fields) == ("p", "raw", ("prompt",))


def test_context_needs_a_vocabulary():
    with pytest.raises(UnsupportedError):
        Model(template=TURNS).render({"prompt": "p", "context": [1]})


def test_the_date_is_noted_unless_pinned():
    model = Model(template="{{ if .Messages }}{{ currentDate }}{{ end }}")
    pinned = model.render(HI, now=datetime.datetime(2031, 2, 3))
    assert (pinned.prompt, pinned.notes) == ("2031-02-03", ())
    assert [note.id for note in model.render(HI).notes] == ["model.local-date"]


def test_a_model_changes_only_by_copy():
    model = Model(template=TURNS, system="a")
    with pytest.raises(AttributeError, match="replace"):
        model.system = "b"
    assert model.replace(system="b").render(HI).prompt == "[system:b][user:hi]"


@pytest.mark.parametrize("fields", [{"template": TURNS}, {"chat_template": "{{ messages }}"}, {"renderer": "gemma4"}])
def test_pickles_after_use_and_works_from_threads(fields):
    bodies = [[said("user", f"n{number}")] * 50 for number in range(40)]
    model = Model(**fields)
    expected = [model.render(body).prompt for body in bodies]
    copy = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(8) as pool:
        assert [result.prompt for result in pool.map(copy.render, bodies)] == expected


@pytest.mark.parametrize(
    ("text", "full", "short"),
    [
        ("qwen2.5", "registry.ollama.ai/library/qwen2.5:latest", "qwen2.5:latest"),
        ("me/tuned:v2", "registry.ollama.ai/me/tuned:v2", "me/tuned:v2"),
        ("https://box.test:8/a/b", "box.test:8/a/b:latest", "box.test:8/a/b:latest"),
    ],
)
def test_names(text, full, short):
    assert (str(parse_name(text)), parse_name(text).short) == (full, short)


def test_every_export_exists():
    assert all(getattr(promptglass, name) for name in promptglass.__all__)


def test_a_model_with_no_name_takes_the_requests():
    body = {"model": "deepseek-r1:7b", "messages": [said("assistant", "<think>a</think>b"), *HI]}
    assert Model(template=TURNS, family="qwen2").render(body).prompt == "[assistant:b][user:hi]"
    assert "<think>" in Model(template=TURNS, family="qwen2", name="m").render(body).prompt
    with pytest.raises(OllamaError, match='"deepseek-r1:7b" does not support thinking'):
        Model(template=TURNS).replace(system="s").render(body | {"think": True})


def test_gemma_4_says_when_its_size_is_assumed():
    model = Model(renderer="gemma4")
    assumed, small, large = (model.render({"model": name, "messages": HI}) for name in ("", "g:e2b", "g:31b"))
    assert assumed.prompt == small.prompt != large.prompt
    assert ([note.id for note in assumed.notes], small.notes, large.notes) == (["model.size-unknown"], (), ())


def test_an_unknown_base_is_named_in_refusals_and_never_guessed():
    model = promptglass.from_text(f"FROM absent\nTEMPLATE {TURNS}\n")
    with pytest.raises(OllamaError) as caught:
        model.render({"messages": HI, "tools": [{}]})
    assert "base model could change" in str(caught.value.hint)
    with pytest.raises(UnsupportedError):
        model.render(HI, go_template=False)


@pytest.mark.parametrize(("architecture", "sees"), [("gemma3", True), ("llama", False)])
def test_vision_tensors_in_the_models_own_file(tmp_path, architecture, sees):
    values = {"general.architecture": architecture, "tokenizer.chat_template": "{{ messages[0].content }}"}
    write_gguf(tmp_path / "model.gguf", values, {"v.patch_embd.weight": (32,)})
    model, body = promptglass.load(tmp_path / "model.gguf"), [said("user", "hi", images=["AQID"])]
    if sees:
        assert model.render(body).prompt.startswith("hi")
    else:
        with pytest.raises(OllamaError, match="input is not supported"):
            model.render(body)


def test_own_messages_keep_every_field():
    model = Model(template=THINK, messages=[{"role": "Assistant", "content": None, "thinking": "t"}])
    assert model.render(HI).prompt.startswith("<t>t</t>")


@pytest.mark.parametrize("fields", [{"template": b"x"}, {"system": 5}, {"add_bos": "yes"}, {"parameters": ["stop"]}])
def test_a_field_of_the_wrong_type_is_named(fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        Model(**fields)


@pytest.mark.parametrize("setting", [{"go_template": 0}, {"context_length": "8192"}, {"now": "2031-02-03"}])
def test_a_setting_of_the_wrong_type_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Model(template=TURNS).render(HI, **setting)


def test_odd_but_usable_arguments():
    model = Model(template="{{ if .Messages }}{{ currentDate }}{{ .System }}{{ end }}", system="\udce9")
    assert model.render(HI, now=datetime.date(2031, 2, 3)).prompt == "2031-02-03\ufffd"
    with pytest.raises(OllamaError, match='"num_ctx" must be of type integer'):
        model.replace(parameters={"num_ctx": "8"}).render(HI)
