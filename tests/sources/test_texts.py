"""Templates and tokenizer configurations by themselves, and telling the kinds apart."""

import json
import os
import threading

import pytest
from support.gguf_files import write_model

from promptglass import InputError, LimitError, OllamaError, UnsupportedError, from_text, limits, load
from promptglass.sources import editable, kind_of

HELLO = {"messages": [{"role": "user", "content": "Hi"}]}
GO = "é{{ .Prompt }}\n"
JINJA = "{% for m in messages %}é{{ m.content }}{% endfor %}"


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("go", GO),
        ("go", ""),
        ("go", "just words"),
        ("go", "### System:\n{{ .System }}"),
        ("go", "From now on, be brief.\n{{ .Prompt }}"),
        ("go", "System {{ .System }}\nFrom {{ .Prompt }}"),
        ("go", "Message user {{ .Prompt }}"),
        ("go", "{{ .System }}\nFROM table"),
        ("go", "{{- if .System }}Write {% if %}.{{ end }}"),
        ("go", '{"prompt": "{{ .Prompt }}"}'),
        ("go", "{{ if .Prompt"),
        ("go", "Translate this.\nFrom English\nTo French: {{ .Prompt }}"),
        ("jinja", JINJA),
        ("jinja", "{{ messages[0].content }}"),
        ("jinja", "{{- bos_token }}{{ '{{ .x }}' }}"),
        ("jinja", "{# FROM here #}\n{%- if tools %}{{ range(3) }}{{ end_token }}{% endif %}"),
        ("jinja", "{% if"),
        ("modelfile", "from llama3"),
        ("modelfile", "# uses {{ .Prompt }}\rFROM my model.gguf"),
        ("modelfile", 'template """{% if x %}"""\nfrom m'),
        ("modelfile", "SYSTEM {{ x }}\nFROM m"),
        ("modelfile", "```\nFROM m\n```"),
        ("modelfile", "SYSTEM be brief"),
        ("tokenizer_config", json.dumps({"chat_template": JINJA}, indent=1)),
        ("tokenizer_config", '{"bos_token": "<s>",'),
    ],
)
def test_kinds(kind, text):
    assert kind_of(text) == kind


def test_every_public_file_is_taken_for_what_it_is(conformance):
    for folder, kind in ("go", "go"), ("jinja", "jinja"), ("modelfiles", "modelfile"):
        files = (conformance / "data" / folder).iterdir()
        assert [path.name for path in files if kind_of(path.read_bytes().decode()) != kind] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    ("text", "prompt"),
    [(GO, "éHi\n"), (JINJA, "éHi"), (json.dumps({"chat_template": JINJA}, ensure_ascii=False), "éHi")],
)
def test_any_unicode_encoding_and_any_name(tmp_path, text, prompt, encoding):
    path = tmp_path / "tem plåte.txt"
    path.write_bytes(text.encode(encoding))
    assert load(path).render(HELLO).prompt == prompt


def test_crlf_is_kept_with_a_note(tmp_path):
    (tmp_path / "t").write_bytes(b"{{ .Prompt }}\r\n")
    result = load("t").render(HELLO)
    assert (result.prompt, result.notes[0].id) == ("Hi\r\n", "modelfile.carriage-returns")
    assert load("t", template="{{ .Prompt }}").notes == ()
    assert from_text("", template="{{ .Prompt }}\r\n").notes == (result.notes[0],)


def test_errors_name_the_file(tmp_path):
    (tmp_path / "t").write_text("\n{{ .Prompt | nope }}")
    with pytest.raises(OllamaError) as caught:
        load("t")
    assert (caught.value.position.path, caught.value.position.line) == ("t", 2)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("t", b"", "sources.empty"),
        ("t", b"{{ .Prompt }}\ncaf\xe9", "sources.not-utf8"),
        ("t", b"\x89PNG\r\n\x1a\n\0\0\0", "sources.not-text"),
        ("t", b"\0" * 64, "sources.not-text"),
        ("t.GGUF", b"{{ .Prompt }}", "gguf.foreign"),
        ("t", b"GGUF\3\0", "gguf.cut-off"),
        ("t", b'{"chat_template": ', "sources.not-json"),
        ("t", b'{"chat_template": ' + b"[" * 100_000, "sources.not-json"),
        ("t", b'{"chat_template": 3}', "sources.bad-chat-template"),
        ("t", b'{"chat_template": [{"name": "default"}]}', "sources.bad-chat-template"),
        ("t", b'{"messages": []}', "sources.other-json"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError) as caught:
        load(name)
    assert caught.value.reason.id == reason


