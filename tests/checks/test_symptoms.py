"""One fault gives one finding of weight, and none of its symptoms is taken for a second fault."""

import pytest
from support.checking import (
    AGAIN,
    CALLS,
    REPLY,
    SYSTEM,
    USER,
    chat,
    check_file,
    jinja,
    modelfile,
    request,
    said,
    tool,
    with_tools,
)

import promptglass

PER_TURN = "[user]{{ .Prompt }}[done][assistant]{{ .Response }}[done]"
LAST = "{{ if eq (len (slice $.Messages $i)) 1 }}"
TYPES = "{{ range .Tools }}{{ json . }}{{ range .Function.Parameters.Properties }}{{ .Type }}{{ end }}{{ end }}"


@pytest.mark.parametrize(
    ("text", "body", "cause", "symptoms"),
    [
        (modelfile(chat(head="{{ .Prompt }}")), request(USER), "unknown-name", ["go-value-printed"]),
        (modelfile(chat("{{ .System }}{{ .Content }}")), request(USER), "request-fails", ["unknown-name"]),
        (
            modelfile("{{ if .First }}{{ .System }}{{ end }}" + PER_TURN),
            request(SYSTEM, USER),
            "unknown-name",
            ["content-dropped"],
        ),
        (modelfile(chat(), "PARAMETER stop '[done]'\n"), None, "modelfile-altered", ["stop-string"]),
        (modelfile(chat("{{ if .Thinking }}<think>{{ .Thinking }}{{ end }}{{ .Content }}")), None, "thinking-tags", []),
        (
            modelfile(chat('{{ if ne .Role "assistant" }}{{ .Content }}{{ end }}')),
            request(USER, REPLY, AGAIN),
            "content-dropped",
            [],
        ),
        (
            modelfile(chat("{{ if .Role }}{{ .Content }}{{ end }}")),
            request(said("", "Hello"), USER),
            "content-dropped",
            [],
        ),
        (
            modelfile(with_tools(CALLS, TYPES)),
            request(USER, tools=[tool(of={"type": ["string", "null"]})]),
            "go-value-printed",
            [],
        ),
    ],
)
def test_one_cause(tmp_path, text, body, cause, symptoms):
    first, *rest = check_file(tmp_path, text, body)
    assert (first.rule, first.severity != "info") == (cause, True)
    assert [(each.rule, each.severity, each.fix.args) for each in rest] == [
        (rule, "info", {"rule": cause}) for rule in symptoms
    ]


def test_a_symptom_stands_when_its_cause_is_ignored():
    model = promptglass.Model(template=chat(head="{{ .Prompt }}"))
    (finding,) = promptglass.check(model, request(USER), ignore=["unknown-name"])
    assert (finding.rule, finding.severity) == ("go-value-printed", "error")


def test_a_fault_in_another_stop_string_is_no_cause(tmp_path):
    findings = check_file(tmp_path, modelfile(chat(), "PARAMETER stop '[other]'\n"))
    assert [each.severity for each in findings if each.rule == "stop-string"] == ["warning"]


def test_a_switch_after_the_last_question_is_no_part_of_the_reply(tmp_path):
    turns = "{{ range $i, $_ := .Messages }}[{{ .Role }}]{{ .Content }}" + LAST + " /no_think{{ end }}[done]{{ end }}"
    assert "stop-string" not in [each.rule for each in check_file(tmp_path, modelfile(turns + "[assistant]"))]


def test_every_variable_that_a_chat_template_may_get_is_known(tmp_path):
    assert check_file(tmp_path, modelfile(), None, jinja(head="{% set keep = preserve_thinking %}")) == []
