import pytest
from support.checking import (
    AGAIN,
    CALLS,
    REPLY,
    RESULT,
    SYSTEM,
    TOOLS,
    USER,
    assert_finds,
    calling,
    causes,
    chat,
    check_file,
    jinja,
    marked,
    modelfile,
    rendered_by,
    request,
    said,
    tool,
    with_tools,
)

import promptglass

ONLY_TURNS = (
    '{{ range .Messages }}{{ if eq .Role "user" "assistant" }}[{{ .Role }}]{{ .Content }}{{ end }}{{ end }}[assistant]'
)
NO_SYSTEM = with_tools().replace("[{{ .Role }}]", '{{ if eq .Role "system" }}{{ continue }}{{ end }}[{{ .Role }}]')
IS_LAST = "eq (len (slice $.Messages $i)) 1"
PER_TURN = "{{ .System }}[user]{{ .Prompt }}[assistant]{{ .Response }}[done]"
INSERT = "{{ if .Suffix }}<p>{{ .Prompt }}<s>{{ .Suffix }}<m>{{ else }}" + PER_TURN + "{{ end }}"
TEXT_OR_CALL = chat("{{ if .Content }}{{ .Content }}{{ else " + CALLS[3:], TOOLS)
LISTED = "{{ range .Tools }}{{ .Function.Name }}: {{ .Function.Description }}%s\n{{ end }}"
STEP = request(USER, calling(), RESULT, tools=[tool()])


def numbered(template):
    return template.replace("range .Messages", "range $i, $_ := .Messages")


ON_PROBES = {
    "system-dropped": ONLY_TURNS,
    "system-or-tools": NO_SYSTEM.replace("\n{{ end }}", "\n{{ else }}{{ .System }}{{ end }}", 1),
    "system-vanishes": numbered(NO_SYSTEM).replace(
        "{{ .Content }}", '{{ if and (eq .Role "user") (' + IS_LAST + ") }}{{ $.System }}{{ end }}{{ .Content }}"
    ),
    "late-system": '{{ with index .Messages 0 }}{{ if eq .Role "system" }}{{ .Content }}{{ end }}{{ end }}'
    + ONLY_TURNS,
    "user-dropped": "[user]{{ .System }}[assistant]",
    "history-dropped": numbered(chat("{{ if " + IS_LAST + " }}{{ .Content }}{{ end }}", "{{ .System }}")),
    "call-or-text": TEXT_OR_CALL,
    "text-or-call": chat(CALLS.removesuffix("{{ end }}") + "{{ else }}{{ .Content }}{{ end }}", TOOLS),
    "tools-dropped": with_tools(tools="{{ if .Tools }}You have tools.{{ end }}"),
    "tools-need-system": with_tools(tools="{{ if .System }}{{ .Tools }}{{ end }}"),
    "tool-dropped": with_tools(tools="{{ if .Tools }}{{ index .Tools 0 }}{{ end }}"),
    "tools-vanish": numbered(
        chat('{{ if and (eq .Role "user") (' + IS_LAST + ") }}{{ $.Tools }}{{ end }}{{ .Content }}" + CALLS)
    ),
    "parameters-dropped": with_tools(tools=LISTED % ""),
    "details-dropped": with_tools(
        tools=LISTED
        % "{{ range $name, $p := .Function.Parameters.Properties }} {{ $name }} {{ .Description }}{{ end }}"
    ),
    "results-dropped": chat('{{ if ne .Role "tool" }}{{ .Content }}{{ end }}' + CALLS, TOOLS),
    "calls-dropped": with_tools("{{ if .ToolCalls }}<call>{{ end }}"),
    "arguments-dropped": with_tools(CALLS.replace("{{ .Function.Arguments }}", "{}")),
    "one-call-only": with_tools(CALLS.replace("range .ToolCalls", "with index .ToolCalls 0")),
}


@pytest.mark.parametrize("cause", ON_PROBES)
def test_a_probe_shows_it(tmp_path, cause):
    finding = assert_finds(tmp_path, "content-dropped", cause, modelfile(ON_PROBES[cause]))
    assert finding.to_json()["request_body"]["messages"]


