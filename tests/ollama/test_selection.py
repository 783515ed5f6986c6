import pytest

from promptglass import Model, OllamaError

PLAIN = "{{ range .Messages }}{{ .Content }}{{ end }}"
TOOLS = "{{ .Tools }}" + PLAIN
ROUND_TRIP = TOOLS + '{{ range .Messages }}{{ .ToolCalls }}{{ if eq .Role "tool" }}{{ end }}{{ end }}'
THINKING = "{{ range .Messages }}<t>{{ .Thinking }}</t>{{ end }}"
CHAT = "{{ messages[0].content }}"
CHAT_TOOLS = CHAT + "{# tools #}"
CHAT_ROUND_TRIP = CHAT + "{# tool_calls tool_response #}"
CHAT_THINKING = "{# <think></think> #}"


@pytest.mark.parametrize(
    ("template", "chat_template", "setting", "selected", "reason"),
    [
        (None, None, None, "none", "neither"),
        (PLAIN, None, None, "go_template", "only-go"),
        (PLAIN, None, False, "none", "forced-fallback"),
        (None, CHAT, True, "gguf_chat_template", "only-chat"),
        (PLAIN, CHAT, None, "go_template", "go-holds"),
        (PLAIN, CHAT, False, "gguf_chat_template", "forced-off"),
        (PLAIN, CHAT_TOOLS, None, "gguf_chat_template", "chat-has-more"),
        (PLAIN, CHAT_TOOLS, True, "go_template", "forced-on"),
        (THINKING, CHAT_TOOLS, None, "go_template", "go-holds"),
        (TOOLS, CHAT_ROUND_TRIP, None, "gguf_chat_template", "chat-round-trip"),
        (ROUND_TRIP, CHAT_ROUND_TRIP, None, "go_template", "go-holds"),
        (ROUND_TRIP, CHAT_TOOLS + CHAT_THINKING, None, "go_template", "go-round-trip"),
        (ROUND_TRIP, CHAT_ROUND_TRIP + CHAT_THINKING, None, "gguf_chat_template", "chat-has-more"),
        (ROUND_TRIP, CHAT + "{# [CALL_ID] tool_call.id #}", None, "gguf_chat_template", "chat-call-ids"),
    ],
)
def test_which_template_wins(template, chat_template, setting, selected, reason):
    info = Model(template=template, chat_template=chat_template).inspect(setting)
    assert (info.selected, info.reason.id) == (selected, f"selection.{reason}")
    assert info.to_json()["reason"]["text"]
    assert (info.to_switch is None) == (reason in ("neither", "only-go", "only-chat"))


def test_capabilities_come_from_the_winner():
    model = Model(template=PLAIN + "{{ .Suffix }}", chat_template=CHAT_TOOLS + CHAT_THINKING)
    assert model.inspect().capabilities == ("completion", "thinking", "tools")
    assert model.inspect(True).capabilities == model.inspect().go_capabilities == ("completion", "insert")


@pytest.mark.parametrize(
    ("fields", "selected"),
    [
        ({"renderer": "qwen3.5", "parser": "qwen3.5"}, "renderer_parser"),
        ({"renderer": "qwen3.5"}, "renderer"),
        ({"parser": "qwen3.5"}, "parser"),
        ({"family": "gptoss"}, "harmony"),
    ],
)
def test_built_in_code_beats_the_chat_template(fields, selected):
    model = Model(template="<|start|><|end|>" + PLAIN, chat_template=CHAT_TOOLS, **fields)
    assert model.inspect().selected == model.inspect(False).selected == selected


def test_an_unknown_renderer_fails_each_request():
    model = Model(renderer="qwen35")
    assert "qwen3.5" in str(model.inspect().notes[0])
    with pytest.raises(OllamaError) as caught:
        model.render({"prompt": "p"})
    assert (caught.value.status, caught.value.message) == (500, 'unknown renderer "qwen35"')


def test_an_unused_template_is_noted():
    result = Model(template=PLAIN + "!", chat_template=CHAT_TOOLS).render([{"role": "user", "content": "a"}])
    assert (result.prompt, [note.id for note in result.notes]) == ("a", ["model.template-unused"])


def test_generate_skips_the_chatml_fallback():
    assert Model().render({"prompt": "p", "system": "s"}).prompt == "p"
    assert Model().render([{"role": "user", "content": "p"}]).prompt.startswith("<|im_start|>user\np")


@pytest.mark.parametrize(
    ("chat_template", "advice"),
    [(CHAT_TOOLS, "add-tools"), (CHAT_ROUND_TRIP, "and-round-trip"), ("{# tools [CALL_ID] tool_call.id #}", "turn-on")],
)
def test_advice_allows_for_the_tie_break(chat_template, advice):
    assert Model(template=PLAIN, chat_template=chat_template).inspect().to_switch.id == f"selection.{advice}"
