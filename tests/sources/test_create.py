"""What `ollama create` makes of a Modelfile and its base."""

import json
import os
import pickle

import pytest
from support.gguf_files import write_gguf, write_model

from promptglass import InputError, OllamaError, UnsupportedError, load

HELLO = {"messages": [{"role": "user", "content": "Hi"}]}
PROJECTOR = {"general.architecture": "clip", "clip.has_vision_encoder": True}


def notes(model):
    return [note.id for note in model.notes]


def test_renders_from_a_gguf_beside_it(load_modelfile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    model = load_modelfile('FROM ./model.gguf\nTEMPLATE "{{ .System }}|{{ .Prompt }}"\nSYSTEM a\nSYSTEM b')
    assert (model.render(HELLO).prompt, model.family, model.eos_token, model.notes) == ("b|Hi", "llama", "</s>", ())
    assert pickle.loads(pickle.dumps(model)).render(HELLO).prompt == "b|Hi"


def test_template_errors_point_into_the_modelfile(load_modelfile, tmp_path):
    with pytest.raises(OllamaError, match=r"^template error: template: :2: ") as caught:
        load_modelfile('FROM ./model.gguf\nTEMPLATE """\u200b\n\u200b{{ nope }}"""')
    position = caught.value.position
    assert (position.path, position.line, position.column) == (str(tmp_path / "Modelfile"), 3, 5)


def test_an_override_replaces_a_broken_part_and_all_that_was_said_of_it(load_modelfile):
    model = load_modelfile('FROM ./model.gguf\nTEMPLATE "{{ nope\r\n"\nSYSTEM a', template="{{ .Prompt.X }}", system="")
    assert (model.system, model.notes, model.provenance.overridden) == (None, (), {"template", "system"})
    with pytest.raises(OllamaError) as caught:
        model.render(HELLO)
    assert caught.value.position.document == "template"


def test_notes_say_what_ollama_changes(load_modelfile):
    model = load_modelfile(b'FROM ./model.gguf\r\nSYSTEM "a\r\n\xe9"\r\nMESSAGE user \x07\r\nMESSAGE user \x08')
    assert model.system == "a\r\n\ufffd"
    assert notes(model) == ["modelfile.carriage-returns", "modelfile.not-utf8", "modelfile.stripped"]


def test_inherits_from_an_installed_model(load_modelfile, store):
    config = {"renderer": "cogito", "parser": "cogito", "model_family": "other", "model_type": "9B"}
    layers = {"template": "T", "system": "S", "params": {"stop": ["x", "y"], "seed": 1}}
    store.add("me/base:v1", config, messages=[{"role": "user", "content": "M"}], **layers)

    model = load_modelfile('FROM me/base:v1\nSYSTEM a\nSYSTEM ""')
    assert (model.template, model.system, model.renderer, model.parser) == ("T", "S", "cogito", "cogito")
    assert (model.name, model.family, model.weights.parameter_size) == ("m", "llama", "16K")
    assert [message.content for message in model.messages] == ["M"]

    model = load_modelfile("FROM me/base:v1\nPARAMETER stop z\nMESSAGE assistant N\nTEMPLATE U\nFROM ./model.gguf")
    assert (model.template, model.system, model.parameters) == ("U", "S", {"stop": ["z"], "seed": 1})
    assert [message.content for message in model.messages] == ["N"]


@pytest.mark.parametrize(
    ("source", "why"), [("./gone.gguf", "from-no-file"), ("qwen3", "from-not-installed"), ("base:7b", "from-near")]
)
def test_a_missing_base(load_modelfile, store, source, why):
    store.add("base:1b")
    model = load_modelfile(f"FROM {source}\nADAPTER ./gone.gguf\nTEMPLATE <{{{{ .Prompt }}}}>")
    assert model.render(HELLO).prompt == "<Hi>"
    assert (model.notes[0].args["why"].id, model.provenance.stops_known) == (f"sources.{why}", False)

    for go_template in (None, False):
        with pytest.raises(UnsupportedError, match="no TEMPLATE") as caught:
            load_modelfile(f"FROM {source}\nSYSTEM a").render(HELLO, go_template=go_template)
    assert caught.value.position.column == 6
    assert load_modelfile(f"FROM {source}", template="{{ .Prompt }}").render(HELLO).prompt == "Hi"


def test_from_a_cloud_model_is_declined(load_modelfile):
    with pytest.raises(UnsupportedError, match="cloud"):
        load_modelfile("FROM gpt-oss:120b-cloud\nTEMPLATE x").inspect()


@pytest.mark.parametrize(
    ("text", "message", "hint"),
    [
        ("FROM ./Modelfile", "unknown type", "sources.from-itself"),
        ("FROM notes.txt", "unknown type", "gguf.foreign"),
        ("FROM pointer.gguf", "supplied file was not in GGUF format", "gguf.lfs-pointer"),
        ("FROM .", "supplied file was not in GGUF format", "gguf.lfs-pointer"),
        ("FROM empty", "no Modelfile or safetensors files found", "sources.empty-folder"),
        ("FROM model.gguf\nADAPTER gone", "stat {0}gone: no such file or directory", "sources.relative-paths"),
        (
            "FROM model.gguf\nDRAFT model.gguf",
            "DRAFT must not reference the same local path as FROM: {0}model.gguf",
            None,
        ),
    ],
)
def test_files_that_create_refuses(load_modelfile, tmp_path, text, message, hint):
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "pointer.gguf").write_text("version https://git-lfs.github.com/spec/v1")
    (tmp_path / "empty").mkdir()
    with pytest.raises(OllamaError) as caught:
        load_modelfile(text)
    error = caught.value
    assert (error.message, error.hint and error.hint.id) == (message.format(f"{tmp_path}{os.sep}"), hint)
    assert error.position.line == text.count("\n") + 1


