"""The rules on how Ollama reads a reply: tool-call-tag, thinking-tags and stop-string."""

import pytest
from support.checking import (
    AGAIN,
    CALL,
    CALLS,
    REPLY,
    THINKING,
    TOOLS,
    USER,
    assert_finds,
    causes,
    chat,
    jinja,
    modelfile,
    rendered_by,
    request,
    said,
    with_tools,
)

import promptglass

BARE_CALLS = "{{ range .ToolCalls }}<call>" + CALL + "{{ end }}"
UNTAGGED = "{{ if .ToolCalls }}{{ range .ToolCalls }}" + CALL + "{{ end }}{{ end }}"
JINJA_CALLS = "{% for c in m.tool_calls or [] %}<TAG>{{ c.function | tojson }}</TAG>{% endfor %}"


def teaching(example):
    return with_tools(tools="{{ if .Tools }}{{ .Tools }} Answer with " + example + "{{ end }}")


@pytest.mark.parametrize(
    ("cause", "template", "has_edit"),
    [
        ("tag-not-inferred", with_tools(BARE_CALLS), True),
        ("tag-not-inferred", with_tools("{{ $made := .ToolCalls }}{{ if $made }}" + BARE_CALLS + "{{ end }}"), True),
        ("tag-not-inferred", with_tools("{{ if gt (len .ToolCalls) 0 }}" + BARE_CALLS + "{{ end }}"), True),
        ("tag-not-inferred", with_tools('{{ if .ToolCalls }}{{ "<calls>" }}' + BARE_CALLS + "{{ end }}"), False),
        ("tag-not-shown", with_tools("{{ if and .ToolCalls false }}<old>{{ end }}" + CALLS), False),
        (
            "tag-in-plain-reply",
            chat("{{ if .ToolCalls }}<b>" + BARE_CALLS + "{{ else }}<b>{{ end }}{{ .Content }}", TOOLS),
            False,
        ),
        ("no-calls-block", with_tools(""), False),
        ("tag-not-taught", teaching("<tool_call>"), False),
        ("tag-not-taught", teaching('<use>{"name": NAME}</use>'), False),
        ("tag-after-text", with_tools(UNTAGGED), False),
        ("call-unreadable", with_tools(CALLS.replace("}}}", "}}")), False),
        ("call-unreadable", with_tools(CALLS.replace('"name"', '"tool"')), False),
        ("call-unreadable", with_tools(CALLS.replace('"arguments"', '"input"')), False),
        (None, with_tools(), False),
        (None, teaching('<call>{"name": NAME}</call>'), False),
        (None, with_tools(CALLS.replace(CALL, "{{ .Function.Name }} {{ .Function.Arguments }}")), False),
        (None, chat(UNTAGGED.removesuffix("{{ end }}") + "{{ else }}{{ .Content }}{{ end }}", TOOLS), False),
        (None, chat(), False),
    ],
)
def test_tool_call_tag(tmp_path, cause, template, has_edit):
    finding = assert_finds(tmp_path, "tool-call-tag", cause, modelfile(template))
    assert bool(finding and finding.edit) == has_edit


@pytest.mark.parametrize(
    ("cause", "text"),
    [
        ("no-parser", modelfile(more="RENDERER qwen3-coder")),
        ("unknown-parser", rendered_by("qwen3-coder", "qwen3coder")),
        ("other-parser", rendered_by("qwen3-vl-instruct", "qwen3-coder")),
        ("other-parser", modelfile(with_tools(), "PARSER qwen3\n")),
        ("tag-not-taught", modelfile(with_tools(), "SYSTEM Call tools with <function_call>.\n")),
        (None, rendered_by("qwen3-coder")),
        (None, rendered_by("qwen3.5", "qwen3-coder")),
        (None, modelfile(with_tools(CALLS.replace("call>", "tool_call>")), "PARSER qwen3\n")),
    ],
)
def test_what_else_reads_or_teaches_calls(tmp_path, cause, text):
    assert_finds(tmp_path, "tool-call-tag", cause, text)


@pytest.mark.parametrize(("cause", "tag"), [("tag-not-trained", "invoke"), (None, "call")])
def test_the_tag_of_the_chat_template(tmp_path, cause, tag):
    trained = jinja("{{ m.content }}" + JINJA_CALLS.replace("TAG", tag), "{{ tools | tojson if tools }}")
    assert_finds(tmp_path, "tool-call-tag", cause, modelfile(with_tools()), None, trained)


def thinks(block=THINKING, cue="[assistant]"):
    return modelfile(chat(block + "{{ .Content }}", cue=cue))


