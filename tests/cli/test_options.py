import json

import pytest
from support.cli import EXAMPLES, run, write
from support.gguf_files import write_model

from promptglass.cli.group import COMMANDS

CHATML = EXAMPLES / "chatml-tools.gotmpl"
PER_TURN = EXAMPLES / "per-turn.gotmpl"
JINJA = EXAMPLES / "chatml-tools.jinja"
TOOLS = EXAMPLES / "requests" / "tools.json"
TOOL = {"type": "function", "function": {"name": "ring_bell"}}


@pytest.fixture
def thinker(tmp_path):
    thinks = "{{ range .Messages }}<t>{{ .Thinking }}</t>{{ end }}"
    return write(tmp_path / "t.gotmpl", thinks + "{{ .IsThinkSet }} {{ .Think }} {{ .ThinkLevel }}")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(name):
    assert f"  {name} " in run().out
    outcome = run(name, "--help")
    assert (outcome.status, outcome.out.split()[:3]) == (0, ["Usage:", "promptglass", name])


def test_system_and_user_make_a_chat():
    assert run("render", PER_TURN, "--system", "S", "--user", "U").out.startswith("<|system|>\nS<|end|>\n<|user|>\nU")


def test_prompt_and_suffix_make_a_generate_request():
    outcome = run("render", EXAMPLES / "fill-in-the-middle.gotmpl", "--prompt", "a", "--suffix", "b")
    assert outcome.out == "<|fim_prefix|>a<|fim_suffix|>b<|fim_middle|>"


def test_the_models_system_gives_way_to_the_requests():
    assert "Own" in run("render", PER_TURN, "--model-system", "Own", "--user", "U").out
    assert "Own" not in run("render", PER_TURN, "--model-system", "Own", "--system", "S").out


@pytest.mark.parametrize("content", [[TOOL], TOOL, {"messages": [], "tools": [TOOL]}])
def test_tools_come_as_a_list_one_tool_or_a_request(tmp_path, content):
    assert '{"name":"ring_bell"' in run("render", CHATML, "--tools", write(tmp_path / "t.json", content)).out


def test_broken_tools_get_their_place_and_a_hint(tmp_path):
    stderr = run("render", CHATML, "--tools", write(tmp_path / "t.json", "[\n{},\n]")).err
    assert "t.json:3:1" in stderr
    assert "no comma after the last item" in stderr


@pytest.mark.parametrize(
    ("words", "seen"),
    [(["--think"], "true true medium"), (["--think", "false"], "true false "), (["--think=high"], "true true high")],
)
def test_think_may_have_a_level_and_may_come_before_the_source(thinker, words, seen):
    assert run("render", *words, thinker).out.endswith(seen)


def test_a_probe_is_a_request():
    assert "next_ferry" in run("render", CHATML, "--probe", "tool-result").out


def test_the_endpoint_can_be_named():
    assert run("render", PER_TURN, "--endpoint", "/api/generate", "--json").json["endpoint"] == "/api/generate"
    assert run("render", PER_TURN, TOOLS, "--endpoint", "/v1/messages").status == 3


@pytest.mark.parametrize(
    ("value", "words", "selected"),
    [
        ("", [], "gguf_chat_template"),
        ("1", [], "go_template"),
        (' "true" ', [], "go_template"),
        ("no", [], "go_template"),
        ("False", [], "gguf_chat_template"),
        ("0", ["--go-template"], "go_template"),
        ("1", ["--no-go-template"], "gguf_chat_template"),
    ],
)
def test_go_template_is_read_as_ollama_reads_it(value, words, selected):
    outcome = run("inspect", PER_TURN, "--chat-template", JINJA, "--json", *words, env={"OLLAMA_GO_TEMPLATE": value})
    assert outcome.json["selected"] == selected


@pytest.mark.parametrize(
    ("value", "words", "num_ctx"),
    [
        ("8192", [], 8192),
        ("'512'", [], 512),
        ("8k", [], 4096),
        ("-5", [], 4096),
        ("8192", ["--context-length=300"], 300),
    ],
)
def test_context_length_is_read_as_ollama_reads_it(tmp_path, value, words, num_ctx):
    arguments = ("render", write_model(tmp_path / "m.gguf"), "--template", PER_TURN, "--json", *words)
    assert run(*arguments, env={"OLLAMA_CONTEXT_LENGTH": value}).json["context"]["num_ctx"] == num_ctx


def test_bos_and_eos_can_be_given(tmp_path):
    jinja = write(
        tmp_path / "t.jinja", "{{ bos_token }}{% for m in messages %}{{ m.content }}{% endfor %}{{ eos_token }}"
    )
    words = ("render", jinja, "--user", "x", "--bos-token", "<B>", "--eos-token", "<E>")
    assert run(*words, "--no-add-bos").out == "<B>x<E>"
    assert run(*words, "--add-bos").out == "x<E>"


def test_a_tokenizer_config_is_not_taken_for_a_request(tmp_path):
    config = write(tmp_path / "qwen.json", {"chat_template": JINJA.read_text()})
    assert run("render", config, "--renderer", "", "--user", "x").out.startswith("<|im_start|>user\nx")
    write(tmp_path / "chat_template.jinja", "{{ messages[0].content }}!")
    assert run("render", write(tmp_path / "tokenizer_config.json", {"eos_token": ""}), "--user", "x").out == "x!"


def test_a_whole_configuration_is_not_taken_for_a_template(tmp_path):
    config = write(tmp_path / "tokenizer_config.json", {"chat_template": "{{ messages[0].content }}!"})
    assert run("render", "--chat-template", config, "--user", "x").out == "x!"
    modelfile = write(tmp_path / "Modelfile", "FROM base\nTEMPLATE {{ .Prompt }}\n")
    assert "Give it as the SOURCE" in run("render", "--template", modelfile).err


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "Give a SOURCE"),
        ([TOOLS], "looks like a REQUEST"),
        ([TOOLS, CHATML], "SOURCE comes first"),
        ([CHATML, TOOLS, "--user", "x"], "--user makes a request of its own"),
        ([CHATML, "--probe", "user", "--think"], "cannot go with --think"),
        ([CHATML, "--probe", "nope"], "second-turn"),
        ([CHATML, "--user", "x", "--prompt", "y"], "are for /api/generate"),
        ([CHATML, "--suffix", "y"], "--suffix needs --prompt"),
        ([CHATML, "--think", "--endpoint", "/v1/chat/completions"], "reasoning_effort"),
        ([CHATML, "--tools", EXAMPLES / "requests" / "thinking.json"], "holds no tools"),
        ([CHATML, "--tools", CHATML], "not valid JSON"),
        ([CHATML, "--date", "3/4/2025"], "2025-01-31"),
        ([CHATML, "--curl", "-w"], "--curl cannot go with --show-whitespace"),
        ([CHATML, "--training"], "--training needs --jsonl"),
        ([CHATML, json.dumps([]), "--jsonl", TOOLS], "no other can be given"),
    ],
)
def test_wrong_usage_is_explained(words, complaint):
    outcome = run("render", *words)
    assert (outcome.status, outcome.out) == (2, "")
    assert complaint in outcome.err
