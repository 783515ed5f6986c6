"""Small templates and requests for the tests of `check`, and a way to run it on them."""

from __future__ import annotations

from pathlib import Path

from support.gguf_files import write_model

import promptglass
from promptglass.checks.finding import Finding, apply_edits

CALL = '{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}'
CALLS = "{{ if .ToolCalls }}{{ range .ToolCalls }}<call>" + CALL + "</call>{{ end }}{{ end }}"
TOOLS = "{{ if .Tools }}[tools]{{ .Tools }}[done]\n{{ end }}"
THINKING = "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}"
STOP = "PARAMETER stop [done]\n"


def chat(turn: str = "{{ .Content }}", head: str = "", cue: str = "[assistant]") -> str:
    """A sound template, unless the arguments spoil it."""
    return head + "{{ range .Messages }}[{{ .Role }}]" + turn + "[done]\n{{ end }}" + cue


def with_tools(calls: str = CALLS, tools: str = TOOLS) -> str:
    return chat("{{ .Content }}" + calls, tools)


def jinja(turn: str = "{{ m.content }}", head: str = "", cue: str = "[assistant]") -> str:
    """The twin of `chat`. The comment keeps `ollama create` from taking it for one of its built-in templates."""
    loop = "{% for m in messages %}[{{ m.role }}]" + turn + "[done]\n{% endfor %}"
    return "{# " + "~" * 400 + " #}" + head + loop + "{% if add_generation_prompt %}" + cue + "{% endif %}"


def modelfile(template: str | None = None, more: str = STOP) -> str:
    return "FROM model.gguf\n" + ("" if template is None else f'TEMPLATE """{template}"""\n') + more


def rendered_by(renderer: str, parser: str | None = None) -> str:
    return modelfile(more=f"RENDERER {renderer}\nPARSER {parser or renderer}\n")


def said(role: str, content: str, **fields) -> dict:
    return {"role": role, "content": content, **fields}


def calling(content: str = "", **arguments) -> dict:
    return said(
        "assistant", content, tool_calls=[{"function": {"name": "count", "arguments": arguments or {"of": "B7"}}}]
    )


def tool(**properties) -> dict:
    parameters = {"type": "object", "properties": properties or {"of": {"type": "string"}}}
    return {"type": "function", "function": {"name": "count", "description": "Count stock", "parameters": parameters}}


def request(*messages: dict, **fields) -> dict:
    return {"messages": list(messages), **fields}


SYSTEM, USER, AGAIN = said("system", "Be brief."), said("user", "Name a fruit."), said("user", "Another?")
REPLY, RESULT = said("assistant", "Plum."), said("tool", "12 left")


def check_file(
    folder: Path, text: str, body: dict | str | None = None, chat_template: str | None = None
) -> list[Finding]:
    write_model(folder / "model.gguf", chat_template)
    (folder / "Modelfile").write_bytes(text.encode())
    return promptglass.check(folder / "Modelfile", body)


def causes(findings: list[Finding], rule: str) -> list[str]:
    return [finding.effect.id.partition(".")[2] for finding in findings if finding.rule == rule]


def assert_finds(folder: Path, rule: str, cause: str | None, text: str, *arguments) -> Finding | None:
    """The rule reports this cause and no other, in words and at a real place, and its edit clears it."""
    findings = check_file(folder, text, *arguments)
    assert causes(findings, rule) == ([cause] if cause else [])
    finding = next((finding for finding in findings if finding.rule == rule), None)
    if finding:
        assert finding.to_json()["effect"]["text"]
        assert finding.position
        assert 0 <= finding.position.start <= finding.position.end <= len(finding.position.text)
        assert finding.position.document != "template"
    if finding and finding.edit:
        assert finding.edit.position.text == text
        after = check_file(folder, apply_edits(text, [finding.edit]), *arguments)
        assert cause not in causes(after, rule)
        assert "create-refused" not in causes(after, "request-fails")
    return finding


def marked(position: promptglass.Position) -> str:
    return position.text[position.start : position.end]
