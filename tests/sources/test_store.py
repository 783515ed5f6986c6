import json
import os

import pytest
from support.cli import run
from support.gguf_files import write_model

from promptglass import InputError, OllamaError, UnsupportedError, installed_models, load
from promptglass.sources import store as store_module

HELLO = {"messages": [{"role": "user", "content": "Hi"}]}


def test_names(store):
    for name in ("qwen2.5:7b", "me/Tuned", "hf.co/org/Some-GGUF:Q4_K_M"):
        store.add(name, system=name)
    store.add("x").with_name(".DS_Store").write_text("")
    assert installed_models() == ["hf.co/org/Some-GGUF:Q4_K_M", "me/Tuned:latest", "qwen2.5:7b", "x:latest"]
    assert load("registry.ollama.ai/library/qwen2.5:7b").system == load("qwen2.5:7b:local").system == "qwen2.5:7b"
    assert load("hf.co/org/some-gguf:q4_k_m").name == "hf.co/org/Some-GGUF:Q4_K_M"
    assert load("me/Tuned").name == "me/Tuned"


def test_the_order_of_stores(tmp_path, monkeypatch, make_store):
    folders = {"set": tmp_path / "set", "home": tmp_path / "home" / ".ollama" / "models"}
    if os.name == "posix":
        folders["service"] = tmp_path / "service"
    for place, folder in folders.items():
        made = make_store(folder)
        made.add("shared", system=place)
        made.add(place, system=place)
    monkeypatch.setattr(store_module, "SERVICE_STORES", [tmp_path / "service"])
    assert load("shared").system == "home"
    monkeypatch.setenv("OLLAMA_MODELS", f' "{folders["set"]}" ')
    assert [load(name).system for name in ("shared", *folders)] == ["set", *folders]
    assert installed_models(store=folders["home"]) == ["home:latest", "shared:latest"]


def test_a_file_goes_before_a_name_and_a_name_before_a_plain_folder(store, tmp_path):
    store.add("a", template="installed")
    store.add("b", template="installed")
    (tmp_path / "a").write_text("file")
    (tmp_path / "b").mkdir()
    assert (load("a").template, load("b").template) == ("file", "installed")


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("qwen2.5", "Did you mean qwen2.5:14b, qwen2.5:7b?"),
        ("qwen25:7b", "Did you mean qwen2.5:14b, qwen2.5:7b?"),
        ("Modelfle", "Did you mean Modelfile?"),
        ("gemma3", "Installed models were looked for in"),
        ("no/such\0/path", "None"),
        ("x" * 5000, "None"),
        ("", "None"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_not_found(store, tmp_path, name, hint):
    store.add("qwen2.5:7b")
    store.add("qwen2.5:14b")
    (tmp_path / "Modelfile").touch()
    with pytest.raises(InputError, match="no such file or installed model") as caught:
        load(name)
    assert str(caught.value.hint).startswith(hint)


def test_layers(store):
    call = {"role": "Assistant", "tool_calls": [{"function": {"name": "f"}}]}
    store.add("m", {"model_type": "12.2B"}, prompt="T", params={"seed": 1}, messages=[call], license="MIT")
    model = load("m")
    assert (model.template, model.parameters, model.weights.parameter_size) == ("T", {"seed": 1}, "12.2B")
    assert (model.messages[0].role, model.messages[0].tool_calls[0].function.name) == ("assistant", "f")


def test_a_stored_template_that_does_not_parse(store):
    store.add("m", template="{{ nope }}")
    with pytest.raises(OllamaError) as caught:
        load("m")
    assert (caught.value.status, caught.value.message) == (500, 'template: :1: function "nope" not defined')
    assert load("m", template="{{ .Prompt }}").render(HELLO).prompt == "Hi"


def test_models_with_no_gguf(store):
    store.add("far", {"remote_host": "https://example.test", "remote_model": "x"}, model=None)
    store.add("painter", {"model_format": "safetensors", "capabilities": ["image"]}, model=None)
    for name in ("far", "painter", "any:cloud"):
        with pytest.raises(UnsupportedError):
            load(name).inspect()
    config = {"model_format": "safetensors", "capabilities": ["completion", "vision", "audio"]}
    store.add("mlx", config | {"renderer": "glimmer"}, model=None)
    assert set(load("mlx").inspect().capabilities) == {"completion", "vision"}
    store.add("mlx", config, model=None)
    assert load("mlx").render(HELLO).prompt == "Hi"


@pytest.mark.parametrize(
    "manifest",
    [
        "{",
        "[]",
        '{"layers": 3}',
        '{"layers": [3]}',
        '{"layers": [{"mediaType": "application/vnd.ollama.image.system", "digest": "../../store.gguf"}]}',
        json.dumps({"config": {"digest": "sha256:" + "0" * 64}}),
    ],
)
def test_damaged_manifests(store, manifest):
    store.add("m").write_text(manifest)
    with pytest.raises(InputError):
        load("m")


def test_list(store, tmp_path):
    assert (run("list").status, run("list").out) == (0, "")
    assert "No model is installed" in run("list").err
    tools = write_model(tmp_path / "tools.gguf", "{{ tools }}").read_bytes()
    store.add("plain", template="{{ .Prompt }}")
    store.add("loses", template="{{ .Prompt }}", model=tools)
    store.add("native", {"renderer": "cogito"})
    store.add("broken").write_text("{")
    before = sorted((path, path.stat().st_mtime_ns) for path in store.folder.rglob("*"))

    rows = [" ".join(line.split()) for line in run("list").out.splitlines()]
    assert rows[1].startswith("broken:latest unusable ")
    assert rows[2:] == [
        "loses:latest gguf_chat_template (TEMPLATE ignored) completion, tools",
        "native:latest renderer (cogito) completion",
        "plain:latest go_template completion",
    ]
    listed = run("list", "--json", "--store", store.folder, env={"OLLAMA_GO_TEMPLATE": "1"}).json["models"]
    assert [model.get("selected") for model in listed] == [None, "go_template", "renderer", "go_template"]
    assert before == sorted((path, path.stat().st_mtime_ns) for path in store.folder.rglob("*"))


def test_a_store_made_by_ollama_create(live_ollama, tmp_path):
    write_model(tmp_path / "model.gguf")
    modelfiles = {
        "me/parent:v1": 'FROM ./model.gguf\r\nTEMPLATE """{{ range .Messages }}<{{ .Content }}\r\n{{ end }}"""'
        "\r\nSYSTEM Olá\u3000!\r\nMESSAGE user Before\r\nPARAMETER stop <\r\nPARAMETER top_p 0.123456789",
        "child": "FROM me/parent:v1\nMESSAGE assistant Instead\nPARAMETER seed 4",
    }
    for name, text in modelfiles.items():
        (tmp_path / "Modelfile").write_bytes(text.encode("utf-16"))
        assert live_ollama.run("create", name, "-f", tmp_path / "Modelfile").returncode == 0
        predicted, created = (load(source, store=live_ollama.store) for source in ("Modelfile", name))
        assert predicted.parameters == created.parameters
        assert predicted.weights[1:] == created.weights[1:]
        assert predicted.render(HELLO).prompt == created.render(HELLO).prompt
        assert live_ollama.render(HELLO, name=name) == {"prompt": created.render(HELLO).prompt}
    assert {"child:latest", "me/parent:v1"} <= set(installed_models(live_ollama.store))
