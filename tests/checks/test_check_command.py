import json
import shutil
import subprocess

import pytest
from support.checking import (
    USER,
    chat,
    jinja,
    request,
    with_tools,
)
from support.cli import in_terminal, run

STRUCT = with_tools(tools="{{ range .Tools }}\n{{ .Function }}\n{{ end }}")
WARNED = chat(head="{{ len .Messages }}")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"good": chat(), "struct": STRUCT, "warned": WARNED}.items():
        (tmp_path / f"{name}.gotmpl").write_bytes(text.encode())
    (tmp_path / "declined.Modelfile").write_text("FROM ./missing.gguf\n")
    (tmp_path / "request.json").write_text(json.dumps(request(USER, system="S")))
    return tmp_path


def test_a_finding_has_its_place_effect_fix_request_and_patch():
    outcome = run("check", "struct.gotmpl")
    lines = outcome.out.splitlines()
    assert outcome.status == 1
    assert lines[0] == "struct.gotmpl:2:1: error: go-value-printed"
    assert lines[2:4] == ["  2 │ {{ .Function }}", "    │ ^^^^^^^^^^^^^^^"]
    assert {"  see: render with --probe tools", "+{{ json .Function }}", "✗ 1 error"} <= set(lines)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("good.gotmpl", 0),
        ("warned.gotmpl", 0),
        ("warned.gotmpl --fail-on warning", 1),
        ("warned.gotmpl --fail-on info --ignore no-template,prefix-cache", 0),
        ("struct.gotmpl --fail-on never", 0),
        ("good.gotmpl --ignore nonsense", 2),
        ("good.gotmpl --json --github", 2),
        ("./missing.gotmpl", 2),
        ("", 2),
        ("declined.Modelfile --fail-on warning", 3),
        ("declined.Modelfile struct.gotmpl", 1),
        ("good.gotmpl --user Hi --think", 1),
        ("--renderer gemma4", 0),
    ],
)
def test_exit_status(arguments, status):
    assert run("check", *arguments.split()).status == status


def test_only_a_clean_check_says_so():
    assert run("check", "good.gotmpl").out == "✓ Nothing found.\n"
    assert run("check", "good.gotmpl", "declined.Modelfile").out.endswith("\n1 source not fully checked\n")


def test_many_sources_beside_a_request_as_json():
    outcome = run("check", "--json", "good.gotmpl", "./missing.gotmpl", "warned.gotmpl", "request.json")
    found = [(each["source"], each["rule"], each["position"]["path"]) for each in outcome.json["findings"]]
    assert found == [
        ("good.gotmpl", "field-ignored", "request.json"),
        ("warned.gotmpl", "prefix-cache", "warned.gotmpl"),
        ("warned.gotmpl", "field-ignored", "request.json"),
    ]
    assert ([error["source"] for error in outcome.json["errors"]], outcome.status) == (["./missing.gotmpl"], 2)


def test_what_the_request_alone_causes_is_shown_once():
    assert run("check", "good.gotmpl", "warned.gotmpl", "request.json").out.count("field-ignored") == 1


def test_standard_input():
    assert run("check", "-", stdin=STRUCT).out.startswith("<stdin>:2:1: error")


def test_annotations(folder):
    shutil.copy("struct.gotmpl", folder / "a,b.gotmpl")
    (folder / "raises.jinja").write_text(
        jinja("{{ raise_exception('100%\n::error::x') if m.content == 'Hi' }}{{ m.content }}")
    )
    first, second = run("check", "--github", "a,b.gotmpl", "raises.jinja").out.splitlines()
    assert first.startswith("::error file=a%2Cb.gotmpl,line=2,endLine=2,col=1,endColumn=15,title=go-value-printed::The")
    assert second.startswith("::warning file=raises.jinja,line=1,")
    assert "100%25" in second


def test_a_terminal_gets_no_control_characters_from_a_template(folder):
    (folder / "odd.gotmpl").write_text("\x1b]0;x\x07{{ .Nope }}" + chat())
    screen = in_terminal("check", "odd.gotmpl", columns=60).screen
    assert "unknown-name" in screen
    assert "\x1b" not in screen


@pytest.mark.skipif(not shutil.which("git"), reason="no git on PATH")
@pytest.mark.parametrize("name", ["Modelfile", "my modèle.Modelfile", "../Modelfile"])
@pytest.mark.parametrize(
    "content",
    [
        f'FROM x\nTEMPLATE """{STRUCT}"""\nPARAMETER stop \'[done]\'',
        f'\ufeffFROM x\r\nSYSTEM \'Be\u2028brief.\'\r\nTEMPLATE """{chat()}"""\r\n'.replace("\u2028", " é "),
        f'FROM x\nTEMPLATE """{chat()}"""\n'.replace("\n", "\r\n"),
    ],
    ids=["no last newline", "BOM", "CRLF"],
)
def test_git_applies_the_patch(folder, monkeypatch, name, content):
    subprocess.run(["git", "init", "-q"], check=True)
    (folder / "below").mkdir()
    monkeypatch.chdir(folder / "below")
    (folder / "below" / name).write_bytes(content.encode())
    patch = run("check", "--patch", name)
    unsafe = ["--unsafe-paths"] if "--unsafe-paths" in patch.err else []
    subprocess.run(["git", "apply", *unsafe], input=patch.stdout, check=True, capture_output=True)
    assert run("check", name).out == "✓ Nothing found.\n"
    assert (folder / "below" / name).read_bytes().startswith(content[:4].encode())


def test_no_patch_for_utf_16(folder):
    (folder / "wide.gotmpl").write_bytes(STRUCT.encode("utf-16"))
    outcome = run("check", "--patch", "wide.gotmpl")
    assert outcome.out == ""
    assert "Save it as UTF-8" in outcome.err
