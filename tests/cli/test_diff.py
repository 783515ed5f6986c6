import pytest
from support.cli import EXAMPLES, in_terminal, run, write

PER_TURN = EXAMPLES / "per-turn.gotmpl"
CHATML = EXAMPLES / "chatml-tools.gotmpl"
CONVERSATION = EXAMPLES / "requests" / "conversation.json"


@pytest.fixture
def spaced(tmp_path):
    return write(tmp_path / "spaced.gotmpl", PER_TURN.read_text().replace("{{ .Prompt }}<", "{{ .Prompt }} <"))


def test_the_same_prompts_pass():
    assert run("diff", PER_TURN, PER_TURN, CONVERSATION) == (0, "✓ The prompts are the same.\n".encode(), b"")


def test_without_colour_carets_mark_the_changed_characters(spaced):
    outcome = run("diff", PER_TURN, spaced, "--user", "Hi")
    assert outcome.status == 1
    assert "    <|user|>↵\n  - Hi<|end|>↵\n  + Hi·<|end|>↵\n      ^\n    <|assistant|>↵\n" in outcome.out


def test_in_a_terminal_colour_marks_them(spaced):
    outcome = in_terminal("diff", PER_TURN, spaced, "--user", "Hi \x1b" + "x" * 100, columns=40)
    assert "\x1b[32m\x1b[7m·\x1b[0m" in outcome.out
    assert "Hi·␛x" in outcome.screen
    assert all(len(line) <= 40 for line in outcome.screen.splitlines() if line.startswith("  "))


def test_a_difference_in_every_probe_is_shown_once(spaced):
    stdout = run("diff", PER_TURN, spaced).out
    assert stdout.count("\n  + ") == 1
    assert "Only as above: system, second-turn" in stdout


def test_far_lines_and_long_stretches_are_left_out(spaced):
    stdout = run("diff", PER_TURN, spaced, "--user", "line\n" * 50 + "x" * 9000).out
    assert stdout.count("line↵") == 2
    assert len(stdout) < 1000


def test_a_refusal_is_set_against_a_prompt():
    outcome = run("diff", PER_TURN, CHATML, "--probe", "tools")
    assert outcome.status == 1
    assert "  - Ollama refuses it. HTTP 400:" in outcome.out
    assert "  + A prompt of" in outcome.out


def test_one_source_compares_its_two_templates():
    answer = run("diff", CHATML, CONVERSATION, "--chat-template", EXAMPLES / "chatml-tools.jinja", "--json").json
    assert (answer["a"], answer["b"], answer["comparisons"][0]["same"]) == ("TEMPLATE", "chat template", True)
    assert run("diff", CHATML).status == 2


def test_a_decline_is_no_verdict():
    outcome = run("diff", PER_TURN, PER_TURN, '{"prompt": "x", "context": [1]}')
    assert outcome.status == 3
    assert "could not be compared" in outcome.out