def test_of_several_faults_the_one_that_ollama_meets_first(load_modelfile):
    with pytest.raises(OllamaError, match=r"^stat "):
        load_modelfile("ADAPTER gone\nPARAMETER x 1\nFROM model.gguf")
    with pytest.raises(OllamaError, match=r"^unknown parameter"):
        load_modelfile("FROM Modelfile\nTEMPLATE {{\nPARAMETER x 1\nADAPTER gone")


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_out_of_a_folder_and_pipes(load_modelfile, tmp_path):
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "a.gguf").symlink_to(tmp_path / "model.gguf")
    with pytest.raises(OllamaError, match=r"^insecure path: \.\./model\.gguf$"):
        load_modelfile("FROM linked")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        load_modelfile("FROM pipe")


def test_from_a_home(load_modelfile, tmp_path):
    (tmp_path / "home").mkdir()
    write_model(tmp_path / "home" / "é b.gguf", architecture="phi3")
    assert load_modelfile("FROM ~/é b.gguf").family == "phi3"


def test_cut_off_weights(load_modelfile, tmp_path):
    path = tmp_path / "model.gguf"
    size = path.stat().st_size
    os.truncate(path, size - 1)
    with pytest.raises(OllamaError) as caught:
        load_modelfile("FROM model.gguf")
    assert caught.value.message == f'tensor "blk.0.ffn_down.weight" offset+size ({size}) exceeds file size ({size - 1})'
    with pytest.raises(InputError, match="cut off"):
        load(path)


def test_architectures_that_get_a_renderer(load_modelfile, tmp_path):
    write_model(tmp_path / "g.gguf", architecture="gemma4")
    model = load_modelfile("FROM g.gguf\nTEMPLATE x")
    assert (model.renderer, model.parser, model.parameters) == ("gemma4", "gemma4", {"stop": ["<turn|>"]})
    model = load_modelfile("FROM g.gguf\nRENDERER cogito\nPARAMETER stop a")
    assert (model.renderer, model.parser, model.parameters) == ("cogito", "gemma4", {"stop": ["a"]})
    assert load_modelfile("FROM g.gguf\nRENDERER cogito\nPARSER cogito").parameters == {}
    assert load(write_model(tmp_path / "n.gguf", architecture="nemotron_h_moe")).parser == "nemotron-3-nano"


