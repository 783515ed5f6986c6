"""The rules on which template is used and what it writes."""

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
from support.gguf_files import write_model

import promptglass

PER_TURN = "{{ .System }}[user]{{ .Prompt }}[assistant]{{ .Response }}[done]"
EACH_PARAMETER = "{{ range .Tools }}{{ json .Function }}{{ range .Function.Parameters.Properties }}%s{{ end }}{{ end }}"
EACH_ARGUMENT = CALLS.replace("</call>", "</call>{{ range .Function.Arguments }}{{ . }}{{ end }}")
RAISES = "{%% if %s %%}{{ raise_exception('no') }}{%% endif %%}{{ m.content }}"


@pytest.mark.parametrize(
    ("cause", "text", "body", "chat_template"),
    [
        ("create-refused", modelfile("{{ hasPrefix .Prompt }}"), None, None),
        ("create-refused", modelfile(chat(), "PARAMETER think false\n"), None, None),
        ("request-refused", modelfile(chat()), request(USER, tools=[tool()]), None),
        ("request-refused", modelfile(chat()), '{"messages": [}', None),
        ("request-refused", modelfile("{{ json .Prompt }}"), request(USER), None),
        (
            "request-refused",
            modelfile(),
            request(USER, REPLY, SYSTEM, AGAIN),
            jinja(RAISES % "m.role == 'system' and not loop.first"),
        ),
        ("probe-fails", modelfile(with_tools(tools=EACH_PARAMETER % "{{ index .Type 0 }}")), request(USER), None),
        (
            "probe-fails",
            modelfile(chat('{{ if eq (slice .Content 0 7) "<think>" }}{{ end }}{{ .Content }}')),
            None,
            None,
        ),
        (
            "every-chat-fails",
            modelfile("{{ .Prompt }}{{ if .Response }}{{ .Response }}{{ else }}b{{ end }}"),
            None,
            None,
        ),
        ("tools-unclaimed", modelfile(with_tools(tools="")), None, None),
        ("every-chat-fails", rendered_by("qwen9", "qwen3"), None, None),
        (None, modelfile(), None, jinja(RAISES % "m.role == 'system' and not loop.first")),
        (None, modelfile(with_tools(tools=EACH_PARAMETER % "{{ .Type }}")), request(USER, tools=[tool()]), None),
    ],
)
def test_request_fails(tmp_path, cause, text, body, chat_template):
    assert_finds(tmp_path, "request-fails", cause, text, body, chat_template)


@pytest.mark.parametrize(
    ("severity", "text", "chat_template"),
    [
        ("warning", modelfile(chat()), jinja(head="{{ tools | tojson if tools }}")),
        ("warning", modelfile(chat(), "RENDERER qwen3.5\nPARSER qwen3.5\n"), None),
        ("info", modelfile("{{ .Prompt }}", "RENDERER qwen3.5\nPARSER qwen3.5\n"), None),
        (None, modelfile(chat()), jinja()),
        (None, modelfile(), jinja()),
    ],
)
def test_template_ignored(tmp_path, severity, text, chat_template):
    finding = assert_finds(tmp_path, "template-ignored", severity and "template-ignored", text, None, chat_template)
    assert not severity or (finding.severity, marked(finding.position)) == (severity, "TEMPLATE")


@pytest.mark.parametrize(
    ("cause", "text", "body"),
    [
        ("chatml-fallback", modelfile(), None),
        ("bare-prompt", modelfile("{{ .System }} {{ .Prompt }}"), None),
        ("bare-prompt", modelfile(more="PARSER qwen3\n"), None),
        ("bare-prompt", modelfile(chat()), {"prompt": "Hi", "template": "{{ .Prompt }}"}),
        ("no-cue", modelfile(chat(cue="")), None),
        ("no-cue", modelfile(chat(cue="{{ if eq (len .Messages) 1 2 3 4 }}[assistant]{{ end }}")), None),
        ("raw-unformatted", modelfile(chat()), {"prompt": "Hi", "raw": True}),
        (None, modelfile(chat()), {"prompt": "[user]Hi[done]\n[assistant]", "raw": True}),
        (None, modelfile(chat(cue="[judge]")), None),
        (None, modelfile(PER_TURN), request(USER, REPLY)),
        (None, rendered_by("gemma4"), None),
    ],
)
def test_no_template(tmp_path, cause, text, body):
    assert_finds(tmp_path, "no-template", cause, text, body)