def test_size_limit(tmp_path):
    text = "x" * (limits.SOURCE_SIZE + 1)
    (tmp_path / "t").write_text(text)
    with pytest.raises(LimitError):
        load("t")
    with pytest.raises(LimitError):
        from_text(text)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": JINJA, "added": text}))
    assert load("tokenizer_config.json").chat_template == JINJA


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_read_whole(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_text, args=(GO * 100, "utf-8"))
    writer.start()
    assert load("pipe").template == GO * 100
    writer.join()


def test_forms_of_a_tokenizer_config():
    templates = [{"name": "tool_use", "template": "T"}, {"name": "default", "template": "D"}]
    config = {"chat_template": templates, "bos_token": {"content": "<b>"}, "eos_token": "<e>", "add_bos_token": True}
    model = from_text(json.dumps(config))
    assert (model.chat_template, model.bos_token, model.eos_token, model.add_bos) == ("D", "<b>", "<e>", True)
    assert model.weights.tool_use_template == "T"
    assert from_text(json.dumps(config), chat_template="X").weights.tool_use_template == ""
    assert from_text('{"chat_template": "D", "bos_token": null}').bos_token is None


def test_a_template_file_beside_the_config_goes_first(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": "<e>"}')
    with pytest.raises(UnsupportedError, match="no default chat template"):
        load("tokenizer_config.json").inspect()
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": "<e>", "chat_template": "old"}')
    (tmp_path / "chat_template.jinja").write_text("{{ messages[0].content + eos_token }}")
    assert load(".").render(HELLO).prompt == "Hi<e>"


def test_folders(tmp_path):
    with pytest.raises(InputError, match="folder with no"):
        load(tmp_path)
    write_model(tmp_path / "a.gguf", "A")
    write_model(tmp_path / "mmproj-a.gguf")
    assert load(tmp_path).chat_template == "A"
    write_model(tmp_path / "b.gguf", "B")
    with pytest.raises(InputError, match=r"a\.gguf, b\.gguf"):
        load(tmp_path)
    (tmp_path / "Modelfile").write_text("FROM b.gguf")
    assert load(tmp_path).chat_template == "B"


def test_a_file_named_modelfile_is_read_as_one(load_modelfile):
    with pytest.raises(OllamaError, match="command must be one of"):
        load_modelfile("{{ .Prompt }}\n")


def test_text_is_laid_over_a_base_and_reads_no_file(tmp_path):
    base = load(write_model(tmp_path / "m.gguf", JINJA))
    assert from_text("FROM m.gguf\nTEMPLATE x").chat_template is None
    assert from_text("FROM elsewhere\nSYSTEM s", base=base).render(HELLO).prompt == "éséHi"
    assert from_text(GO, base=base).render(HELLO, go_template=False).prompt == "éHi"
    assert from_text("{{ messages[0].content + eos_token }}", base=base).render(HELLO).prompt == "Hi</s>"


def test_an_editable_source_renders_as_the_source_does(tmp_path, store):
    write_model(tmp_path / "m.gguf", JINJA)
    store.add("made", template="{{ .System }}{{ .Prompt }}", system="S")
    files = {"one": "FROM made\nSYSTEM T", "two": "FROM gone\nTEMPLATE x", "three": GO, "chat_template.jinja": JINJA}
    files["tokenizer_config.json"] = '{"eos_token": "<e>"}'
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    for source in (*files, "m.gguf", "made"):
        text, base = editable(source)
        assert from_text(text, base=base).render(HELLO).prompt == load(source).render(HELLO).prompt
    assert from_text("FROM made", base=editable("one")[1]).render(HELLO).prompt == "SHi"


def test_a_broken_modelfile_is_editable(tmp_path):
    write_model(tmp_path / "m.gguf", JINJA)
    (tmp_path / "Modelfile").write_text("FROM m.gguf\noops no")
    text, base = editable("Modelfile")
    assert (text, base.chat_template) == ("FROM m.gguf\noops no", JINJA)


def test_an_extension_only_breaks_a_tie(tmp_path):
    for name, text in ("a.jinja", '{{ "<u>" + messages[0].content }}'), ("b.gotmpl", JINJA), ("c.jinja", GO):
        (tmp_path / name).write_bytes(text.encode())
    assert [load(name).render(HELLO).prompt for name in ("a.jinja", "b.gotmpl", "c.jinja")] == ["<u>Hi", "éHi", "éHi\n"]


@pytest.mark.parametrize(
    "call", [lambda: load(None), lambda: from_text(b"x"), lambda: from_text(None), lambda: from_text(GO, base="llama3")]
)
def test_an_argument_of_the_wrong_type_is_named(call):
    with pytest.raises(InputError) as raised:
        call()
    assert raised.value.reason.id == "model.wrong-argument"
