import re

import pytest
from support.cli import EXAMPLES, in_terminal, write
from support.gguf_files import write_model

from promptglass.cli.text import fold, shortened, visible, width, wrap

PER_TURN = EXAMPLES / "per-turn.gotmpl"
HOSTILE = "\x1b]0;title\x07\r\x08\x9b\u202e"


def plain(pieces):
    return "".join(text for text, _ in pieces)


def test_a_terminal_gets_colours_counts_and_the_final_whitespace():
    outcome = in_terminal("render", PER_TURN, "--user", "é")
    assert "\x1b[35m\x1b[1m<|user|>\x1b[0m" in outcome.out
    assert outcome.screen.startswith("<|user|>\né<|end|>\n<|assistant|>↵\n─")
    assert "32 characters, 33 bytes" in outcome.screen


def test_control_characters_never_reach_a_terminal():
    outcome = in_terminal("render", PER_TURN, "--user", HOSTILE)
    assert "␛]0;title␇␍␈⟨U+009B⟩⟨U+202E⟩" in outcome.screen
    assert not re.search("[\x00-\x09\x0b-\x1f\x9b\u202e]", outcome.screen)


def test_no_color_is_honoured():
    assert "\x1b" not in in_terminal("render", PER_TURN, env={"NO_COLOR": "1"}).out


def test_a_terminal_without_unicode_gets_what_it_can_show():
    outcome = in_terminal("render", PER_TURN, "--user", "é日\x1b", env={"PYTHONIOENCODING": "latin-1", "NO_COLOR": "1"})
    assert outcome.status == 0
    assert b"\xe9\\u65e5^[<|end|>\r\n<|assistant|>$\r\n---" in outcome.stdout


def test_dropped_messages_and_the_cut_are_marked(tmp_path):
    turns = [{"role": role, "content": f"turn {n}"} for n in range(5) for role in ("user", "assistant")]
    request = write(tmp_path / "r.json", [*turns, {"role": "user", "content": "long " * 60}])
    model = write_model(tmp_path / "m.gguf")
    screen = in_terminal("render", model, request, "--template", PER_TURN, "--context-length", "200").screen
    assert re.search(r"⟨cut: \d+ tokens⟩.*long.*⟨end of cut⟩", screen, re.DOTALL)
    assert re.search(r"\d+ of 200 tokens", screen)
    assert "dropped messages[0] user: turn 0\n" in screen
    assert "dropped … 6 more\n" in screen


def test_prose_fits_a_narrow_terminal():
    jinja = EXAMPLES / "chatml-tools.jinja"
    screen = in_terminal("inspect", PER_TURN, "--chat-template", jinja, columns=50).screen
    assert "OLLAMA_GO_TEMPLATE=1" in screen
    assert max(map(len, screen.splitlines())) <= 50


@pytest.mark.parametrize(("text", "columns"), [("abc", 3), ("日本", 4), ("e\u0301", 1), ("\x1b", 1), ("\u202e", 8)])
def test_width_is_in_columns(text, columns):
    assert width(text) == columns


def test_joiners_stay_unless_whitespace_is_shown():
    assert plain(visible("👩\u200d🚀")) == "👩\u200d🚀"
    assert plain(visible("👩\u200d🚀", whitespace=True)) == "👩⟨U+200D⟩🚀"


def test_wrapping_keeps_words_and_styles():
    lines = list(wrap([("one two", "a"), (", three unbreakable", "b")], 8))
    assert list(map(plain, lines)) == ["one two,", "three", "unbreakable"]
    assert lines[0][-2:] == [("two", "a"), (",", "b")]


def test_folding_and_shortening_count_wide_characters():
    assert list(map(plain, fold([("a日本", ""), ("語", "b")], 4))) == ["a日", "本語"]
    assert (shortened("日本語", 6), shortened("日本語", 5), shortened("abc", -1)) == ("日本語", "日本…", "…")
