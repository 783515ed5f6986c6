from support.cli import EXAMPLES, run


def rows(outcome):
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


def test_a_template_shows_its_mode_names_and_tags():
    shown = rows(run("inspect", EXAMPLES / "chatml-tools.gotmpl"))
    assert shown[0] == "Selected go_template"
    assert "Run mode messages (Go template, run once with .Messages)" in shown
    assert "Names $, $i, $last, arguments, content, function, messages, name, role, system, toolcalls, tools" in shown
    calls = "{{ .Tools }}{{ range .Messages }}{{ if .ToolCalls }}[CALLS]{{ .ToolCalls }}{{ end }}{{ end }}"
    assert "Tool call tag [CALLS]" in rows(run("inspect", "-", stdin=calls))
    assert "Thinking tags <think> … </think>" in rows(run("inspect", EXAMPLES / "thinking.gotmpl"))


def test_two_templates_stand_side_by_side_with_the_way_to_switch():
    shown = rows(
        run("inspect", EXAMPLES / "template-ignored.gotmpl", "--chat-template", EXAMPLES / "chatml-tools.jinja")
    )
    assert shown[0] == "Selected gguf_chat_template"
    assert shown[1].startswith("Why The GGUF's chat template has more capabilities")
    assert shown[2].startswith("To switch To make the TEMPLATE win")
    assert "Capability TEMPLATE Chat template In effect" in shown
    assert "tools · no ✓ yes ✓ yes" in shown


def test_a_renderer_shows_its_parser():
    assert {"Selected renderer_parser", "Parser qwen3.5"} <= set(rows(run("inspect", "--renderer", "qwen3.5")))
    assert run("inspect", "--renderer", "qwen3.5", "--json").json["capabilities"] == ["completion", "thinking", "tools"]
