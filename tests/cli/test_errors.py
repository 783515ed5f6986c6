import json
import random
from pathlib import Path

import pytest
from support.cli import EXAMPLES, run, write

import promptglass
from promptglass import limits
from promptglass.cli import report

CHATML = EXAMPLES / "chatml-tools.gotmpl"


def marked(stderr):
    """The text that the carets stand under."""
    lines = stderr.splitlines()
    index = next(index for index, line in enumerate(lines) if line.endswith("^"))
    return "".join(character for character, below in zip(lines[index - 1], lines[index], strict=False) if below == "^")


def test_a_template_error_has_ollamas_words_the_line_and_a_hint(tmp_path):
    path = write(tmp_path / "t.gotmpl", "<s>\n\t{{ range .Messages }}{{ .Contnet }}{{ end }}\n")
    outcome = run("render", path, "--user", "x")
    assert (outcome.status, outcome.out) == (1, "")
    assert "can't evaluate field Contnet in type" in outcome.err
    assert f"{path}:2:26\n" in outcome.err
    assert marked(outcome.err) == ".Contnet"
    assert ".Content" in outcome.err.splitlines()[-1]


def test_an_overriding_template_is_named_in_its_errors(tmp_path):
    path = write(tmp_path / "other.gotmpl", "a\n{{ nope }}")
    assert f"{path}:2:" in run("render", CHATML, "--template", path).err


def test_broken_json_gets_its_file_line_and_column(tmp_path):
    path = write(tmp_path / "r.json", '{\r\n  "messages": [,]\r\n}')
    outcome = run("render", CHATML, path)
    assert outcome.status == 1
    assert f"{path}:2:16\n" in outcome.err
    assert marked(outcome.err) == ","
    assert "␍" not in outcome.err


def test_a_long_line_is_cut_down_to_the_fault():
    body = f'{{"messages": [{{"content": "{"a" * 5000}", "role": 7, "thinking": "{"b" * 5000}"}}]}}'
    stderr = run("render", CHATML, "-", stdin=body).err
    assert marked(stderr) == "7"
    assert all(len(line) <= 120 for line in stderr.splitlines() if "│" in line)


def test_json_errors_go_to_stdout():
    outcome = run("render", CHATML, "-", "--json", stdin="{]")
    error = outcome.json["error"]
    assert (outcome.status, outcome.err, error["kind"], error["status"]) == (1, "", "ollama", 400)
    assert (error["position"]["path"], error["position"]["column"]) == ("<stdin>", 2)
    assert run("render", "--json", "--no-such-option").json["error"]["kind"] == "usage"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["render", CHATML, "missing.json"], 2, "Cannot read missing.json"),
        (["render", CHATML, EXAMPLES], 2, "Cannot read"),
        (["render", CHATML, "--think"], 1, "does not support thinking"),
        (["render", CHATML, "--user", "x", "--endpoint", "/api/embed"], 3, "declined: "),
        (["rendr"], 2, "Did you mean 'promptglass render'"),
        (["--bogus"], 2, "--bogus"),
    ],
)
def test_statuses(words, status, message):
    outcome = run(*words)
    assert outcome.status == status
    assert message in outcome.err


def test_a_hint_names_the_option_that_answers_it():
    assert run("diff", CHATML).err.endswith("(See --template, --chat-template.)\n")


def test_options_are_named_only_for_sentences_that_exist():
    for id in report._OPTIONS:
        area, _, key = id.partition(".")
        assert key in json.loads((Path(promptglass.__file__).parent / "locales" / "en" / f"{area}.json").read_bytes())


def test_an_endless_request_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_SIZE", limits.MIB)
    outcome = run("render", CHATML, "-", stdin=b" " * (3 * limits.MIB))
    assert (outcome.status, outcome.err) == (2, "error: <stdin> is larger than the limit of 1 MiB.\n")


@pytest.mark.parametrize(
    "words", [["\x1b[2J\u202e"], ["render", "--\x1b[2J\u202e"], ["render", CHATML, "\x1b[2J\u202e.json"]]
)
def test_stderr_spells_out_control_characters(words):
    assert "␛[2J⟨U+202E⟩" in (stderr := run(*words).err) or r"\x1b[2J\u202e" in stderr
    assert not {"\x1b", "\u202e"} & set(stderr)


def test_a_bug_is_reported_without_a_traceback(monkeypatch):
    monkeypatch.setattr(promptglass.Model, "render", lambda *_, **__: 1 / 0)
    outcome = run("render", CHATML, "--user", "x", env={"PROMPTGLASS_TRACEBACK": ""})
    assert outcome.status == 70
    assert "bug in promptglass: ZeroDivisionError" in outcome.err


def test_odd_arguments_end_in_a_result_or_a_message():
    words = [
        CHATML,
        EXAMPLES / "requests" / "tools.json",
        "",
        "-",
        "[",
        "[]",
        "{}",
        "x" * 5000,
        "\udcff",
        "--json",
        "-w",
    ]
    words += ["--user", "--think", "--tools", "--name", "--renderer", "--template", "--curl", "--jsonl", "--endpoint"]
    words += ["--model-system", "--chat-template", "--date", "0001-01-01", "--bos-token", "--prompt", "--family"]
    chance = random.Random(1)
    for _ in range(300):
        start = [chance.choice(["render", "render", "diff", "inspect"]), *[CHATML] * chance.randrange(2)]
        assert run(*start, *chance.choices(words, k=chance.randrange(4))).status in (0, 1, 2, 3)
