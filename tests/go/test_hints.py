import pytest
from go.answers import REQUEST

import promptglass


@pytest.mark.parametrize(
    ("template", "culprit", "words"),
    [
        ("{{ range .Messages }}{{ .Contnet }}{{ end }}", ".Contnet", "Did you mean .Content?"),
        ("{{ range .Messages }}{{ .tool_calls }}{{ end }}", ".tool_calls", "Did you mean .ToolCalls?"),
        ("{{ range .Messages }}{{ .System }}{{ end }}", ".System", "$.System"),
        ("{{ .Messages.Role }}", ".Role", "belongs to its elements"),
        ("{{ range .Messages }}{{ range .ToolCalls }}{{ .Name }}{{ end }}{{ end }}", ".Name", ".Function.Name"),
        ("{{ range .Messages }}{{ .Zzz }}{{ end }}", ".Zzz", ".Role, .Content"),
        ("é{{ range .Messages }}{{ if .Role }}{{ end }}", "{{ range .Messages }}", "{{ range .Messages }} is still"),
        ("{{ tojson . }}", "tojson", "Did you mean json?"),
        ("{{ sprintf 1 }}", "sprintf", "Did you mean printf?"),
        ("{{ Prompt }}", "Prompt", "Did you mean .Prompt?"),
        ("{{ upper .Prompt }}", "upper", "functions are and, call"),
        ("{{ json .Prompt }}", "json", "last turn"),
        ("{% for m in messages %}{{ m.content }}", "m", "Jinja"),
        ('{{ if .System == "a" }}{{ end }}', "=", "no operators"),
        ("{{ .Messages[0] }}", ".Messages[", "index .Messages 0"),
        ("{{ eq .System 'user' }}", "'user'", "double quotes"),
        ("{{ eq .System “a” }}", "“", "typographic"),
        ('{{ eq .System \\"a\\" }}', "\\", "backslash"),
        ("{{-.System }}", "-.S", "trim marker"),
        ("{{ .System }", "}", "two closing braces"),
        ("{{{ .System }}}", "{", "literal brace"),
        ("{{ end }}", "{{ end }}", "already closed"),
        ('{{ template "a" }}', '{{ template "a" }}', "Add a dot"),
        ("{{ if .Prompt }}{{ .Response }}{{ else }}{{ end }}", ".Response", "crashes"),
        ("{{ index .Messages 99 }}", "index .Messages 99", "shorter"),
        ("{{ eq 1.5 1 }}", "eq 1.5 1", "1.0"),
    ],
)
def test_error_has_a_place_and_a_hint(template, culprit, words):
    with pytest.raises(promptglass.OllamaError) as caught:
        promptglass.Model(template=template).render({"messages": REQUEST["messages"]})
    position = caught.value.position
    assert template[position.start : position.end] == culprit
    assert words in caught.value.hint.text()