@pytest.mark.parametrize(
    ("cause", "text", "body"),
    [
        ("merged", modelfile(with_tools()), request(USER, REPLY, calling(), RESULT, tools=[tool()])),
        ("role-dropped", modelfile("{{ .System }}" + ONLY_TURNS), request(said("developer", "Be brief."), USER)),
        ("system-replaced", modelfile(chat(), "SYSTEM Speak Welsh.\n"), request(SYSTEM, USER)),
        ("system-replaced", modelfile(chat(), "SYSTEM Speak Welsh.\n"), request(said("system", ""), USER)),
        ("system-replaced", modelfile(chat(), "SYSTEM Speak Welsh.\n"), {"prompt": "Hi", "system": "Be brief."}),
        ("overwritten", modelfile(PER_TURN), request(USER, said("assistant", ""), AGAIN)),
        ("per-turn-tools", modelfile("{{ .Tools }}" + PER_TURN), STEP),
        ("no-tool-history", modelfile(chat()), request(USER, calling(), RESULT)),
        ("partly-dropped", modelfile(chat('{{ printf "%.40s" .Content }}')), request(said("user", "a " * 30 + "end"))),
        ("thinking-dropped", modelfile(chat()), request(USER, REPLY | {"thinking": "Hm."}, AGAIN)),
        ("bypassed", modelfile(INSERT), {"prompt": "a", "suffix": "b", "system": "Be brief."}),
        ("unprompted", modelfile(INSERT), {"prompt": "", "suffix": "b"}),
        ("part-dropped", modelfile(chat()), {"prompt": "a", "system": "b", "template": "[user]{{ .Prompt }}"}),
        ("late-system", rendered_by("qwen3-coder"), request(SYSTEM, USER, REPLY, said("system", "Stop."), AGAIN)),
        ("parameter-dropped", rendered_by("gemma4"), request(USER, tools=[tool(description={"type": "string"})])),
        ("no-images", rendered_by("deepseek3.1", "deepseek3"), request(USER | {"images": ["aGk="]})),
    ],
)
def test_the_given_request_shows_it(tmp_path, cause, text, body):
    assert assert_finds(tmp_path, "content-dropped", cause, text, body).request == "given"


@pytest.mark.parametrize(
    ("text", "body"),
    [
        (modelfile(with_tools()), STEP),
        (modelfile(PER_TURN), request(SYSTEM, USER, USER, REPLY, AGAIN)),
        (modelfile(chat(), "SYSTEM Be brief.\n"), request(said("system", "Be brief. Speak Welsh."), USER)),
        (modelfile(chat()), request(said("developer", "Be brief."), USER)),
        (modelfile(chat(), "PARAMETER num_ctx 50\n"), request(USER, REPLY, AGAIN)),
        (modelfile(chat()), request({"role": "user", "content": [{"type": "text", "text": t} for t in "ab"]}, seed=1)),
        (modelfile(INSERT), {"prompt": "a", "suffix": "b"}),
        (rendered_by("qwen3.5"), request(USER, said("assistant", "<think>Hm.</think>Plum.", thinking="So."), AGAIN)),
    ],
)
def test_quiet(tmp_path, text, body):
    assert_finds(tmp_path, "content-dropped", None, text, body)


def test_a_chat_template_is_read_by_its_spans_too(tmp_path):
    template = jinja(
        "{% if m.role != 'tool' %}{{ m.content }}{% endif %}{{ m.tool_calls | tojson if m.tool_calls }}",
        "{{ tools | tojson if tools }}",
    )
    finding = assert_finds(tmp_path, "content-dropped", "results-dropped", modelfile(), None, template)
    assert finding.severity == "warning"


def test_an_unclosed_block_loses_the_whole_message_for_qwen3():
    model = promptglass.Model(template=chat(), family="qwen3")
    findings = promptglass.check(model, request(USER, said("assistant", "<think>Hm"), AGAIN))
    assert causes(findings, "content-dropped") == ["filtered"]


def test_lacking_a_system_turn_is_an_error_only_beside_a_system(tmp_path):
    assert check_file(tmp_path, modelfile(ONLY_TURNS))[0].severity == "warning"
    assert check_file(tmp_path, modelfile(ONLY_TURNS, "SYSTEM Be brief.\n"))[0].severity == "error"


def test_text_or_call_is_mended_only_where_the_turn_stays_whole(tmp_path):
    finding = assert_finds(tmp_path, "content-dropped", "call-or-text", modelfile(TEXT_OR_CALL))
    assert (marked(finding.edit.position), finding.edit.replacement) == (
        "{{ else if .ToolCalls }}",
        "{{ end }}{{ if .ToolCalls }}",
    )
    ends_after_text = TEXT_OR_CALL.replace("{{ .Content }}", "{{ .Content }}</s>")
    assert assert_finds(tmp_path, "content-dropped", "call-or-text", modelfile(ends_after_text)).edit is None