@pytest.mark.parametrize(
    ("cause", "template", "mended"),
    [
        ("unknown-name", "{{ if .First }}Hello{{ end }}" + PER_TURN, None),
        ("unknown-name", "{{ if .Tools }}{{ .Tools }}{{ end }}" + PER_TURN, None),
        ("unknown-name", chat('{{ if eq .Role "critic" }}{{ .Contnet }}{{ end }}{{ .Content }}'), ".Content"),
        ("name-fails", chat("{{ if .System }}!{{ end }}{{ .Content }}"), "$.System"),
        ("name-no-value", chat() + "{{ .Prompt }}", None),
        (None, "{{ if .Messages }}" + chat() + "{{ else }}{{ .Prompt }}{{ end }}", None),
    ],
)
def test_unknown_name(tmp_path, cause, template, mended):
    finding = assert_finds(tmp_path, "unknown-name", cause, modelfile(template))
    assert (finding and finding.edit and finding.edit.replacement) == mended


@pytest.mark.parametrize("template", [chat() + "{{ .Prompt }}", chat("{{ .Content }}{{ .Nope }}")])
def test_an_unknown_name_is_one_finding_with_its_symptoms(tmp_path, template):
    assert [finding.rule for finding in check_file(tmp_path, modelfile(template))] == ["unknown-name"]


@pytest.mark.parametrize(
    ("cause", "head"),
    [
        ("unknown-variable", "{% if tools %}{{ functions }}{% endif %}"),
        (None, "{% if documents %}{{ documents }}{% endif %}{{ persona | default('') }}{{ mood or '' }}"),
        (None, "{% macro say(text) %}{{ text }}{% endmacro %}{% set word = date_string %}{{ say(word) }}"),
    ],
)
def test_unknown_name_in_a_chat_template(tmp_path, cause, head):
    finding = assert_finds(tmp_path, "unknown-name", cause, modelfile(), None, jinja(head=head))
    assert not cause or marked(finding.position) == "functions"


def test_an_embedding_model_needs_no_turn_format(tmp_path):
    assert promptglass.check(write_model(tmp_path / "model.gguf", values={"llama.pooling_type": 1})) == []


def test_unknown_name_in_the_requests_template(tmp_path):
    body = {"prompt": "Hi", "template": "{{ if .First }}a{{ end }}[user]{{ .Prompt }}"}
    finding = assert_finds(tmp_path, "unknown-name", "unknown-name", modelfile(chat()), body)
    assert finding.position.document == "request"


@pytest.mark.parametrize(
    ("cause", "template", "mended"),
    [
        ("go-value", with_tools(tools="{{ range .Tools }}{{- .Function -}}{{ end }}"), "json .Function"),
        ("go-value", with_tools(tools="{{ with .Tools }}{{ index . 0 | printf `%d` }}{{ . }}{{ end }}"), None),
        ("go-value", with_tools(tools=EACH_PARAMETER % "{{ . }}"), "json ."),
        ("go-value", with_tools("{{ if .ToolCalls }}<call>{{ .ToolCalls }}{{ end }}"), None),
        ("go-value", with_tools(EACH_ARGUMENT), None),
        ("go-value", "{{ .Messages }}", None),
        (None, with_tools(tools="{{ range .Tools }}{{ . }}{{ json .Function }}{{ end }}"), None),
    ],
)
def test_go_value_printed(tmp_path, cause, template, mended):
    finding = assert_finds(tmp_path, "go-value-printed", cause, modelfile(template))
    assert (finding and finding.edit and finding.edit.replacement) == mended


def test_go_values_in_the_given_request(tmp_path):
    assert_finds(tmp_path, "go-value-printed", "no-value", modelfile("{{ .Input }}" + PER_TURN), request(USER))
    large = request(USER, calling(n=1234567), RESULT)
    assert_finds(tmp_path, "go-value-printed", "exponent", rendered_by("qwen3-coder"), large)


