import pytest
from support.checking import (
    assert_finds,
    causes,
    chat,
    check_file,
    marked,
    modelfile,
)

import promptglass
from promptglass.checks.finding import apply_edits
from promptglass.sources import from_text

RULE = "modelfile-altered"


@pytest.mark.parametrize(
    ("cause", "lines", "meant"),
    [
        ("escape", r"SYSTEM One.\nTwo.", "One.\nTwo."),
        ("escape", r'SYSTEM "Say \"hi\" first"', 'Say "hi" first'),
        ("escape", r'SYSTEM """caf\u00e9\tbar"""', "café\tbar"),
        ("quotes-kept", "SYSTEM 'You're a pirate'", "You're a pirate"),
        ("quotes-kept", "SYSTEM “Be brief.”", "Be brief."),
        ("quotes-kept", "SYSTEM '''One.\nTwo.'''", "One.\nTwo."),
        ("quotes-kept", 'SYSTEM """"Be brief.""""', "Be brief."),
        ("quotes-kept", 'SYSTEM = "Be brief."', "Be brief."),
        ("comment-kept", "SYSTEM Be brief. # for phones", "Be brief."),
        ("comment-kept", "SYSTEM Be brief. #short", "Be brief."),
        ("comment-after-quote", 'SYSTEM "Be brief." # short', "Be brief."),
        ("comment-after-quote", 'SYSTEM "Be brief." # short\nPARAMETER stop "x:"', "Be brief."),
        ("crlf", 'SYSTEM """One.\r\nTwo."""', "One.\nTwo."),
        ("stripped", "SYSTEM 日本\u3000語\u00a0だ", "日本 語 だ"),
    ],
)
def test_the_edit_gives_the_system_text_that_was_meant(tmp_path, cause, lines, meant):
    text = modelfile(chat(), f"{lines}\n")
    assert from_text(apply_edits(text, [assert_finds(tmp_path, RULE, cause, text).edit])).system == meant


@pytest.mark.parametrize(
    ("cause", "line", "meant"),
    [
        ("quotes-kept", "'[done]'", ["[done]"]),
        ("comment-kept", "[done] # ends a turn", ["[done]"]),
        ("stop-list", '"[done]", "[user]"', ["[done]", "[user]"]),
        ("stop-list", '["[done]", "[user]"]', ["[done]", "[user]"]),
        ("stop-list", "<a> <b>", ["<a>", "<b>"]),
        ("escape", r'"\nUser:"', ["\nUser:"]),
    ],
)
def test_the_edit_gives_the_stop_strings_that_were_meant(tmp_path, cause, line, meant):
    text = modelfile(chat(), f"PARAMETER stop {line}\n")
    mended = apply_edits(text, [assert_finds(tmp_path, RULE, cause, text).edit])
    assert from_text(mended).parameters["stop"] == meant


@pytest.mark.parametrize(
    ("cause", "typed", "meant"),
    [
        ("escape", r'"a\n{{ printf "%s\n" .Prompt }}"', 'a\n{{ printf "%s\\n" .Prompt }}'),
        ("escape", r"\u003cs\u003e{{ .Prompt }}", "<s>{{ .Prompt }}"),
        ("quotes-kept", "'''a\n{{ .Prompt }} isn't\nb'''", "a\n{{ .Prompt }} isn't\nb"),
        ("trimmed", "Q: {{ .Prompt }} A: ", "Q: {{ .Prompt }} A: "),
    ],
)
def test_the_edit_gives_the_template_that_was_meant(tmp_path, cause, typed, meant):
    text = modelfile(more=f"TEMPLATE {typed}\n")
    assert from_text(apply_edits(text, [assert_finds(tmp_path, RULE, cause, text).edit])).template == meant


@pytest.mark.parametrize(
    ("cause", "lines", "place"),
    [
        ("stripped", "SYSTEM A coder: 👩\u200d💻", "\u200d"),
        ("undecoded", "SYSTEM caf\ufffd", "\ufffd"),
        ("shadowed", "SYSTEM One.\nSYSTEM Two.", "SYSTEM One."),
        ("swallowed", 'SYSTEM "Be brief.\nPARAMETER stop "x:"', '"'),
        ("not-expanded", "SYSTEM ./prompt.txt", "./prompt.txt"),
        ("action-in-system", "SYSTEM Today is {{ .Date }}.", "{{ .Date }}"),
        ("deprecated", "PARAMETER mirostat 1", "PARAMETER mirostat 1"),
    ],
)
def test_those_with_no_mechanical_fix(tmp_path, cause, lines, place):
    finding = assert_finds(tmp_path, RULE, cause, modelfile(chat(), f"{lines}\n"))
    assert (marked(finding.position), finding.edit) == (place, None)


@pytest.mark.parametrize(
    "lines",
    [
        r"SYSTEM Files are in C:\temp\new, and \theta is an angle.",
        r"SYSTEM End lines with '\n'.",
        'SYSTEM """Answer like this:\n{"text": "one\\ntwo \\"three\\""}"""',
        "SYSTEM You are the #1 fan of C# and use #hashtags often",
        "SYSTEM 'Tis the season",
        "SYSTEM 'Yes' means 'no'",
        'SYSTEM """Write Modelfiles such as:\nPARAMETER temperature 1\n"""',
        'SYSTEM """# Rules\nSay "hi" # always\n"""',
        "PARAMETER stop ###\nPARAMETER stop ```\nPARAMETER stop '",
        "SYSTEM Be brief.\r\nPARAMETER top_k 4\r",
        'LICENSE """a\u00a0b\\n\r\n"""',
    ],
)
def test_quiet(tmp_path, lines):
    assert_finds(tmp_path, RULE, None, modelfile(chat(), f"{lines}\n"))


def test_the_cause_comes_with_a_refusal(tmp_path):
    findings = check_file(tmp_path, modelfile(chat(), "PARAMETER temperature 0.5 # calm\n"))
    assert [finding.rule for finding in findings] == ["request-fails", RULE]


def test_windows_line_ends_are_one_finding(tmp_path):
    text = modelfile(chat(), 'SYSTEM """a\nb"""\n').replace("\n", "\r\n")
    assert assert_finds(tmp_path, RULE, "crlf", text).effect.args["label"] == "TEMPLATE"


def test_a_template_by_itself():
    assert causes(promptglass.check(from_text(chat().replace("\n", "\r\n"))), RULE) == ["crlf"]
