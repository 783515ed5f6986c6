import pytest

from promptglass.go.nodes import Text, walk
from promptglass.ollama.template import GoTemplate, completions


def test_names_skip_declarations_and_chains():
    template = GoTemplate('{{ $a := 1 }}{{ $.System }}{{ (.Messages).X }}{{ define "t" }}{{ .A.B }}{{ end }}')
    assert (template.names, template.mode) == (["$", "a", "b", "response", "system"], "per-turn")


def test_source_form_and_positions():
    source = 'é {{- if not ( .A.B|len ) }}a{{ else if $x:=1 }}{{ template "t" . }}{{ else }}c{{ end }}{{.Messages}}'
    root = GoTemplate(source).tree.root
    assert str(root) == 'é{{if not (.A.B | len)}}a{{else if $x := 1}}{{template "t" .}}{{else}}c{{end}}{{.Messages}}'
    assert [source[node.start : node.end] for node in walk(root) if isinstance(node, Text)] == ["é", "a", "c"]


@pytest.mark.parametrize(
    ("inside", "tags"),
    [
        ("{{ if .Thinking }} <t>\n{{ .Thinking }}</t> {{ end }}", ("<t>", "</t>")),
        ("a{{ if .Thinking }}{{ .Thinking }}{{ end }}b", ("a", "b")),
        ("a{{ if 0 }}{{ else if .Thinking }}{{ end }}b", ("", "")),
        ("<t>{{ $.Thinking }}</t>", ("", "")),
        ("{{ range .ToolCalls }}<t>{{ .Thinking }}</t>{{ end }}", ("", "")),
    ],
)
def test_thinking_tags(inside, tags):
    assert GoTemplate("{{ range .Messages }}" + inside + "{{ end }}").thinking_tags == tags


@pytest.mark.parametrize(
    ("source", "tag"),
    [
        ('{{ if .ToolCalls }}\n{{ range .ToolCalls }} <call>\n{"name": {{ end }}{{ end }}', "<call>"),
        ("{{ if .Content }}a{{ else if and .Role .ToolCalls }}[C]{{ end }}", "[C]"),
        ("{{ if .ToolCalls }}{{ .Content }}<call>{{ end }}", "{"),
        ("{{ if (.ToolCalls) }}<call>{{ end }}", "{"),
        ("{{ range .ToolCalls }}<call>{{ end }}", "{"),
    ],
)
def test_tool_call_tag(source, tag):
    assert GoTemplate(source).tool_call_tag == tag


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("{{ if .First }}{{ .Tools }}{{ end }}", ["First", "Tools"]),
        (
            "{{ range $m := .Messages }}{{ if 0 }}{{ $m.Rol }}{{ .System }}{{ end }}{{ end }}{{ .Prompt }}",
            ["Rol", "System", "Prompt"],
        ),
        ('{{ define "t" }}{{ .Text }}{{ end }}{{ template "t" index .Messages 0 }}', ["Text"]),
        ("{{ if .Messages }}{{ else }}{{ .Prompt }}{{ end }}", []),
        ("{{ if .Suffix }}{{ .Prompt }}{{ else }}{{ .Messages }}{{ end }}", []),
        ("{{ if false }}{{ .ToolCalls }}{{ end }}", []),
        ("{{ range .Messages }}{{ range .ToolCalls }}{{ .Function.Arguments.city.name }}{{ end }}{{ end }}", []),
    ],
)
def test_unknown_names(source, names):
    found = GoTemplate(source).unknown_names()
    assert [source[position.start : position.end] for position, _, _ in found] == [f".{name}" for name in names]
    assert [name for _, name, _ in found] == names


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("{{ .^", ("System", "string")),
        ("{{ range .Messages }}{{ if eq .Ro^ }}", ("Role", "string")),
        ("{{ range .Messages }}{{ $.^", ("System", "string")),
        ("{{ range $m := .Messages }}{{ oops }}{{ range $m.ToolCalls }}{{ .Function.^", ("Index", "int")),
        ("{{ json (index .Tools 0).Function.^", ("Name", "string")),
        ("{{ with index .Messages 0 }}{{ else with .^", ("System", "string")),
        ("{{ .System }} text.^", None),
        ("{{ ).^", None),
    ],
)
def test_completions(typed, first):
    assert next(iter(completions(typed.replace("^", ""), typed.index("^"))), None) == first