@pytest.mark.parametrize(
    ("cause", "text", "body"),
    [
        (
            "think-not-inferred",
            thinks(THINKING.replace(".Thinking", "$m.Thinking")).replace("range", "range $m :="),
            None,
        ),
        ("think-not-inferred", thinks("", "[assistant]<think>\n"), None),
        ("think-not-inferred", thinks("", "[assistant]{{ if .Think }}Reason first.{{ end }}"), None),
        ("think-tags-wrong", thinks("{{ .Thinking }}"), None),
        ("think-opened-early", thinks(cue="[assistant]{{ if .Think }}<think>Okay, {{ end }}"), None),
        ("think-off-opens", thinks(cue="[assistant]<think>"), None),
        (
            "think-left-open",
            thinks('{{ if eq .Role "assistant" }}{{ if not .Thinking }}<think>{{ end }}{{ end }}' + THINKING),
            None,
        ),
        ("think-left-open", thinks(), request(USER, said("assistant", "<think>Hm"), AGAIN)),
        ("think-left-open", rendered_by("qwen3-vl-thinking"), None),
        ("think-no-parser", rendered_by("qwen3.5", "qwen3-coder"), None),
        (None, thinks(), request(USER, REPLY | {"thinking": "Hm."}, AGAIN)),
        (None, thinks(cue="[assistant]{{ if .Think }}<think>\n{{ end }}"), None),
        (None, thinks("", "[assistant]<think></think>"), None),
        (None, thinks(), request(said("system", "Start with <think>."), USER, REPLY, AGAIN)),
        (None, thinks(), request(USER, said("assistant", "<think>Hm"))),
        (None, rendered_by("qwen3.5"), None),
    ],
)
def test_thinking_tags(tmp_path, cause, text, body):
    assert_finds(tmp_path, "thinking-tags", cause, text, body)


@pytest.mark.parametrize(
    ("cause", "cue"),
    [
        ("think-undetected", "{{ '<ponder>' if enable_thinking }}"),
        (None, "{{ '<think></think>' if not enable_thinking }}"),
    ],
)
def test_thinking_in_a_chat_template(tmp_path, cause, cue):
    assert_finds(tmp_path, "thinking-tags", cause, modelfile(), None, jinja(cue="[assistant]" + cue))


def test_a_harmony_template_of_unknown_family_is_left_to_its_parser():
    template = with_tools(BARE_CALLS).replace("[done]", "<|end|><|start|>")
    assert causes(promptglass.check(promptglass.Model(template=template)), "tool-call-tag") == []
    assert causes(promptglass.check(promptglass.Model(template=template, family="llama")), "tool-call-tag")


def stopping(template, *stops):
    return modelfile(template, "".join(f'PARAMETER stop "{stop}"\n' for stop in stops))


PLAIN = "{{ .System }}\nUser: {{ .Prompt }}\nAssistant: {{ .Response }}"


@pytest.mark.parametrize(
    ("cause", "text", "body"),
    [
        ("stop-missing", stopping(chat()), None),
        ("stop-missing", stopping(chat(), "[user]"), None),
        ("stop-missing", stopping("{{ .System }}[user]{{ .Prompt }}[done][assistant]"), None),
        ("stop-no-heading", stopping(PLAIN, "Human:"), None),
        ("stop-replaced", stopping(chat(), "[done]"), request(USER, options={"stop": []})),
        ("stop-replaced", stopping(chat(), "[done]"), request(USER, stop=["Observation:"])),
        ("stop-cuts", stopping(chat("<body>{{ .Content }}"), "[done]", "<body>"), None),
        ("stop-cuts", stopping(with_tools(), "[done]", "<call>"), None),
        ("stop-cuts", stopping(chat(THINKING + "{{ .Content }}"), "[done]", "</think>"), None),
        ("stop-cuts", stopping(with_tools(), "[done]"), request(USER, options={"stop": ["[done]", "<call>"]})),
        ("stop-ends-calls", stopping(with_tools(), "[done]", "</call>"), None),
        ("stop-ends-thinking", stopping(chat(), "[done]", "<think>"), None),
        ("stop-ordinary", stopping(chat(), "[done]", "###"), None),
        ("stop-ordinary", stopping(chat(), "[done]", "assistant"), None),
        (None, stopping(with_tools(), "[done]", "[user]", "[assistant]"), None),
        (None, stopping(chat().replace("[done]", "</s>")), None),
        (None, stopping(chat().replace("[done]", "</s>"), "</s>"), request(USER, options={"stop": ["Q:"]})),
        (None, stopping(chat(), "[done]"), request(USER, options={"stop": ["[done]", "Q:"]})),
        (None, stopping(PLAIN, "User:"), None),
    ],
)
def test_stop_string(tmp_path, cause, text, body):
    assert_finds(tmp_path, "stop-string", cause, text, body)


def test_stop_strings_that_cannot_be_seen_are_not_missed():
    from promptglass.sources import from_text

    assert promptglass.check(promptglass.Model(template=chat())) == []
    assert promptglass.check(from_text(f'FROM elsewhere\nTEMPLATE """{chat()}"""')) == []
    usual = promptglass.Model(template=chat().replace("[done]", "<|im_end|>"), parameters={"stop": ["[user]"]})
    assert promptglass.check(usual) == []