JSON_TOOLS = "{% if tools %}[tools]{{ tools | tojson }}[done]\n{% endif %}"


@pytest.mark.parametrize(
    ("cause", "template", "chat_template"),
    [
        ("differs", chat(), jinja().replace("[done]", "[end]")),
        ("differs", chat(cue="[assistant]\n"), jinja()),
        ("differs", chat(), jinja(head="{{ bos_token }}")),
        ("differs", "[system]{{ .System }}[done]\n[user]{{ .Prompt }}[done]\n[assistant]", jinja()),
        ("differs-default-system", chat(), jinja(head="{{ '[system]Hi[done]' if messages[0].role != 'system' }}")),
        ("differs-json", chat(head=TOOLS), jinja(head=JSON_TOOLS)),
        (None, chat(), jinja()),
        (
            None,
            chat(head="<s>").replace("[done]", "</s>"),
            jinja(head="{{ bos_token }}").replace("[done]", "{{ eos_token }}"),
        ),
    ],
)
def test_differs_from_chat_template(tmp_path, cause, template, chat_template):
    assert_finds(tmp_path, "differs-from-chat-template", cause, modelfile(template), None, chat_template)


def test_a_difference_is_placed_and_quoted(tmp_path):
    (finding,) = check_file(tmp_path, modelfile(chat()), None, jinja().replace("[done]", "[end]"))
    assert marked(finding.position).startswith("[done]")
    assert "has `[done]\\n[user]" in str(finding.effect)
    assert "has `[end]\\n[user]" in str(finding.effect)


@pytest.mark.parametrize("head", ["", "<s>"])
def test_unknown_tokens_are_no_difference(head):
    trained = jinja(head="{{ bos_token }}").replace("[done]", "{{ eos_token }}")
    assert promptglass.check(promptglass.Model(template=chat(head=head), chat_template=trained)) == []


def test_a_renderer_is_compared_too(tmp_path):
    assert_finds(tmp_path, "differs-from-chat-template", "differs", rendered_by("qwen3.5"), None, jinja())


HOISTED = "{{ .System }}" + chat('{{ if ne .Role "system" }}{{ .Content }}{{ end }}')


@pytest.mark.parametrize(
    ("severity", "text", "body", "chat_template"),
    [
        ("warning", modelfile(chat(head="{{ len .Messages }}")), None, None),
        ("warning", modelfile(HOISTED), request(SYSTEM, USER, REPLY, said("system", "Stop."), AGAIN), None),
        ("warning", modelfile(), None, jinja(head="{{ strftime_now('%H:%M') }}")),
        ("info", modelfile(chat(cue="[assistant]<think></think>")), request(USER), None),
        ("info", modelfile(chat(), "PARAMETER num_ctx 50\n"), request(USER, REPLY, AGAIN), None),
        (None, modelfile(chat(cue="[assistant]<think></think>")), None, None),
        (None, modelfile(HOISTED), request(SYSTEM, USER, REPLY, AGAIN), None),
        (None, modelfile(chat(head="{{ currentDate }}")), request(USER), None),
        (None, modelfile(with_tools()), request(USER, calling(), RESULT, REPLY, AGAIN, tools=[tool()]), None),
    ],
)
def test_prefix_cache(tmp_path, severity, text, body, chat_template):
    finding = assert_finds(tmp_path, "prefix-cache", severity and "cache-lost", text, body, chat_template)
    assert (finding and finding.severity) == severity


def test_prefix_cache_says_from_where(tmp_path):
    (finding,) = check_file(tmp_path, modelfile(chat(head="Turns: {{ len .Messages }} ")))
    assert (finding.effect.args["offset"], marked(finding.position)) == (len("Turns: "), "{{ len .Messages }}")


def test_keys_in_random_order_lose_the_cache(tmp_path):
    body = request(USER, tools=[tool(of={"type": "array", "items": {}, "enum": ["a"]})])
    assert_finds(tmp_path, "prefix-cache", "cache-key-order", rendered_by("qwen3-coder"), body)
