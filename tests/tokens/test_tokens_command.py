import json

import pytest
from support.cli import in_terminal, run
from support.gguf_files import write_model


@pytest.fixture
def modelfile(tmp_path):
    write_model(tmp_path / "m.gguf", values={"tokenizer.ggml.add_bos_token": True})
    path = tmp_path / "Modelfile"
    path.write_bytes(b'FROM ./m.gguf\nTEMPLATE "{{ range .Messages }}{{ .Content }}</s>{{ end }}"\n')
    return path


def chat(*contents, **fields):
    roles = ("user", "assistant")
    messages = [{"role": roles[at % 2], "content": text} for at, text in enumerate(contents)]
    return json.dumps({"messages": messages, **fields})


def test_boundaries_and_counts(modelfile):
    outcome = run("tokens", modelfile, "-", stdin=chat("a\n\x1b"))
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.splitlines()[:4] == [
        "⟨<s>⟩│a│↵",
        "│␛│</s>",
        "",
        "5 of 4,096 tokens (0%) · the size is Ollama's smallest default, assumed",
    ]


def test_ids(modelfile):
    lines = run("tokens", modelfile, "-", "--ids", stdin=chat("a ")).out.splitlines()
    assert lines[:5] == [
        "#   id  text",
        "0  257  ⟨<s>⟩  (special)",
        "1   97  a",
        "2   32  ·",
        "3  258  </s>  (special)",
    ]


def test_what_is_dropped_and_cut_is_marked(modelfile):
    outcome = run("tokens", modelfile, "-", stdin=chat("old", "older", "abcdefghijkl</s>", options={"num_ctx": 10}))
    assert outcome.out.startswith("⟨<s>⟩│a│b│c│d⟨cut: 7 tokens⟩e│f│g│h│i│j│k⟨end of cut⟩l│</s>│</s>\n")
    for line in ("Dropped: 2 messages", "  messages[1]  assistant  older", "Cut: 7 of 15 tokens", "258  </s>"):
        assert line in outcome.out
    assert outcome.err.count("note:") == 2


def test_json(modelfile):
    plain = run("tokens", modelfile, "-", "--json", "--context-length", 99, stdin=chat("a")).json
    assert (plain["prompt"], plain["token_count"], plain["num_ctx"]) == ("a</s>", 3, 99)
    assert [token[0] for token in plain["tokens"]] == [257, 97, 258]
    assert "tokens" not in run("tokens", modelfile, "-", "--json", "--summary", stdin=chat("a")).json


def test_a_request_that_ollama_refuses_for_its_length_exits_1(modelfile):
    outcome = run("tokens", modelfile, "-", "-s", stdin=chat("a" * 20, options={"num_ctx": 10}, shift=False))
    assert outcome.status == 1
    assert "the real request fails" in outcome.err


def test_a_source_without_a_vocabulary_is_declined(tmp_path):
    (tmp_path / "t.gotmpl").write_bytes(b"{{ .Prompt }}")
    outcome = run("tokens", tmp_path / "t.gotmpl")
    assert (outcome.status, outcome.out) == (3, "")
    assert "no GGUF" in outcome.err


def test_a_terminal_gets_shading_in_place_of_bars(modelfile):
    outcome = in_terminal("tokens", str(modelfile))
    assert outcome.status == 0
    assert "\x1b[7m" in outcome.out
    assert "│" not in outcome.out
