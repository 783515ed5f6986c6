import pytest
from support.cli import run, write


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases").mkdir()
    write(tmp_path / "cases" / "hi.json", [{"role": "user", "content": "Hi"}])
    write(tmp_path / "t.gotmpl", "[U] {{ .Prompt }}\n")
    return tmp_path


def test_record_pass_and_fail(project):
    missing = run("test", "t.gotmpl", "cases")
    assert (missing.status, missing.out.splitlines()[-1]) == (1, "1 missing")
    assert "--update" in missing.err
    assert run("test", "t.gotmpl", "cases", "--update").status == 0
    assert run("test", "t.gotmpl", "cases").out.endswith("\n1 passed\n")

    write(project / "t.gotmpl", "[U]{{ .Prompt }}\n")
    failed = run("test", "t.gotmpl", "cases")
    assert failed.status == 1
    assert "  - [U]·Hi↵\n       ^\n  + [U]Hi↵\n" in failed.out
    answer = run("test", "t.gotmpl", "cases", "--json").json
    assert (answer["ok"], answer["results"][0]["actual"]["prompt"]) == (False, "[U]Hi\n")


def test_a_recorded_refusal_is_pointed_out(project):
    write(project / "cases" / "broken.json", "{")
    assert "Ollama refuses it. HTTP 400" in run("test", "t.gotmpl", "cases", "-u").out


def test_statuses(project):
    assert run("test", "cases").status == 2
    assert run("test", "t.gotmpl", "nowhere").status == 2
    assert run("test", "--renderer", "qwen3.5", "cases", "-u").status == 0
    write(project / "cases" / "declined.json", {"prompt": "x", "context": [1]})
    assert run("test", "--renderer", "qwen3.5", "cases").status == 3
    assert run("test", "t.gotmpl", "cases").status == 1