@pytest.mark.parametrize(
    ("values", "projector", "capabilities"),
    [
        ({"llama.pooling_type": 0}, None, {"embedding"}),
        ({"llama.vision.block_count": 0, "llama.audio.block_count": 1}, None, {"completion", "vision", "audio"}),
        ({}, PROJECTOR, {"completion", "vision"}),
        ({}, PROJECTOR | {"clip.has_audio_encoder": True}, {"completion", "vision", "audio"}),
        (
            {},
            PROJECTOR | {"clip.has_audio_encoder": True, "clip.vision.projector_type": "gemma3nv"},
            {"completion", "vision"},
        ),
    ],
)
def test_capabilities_from_weights(load_modelfile, tmp_path, values, projector, capabilities):
    write_model(tmp_path / "model.gguf", values=values)
    if projector:
        write_gguf(tmp_path / "a.gguf", projector)
    model = load_modelfile("FROM .")
    assert (set(model.inspect().capabilities), model.weights.projector) == (capabilities, bool(projector))


def test_adapters(load_modelfile, tmp_path):
    path = write_gguf(tmp_path / "lora.gguf", {"general.architecture": "llama", "general.type": "adapter"})
    assert load_modelfile("FROM model.gguf\nADAPTER lora.gguf").inspect().selected == "none"
    with pytest.raises(UnsupportedError, match="plain adapter"):
        load_modelfile("FROM model.gguf\nADAPTER model.gguf").inspect()
    with pytest.raises(InputError, match="projector or an adapter"):
        load(path)


def test_shards(load_modelfile, tmp_path):
    (tmp_path / "s").mkdir()
    first = write_model(tmp_path / "s" / "a-00001-of-00002.gguf", "J", values={"split.no": 0, "split.count": 2})
    second = write_gguf(tmp_path / "s" / "a-00002-of-00002.gguf", {"split.no": 1, "split.count": 2}, {"t": (10**6,)})
    for model in load_modelfile("FROM s"), load(second), load(tmp_path / "s"):
        assert (model.chat_template, model.weights.parameter_size) == ("J", "1.02M")
    with pytest.raises(OllamaError, match=r'^split GGUF "a-00001-of-00002.gguf" has 1 shards, expected 2$'):
        load_modelfile(f"FROM {first}")
    first.rename(tmp_path / "renamed.gguf")
    with pytest.raises(OllamaError, match=r"must use llama\.cpp split filename pattern$"):
        load_modelfile("FROM renamed.gguf")


def safetensors_folder(folder, architecture, tokenizer_config):
    folder.mkdir(exist_ok=True)
    (folder / "model.safetensors").write_bytes(b"")
    (folder / "config.json").write_text(json.dumps({"architectures": [architecture]}))
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer_config))
    (folder / "chat_template.jinja").write_text("beside")


def test_a_folder_of_safetensors(load_modelfile, tmp_path):
    safetensors_folder(tmp_path / "hf", "Qwen2ForCausalLM", {"chat_template": "inside", "eos_token": "<e>"})
    model = load_modelfile("FROM hf")
    assert (model.family, model.chat_template, model.eos_token) == ("qwen2", "inside", "<e>")

    safetensors_folder(tmp_path / "hf", "Qwen2ForCausalLM", {})
    model = load_modelfile("FROM hf")
    assert (model.chat_template, notes(model)[-1]) == (None, "sources.template-file-ignored")

    safetensors_folder(tmp_path / "hf", "Gemma4ForCausalLM", {})
    with pytest.raises(UnsupportedError, match="converting"):
        load_modelfile("FROM hf\nTEMPLATE x").inspect()

    safetensors_folder(tmp_path / "hf", "NewForCausalLM", {})
    with pytest.raises(OllamaError, match=r'^unsupported architecture "NewForCausalLM"$'):
        load_modelfile("FROM hf")
