import random

import pytest

from promptglass.checks.changes import changes, hunks, lines_of


def pairs(a, b):
    return [(a[a_start:a_end], b[b_start:b_end]) for a_start, a_end, b_start, b_end in changes(a, b)]


def patched(a, b, found):
    text, done = "", 0
    for change in found:
        assert change.a_start >= done
        text += a[done : change.a_start]
        assert len(text) == change.b_start
        text += b[change.b_start : change.b_end]
        done = change.a_end
    return text + a[done:]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("same", "same", []),
        ("", "new", [("", "new")]),
        ("the colour red", "the color red", [("u", "")]),
        ('{"a":1,"b":2}', '{"a": 1, "b": 2}', [("", " ")] * 3),
        ("a\r\nb\r\n", "a\nb\n", [("\r", "")] * 2),
        ("<s>user\nHi", "<s>system\nBe kind\n<s>user\nHi", [("", "<s>system\nBe kind\n")]),
        ("say one two three now", "say four five six now", [("one two three", "four five six")]),
        ("日本語です", "日本人です", [("語", "人")]),
    ],
)
def test_changes_are_those_that_a_person_would_name(a, b, expected):
    assert pairs(a, b) == expected


def test_changes_and_hunks_always_turn_one_text_into_the_other():
    chance = random.Random(3)
    for turn in range(1500):
        parts = ["a", "b ", "\n", "<x>", " ", "é", f"w{turn} "]
        a, b = ("".join(chance.choices(parts, k=chance.randrange(14 if turn % 100 else 500))) for _ in range(2))
        found = changes(a, b)
        lines = [hunk.lines for hunk in hunks(a, b, found)]
        assert patched(a, b, found) == patched(a, b, lines) == b
        assert all(start == 0 or a[start - 1] == "\n" for start, *_ in lines)


def test_a_long_prompt_with_a_long_insertion_and_a_change_in_every_turn():
    a = "".join(f"<|u|>turn {number}<|e|>\n" for number in range(3000))
    found = pairs(a, "tool " * 900 + a.replace("<|u|>", "<|u|> "))
    assert len(found) == 3000
    assert set(found[1:]) == {("", " ")}


def test_unrelated_texts_are_still_covered_once_the_steps_are_spent():
    chance = random.Random(4)
    a, b = ("".join(chance.choices("a b,", k=20_000)) for _ in range(2))
    assert patched(a, b, changes(a, b)) == b


def test_only_a_newline_ends_a_line():
    assert lines_of("a\r\u2028b\n\nc") == ["a\r\u2028b\n", "\n", "c"]
