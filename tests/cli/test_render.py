import json
import shlex

import pytest
from support.cli import EXAMPLES, run, write
from support.gguf_files import write_model

import promptglass

CHATML = EXAMPLES / "chatml-tools.gotmpl"
PER_TURN = EXAMPLES / "per-turn.gotmpl"
TOOLS = EXAMPLES / "requests" / "tools.json"
HI = [{"role": "user", "content": "Xin chào"}]
HI_PROMPT = "<|user|>\nXin chào<|end|>\n<|assistant|>\n"


def test_a_pipe_gets_the_bytes_of_the_prompt_and_nothing_else():
    assert run("render", CHATML, TOOLS) == (0, promptglass.load(CHATML).render(TOOLS.read_bytes()).prompt.encode(), b"")


def test_control_characters_reach_a_pipe_as_they_are():
    assert run("render", PER_TURN, "--user", "a\x1b[2J\r\n\u202e").out.startswith(
        "<|user|>\na\x1b[2J\r\n\u202e<|end|>\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_request_reads_the_same_however_it_is_saved(tmp_path, encoding):
    path = tmp_path / "ma requête.json"
    path.write_bytes(json.dumps(HI, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode(encoding))
    assert run("render", PER_TURN, path).out == HI_PROMPT


def test_a_request_may_be_stdin_or_the_argument_itself():
    assert run("render", PER_TURN, "-", stdin=json.dumps(HI)).out == HI_PROMPT
    assert run("render", PER_TURN, json.dumps({"messages": HI})).out == HI_PROMPT


def test_the_source_may_be_stdin():
    assert run("render", "-", "--user", "Xin chào", stdin=PER_TURN.read_bytes()).out == HI_PROMPT
    assert "only once" in run("render", "-", "-", stdin="{{ .Prompt }}").err


def test_no_request_uses_a_sample_and_says_so():
    outcome = run("render", CHATML)
    assert "<tool_call>" in outcome.out
    assert 'sample "tools"' in outcome.err


def test_whitespace_can_be_shown():
    assert run("render", PER_TURN, "-w", "--user", "a b\tc\xa0").out.splitlines()[1] == "a·b→\tc⟨U+00A0⟩<|end|>↵"


def test_json_has_the_mode_and_spans_that_cover_the_prompt():
    answer = run("render", CHATML, TOOLS, "--json").json
    assert (answer["mode"], answer["endpoint"], answer["context"]) == ("messages", "/api/chat", None)
    assert "".join(answer["prompt"][span["start"] : span["end"]] for span in answer["spans"]) == answer["prompt"]
    assert ["messages[1].content"] in [span["fields"] for span in answer["spans"]]


def test_json_escapes_what_a_terminal_would_act_on():
    outcome = run("render", PER_TURN, "--user", "é\x9b\x7f\u202e\U000e0041", "--json")
    assert r"é\u009b\u007f\u202e\udb40\udc41" in outcome.out
    assert "é\x9b\x7f\u202e\U000e0041" in outcome.json["prompt"]


def test_json_counts_tokens_with_a_vocabulary(tmp_path):
    context = run("render", write_model(tmp_path / "m.gguf"), "--template", PER_TURN, "--user", "a", "--json").json[
        "context"
    ]
    assert context["num_ctx"] == 4096
    assert context["used"] == sum(context["parts"].values()) > 20


def test_the_date_is_pinned_or_else_noted(tmp_path):
    dated = write(tmp_path / "dated.gotmpl", "{{ currentDate }} {{ range .Messages }}{{ .Content }}{{ end }}")
    assert run("render", dated, "--user", "x", "--date", "2031-02-03") == (0, b"2031-02-03 x", b"")
    assert "this machine's" in run("render", dated, "--user", "x").err


def test_name_and_family_change_the_prompt(tmp_path):
    history = write(tmp_path / "r.json", [*HI, {"role": "assistant", "content": "<think>hm</think>ok"}, *HI])
    unknown = run("render", CHATML, history)
    assert "<think>" in unknown.out
    assert "qwen3" in unknown.err
    assert unknown.err.endswith("(See --family, --name.)\n")
    assert "<think>" not in run("render", CHATML, history, "--family", "qwen3").out
    assert "<think>" not in run("render", CHATML, history, "--name", "deepseek-r1:8b").out


def test_a_renderer_needs_no_source_and_brings_its_parser():
    assert "<function=get_tide>" in run("render", "--renderer", "qwen3.5", TOOLS).out
    assert "does not support tools" in run("render", "--renderer", "qwen3.5", "--parser", "", TOOLS).err


def test_curl_keeps_the_users_text_out_of_the_shell():
    text = "'$(id)`id`\nJSON\n\x1b"
    outcome = run(
        "render", PER_TURN, "--user", text, "--curl", "--name", "me/m", env={"OLLAMA_HOST": "127.0.0.1:11570"}
    )
    command, body, end = outcome.out.splitlines()
    assert shlex.split(command)[2] == "http://127.0.0.1:11570/api/chat"
    assert command.endswith(f"<<'{end}'")
    sent = json.loads(body)
    assert (sent["model"], sent["_debug_render_only"], sent["messages"][0]["content"]) == ("me/m", True, text)


def test_curl_names_the_requests_model_or_asks_for_one():
    assert '"qwen3:4b"' in run("render", PER_TURN, json.dumps({"model": "qwen3:4b", "messages": HI}), "--curl").out
    outcome = run("render", PER_TURN, "--user", "x", "--curl")
    assert "YOUR-MODEL" in outcome.out
    assert "--name" in outcome.err
