import pytest
from go.answers import REQUEST

import promptglass


def pieces(template, request=REQUEST):
    result = promptglass.Model(template=template).render(request)
    return [(result.prompt[span.start : span.end], span) for span in result.spans]


@pytest.mark.parametrize(
    ("action", "fields", "go_value"),
    [
        (".System", ["messages[0].content"], None),
        ("(index .Messages 1).Content", ["messages[1].content", "messages[2].content"], None),
        ("slice (print $last.Role $last.Content) 1 | json", ["messages[7].role", "messages[7].content"], None),
        ('printf "%[2]s" .System $last.Content', ["messages[7].content"], None),
        ("or .Response $last.Content", ["messages[7].content"], None),
        ("json (slice .Messages 5)", ["messages[6]", "messages[7]"], None),
        ("json (slice .Tools 1)", ["tools[1]"], None),
        (".Tools", ["tools"], None),
        ("len .System", [], None),
        ("$call.Function.Arguments.n", ["messages[3].tool_calls[0].function.arguments.n"], None),
        ("$call.Function", ["messages[3].tool_calls[0].function"], "template.templateToolCallFunction"),
        ('print "a" (printf "%v" $call) | html', ["messages[3].tool_calls[0]"], "template.templateToolCall"),
        (".Nope", [], "<no value>"),
    ],
)
def test_what_a_piece_shows(action, fields, go_value):
    start = "{{ $_ := .Tools }}{{ $last := index .Messages 6 }}{{ $call := index (index .Messages 2).ToolCalls 0 }}"
    template = f"{start}{{{{ {action} }}}}"
    [(_, span)] = pieces(template)
    assert (list(span.fields), span.go_value, span.source) == (fields, go_value, (len(start), len(template)))


def test_owners_follow_the_ranges():
    template = "a{{ range slice .Messages 6 }}b{{ range $.Tools }}c{{ break }}{{ end }}d{{ end }}e"
    assert [span.owner for _, span in pieces(template)] == [None, "messages[7]", "tools[0]", "messages[7]", None]


def test_turns_and_insertions():
    chat = {"messages": [{"role": role, "content": role} for role in ("user", "assistant", "user")]}
    assert [span.fields for _, span in pieces("{{ .Prompt }}", chat)] == [(f"messages[{i}].content",) for i in range(3)]
    insertion = pieces("{{ .Suffix }}{{ .Prompt }}", {"prompt": "a", "suffix": "b"})
    assert [span.fields for _, span in insertion] == [("suffix",), ("prompt",)]


def test_a_character_written_in_halves():
    found = pieces('{{ "a\\xc3" }}{{ "\\xa9b\\xc3" }}{{ "" }}', {"prompt": "hi"})
    assert [text for text, _ in found] == ["a", "éb\ufffd"]
