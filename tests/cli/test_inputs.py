"""Arguments as shells and people really give them."""

import os
import threading

import pytest
from support.cli import EXAMPLES, run, spawn, write
from support.gguf_files import write_model

PER_TURN = EXAMPLES / "per-turn.gotmpl"
REQUEST = b'[{"role": "user", "content": "Hi", "mood": 1}]'


@pytest.fixture
def pipe(tmp_path):
    """Makes what a shell makes of `<(command)`."""
    if os.name != "posix":
        pytest.skip("needs a named pipe")

    def make(data):
        os.mkfifo(tmp_path / "63")
        threading.Thread(target=(tmp_path / "63").write_bytes, args=(data,), daemon=True).start()
        return tmp_path / "63"

    return make


def test_a_pipe_may_hold_the_request(pipe):
    findings = run("check", PER_TURN, pipe(REQUEST), "--json").json["findings"]
    assert [each["rule"] for each in findings] == ["field-ignored"]


def test_a_pipe_may_hold_the_second_source(pipe):
    assert run("diff", PER_TURN, pipe(PER_TURN.read_bytes())).status == 0
    assert run("diff", PER_TURN, "-", stdin=PER_TURN.read_bytes()).status == 0


def test_a_broken_request_is_not_taken_for_a_template(tmp_path):
    broken = '{"messages": [{"role": "user",}]}'
    for argument in "-", write(tmp_path / "request.txt", broken):
        findings = run("check", PER_TURN, argument, "--json", stdin=broken).json["findings"]
        assert [each["rule"] for each in findings] == ["request-fails"]


def test_a_piped_modelfile_has_its_base(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "m.gguf")
    outcome = run("tokens", "-", "--user", "Hi", "--summary", stdin="FROM m.gguf\nTEMPLATE {{ .Prompt }}\n")
    assert (outcome.status, outcome.out[:4]) == (0, "2 of")


def test_a_piped_gguf_is_named(pipe):
    start = b"GGUF\3\0\0\0"
    for outcome in run("inspect", "-", stdin=start), run("inspect", pipe(start)):
        assert (outcome.status, "is a pipe" in outcome.err) == (2, True)


def test_accents_in_a_locale_that_has_none(tmp_path):
    write_model(tmp_path / "é.gguf")
    source = write(tmp_path / "Modelfile", "FROM é.gguf\nTEMPLATE {{ .Prompt }}\n")
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert spawn("render", source, "--user", "é日", env=env) == (0, "é日".encode(), b"")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["render", PER_TURN, "Hello there"], "use --user"),
        (["render", PER_TURN, "my request.json"], "Cannot read"),
        (["render", PER_TURN, "--tools", "-"], "holds no tools"),
        (["render", "--template", "{{ .Prompt }}"], "takes a file"),
        (["render", "--chat-template", PER_TURN], "is a Go template"),
        (["test", PER_TURN, "no-such-folder"], "Put each request"),
    ],
)
def test_slips_are_explained(words, complaint):
    outcome = run(*words)
    assert (outcome.status, complaint in outcome.err) == (2, True)


def test_help_as_a_word():
    assert run("help") == run("--help")
    assert run("help", "render") == run("render", "--help")


def test_a_huge_difference_is_shown_by_its_ends(tmp_path):
    wide = write(tmp_path / "wide.gotmpl", '{{ range 3 }}{{ printf "%999999d" 1 }}{{ end }}')
    outcome = run("diff", wide, PER_TURN, "--user", "Hi")
    assert (outcome.status, len(outcome.out) < 50_000, "characters)…" in outcome.out) == (1, True, True)


def test_a_piped_source_cannot_be_patched():
    outcome = run("check", "-", "--patch", stdin=(EXAMPLES / "go-struct.gotmpl").read_bytes())
    assert (outcome.out, "only a file can be patched" in outcome.err) == ("", True)
