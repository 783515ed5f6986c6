import pytest
from support.chat_templates import REQUESTS, read_template, say

from promptglass.jinja import ChatTemplate
from promptglass.request.decode import decode_request
from promptglass.run import Run

TALK = {"messages": [say("system", " Be brief. "), say("user", 'é"a</t>b')]}


def trace(source, body=TALK):
    request, run = decode_request(body), Run(traced=True)
    prompt = ChatTemplate(source, "", "", False).render(request.messages, request.tools, request.think, run)
    return [(prompt[span.start : span.end], span) for span in run.spans]


def shown(source, body=TALK):
    return [(text, *span.fields) for text, span in trace(source, body) if span.fields]


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("c", 'é"a</t>b'),
        ("('[ ' + c ~ ' ')|trim", 'é"a</t>b'),
        ("c.split('</t>')[-1].lstrip()", "b"),
        ("('x' + c)[:3]", "é"),
        ("c|upper", 'é"A</T>B'),
        ("['x', c]|join('-')", 'é"a</t>b'),
        ("{'k': c}|tojson", 'é\\"a</t>b'),
        ("'({})'.format(c)", 'é"a</t>b'),
        ("wrap(c)", 'é"a</t>b'),
        ("c.replace('</t>b', '!')", 'é"a'),
    ],
)
def test_a_field_is_followed_through(expression, text):
    source = (
        "{% macro wrap(x) %}<{{ x }}>{% endmacro %}{% set c = messages[-1].content %}{% set _ = messages[0].content %}"
    )
    assert shown(f"{source}{{% if c is string %}}{{{{ {expression} }}}}{{% endif %}}") == [
        (text, "messages[1].content")
    ]


def test_what_is_read_but_cut_away_is_not_shown():
    assert (
        shown("{% for m in messages %}{{ (m.content + '|x').split('|')[1] }}{{ m.content|length }}{% endfor %}") == []
    )


def test_a_merged_system_message_keeps_its_path():
    assert shown(read_template("no-system.jinja")) == [
        ("user", "messages[1].role"),
        (" Be brief. ", "messages[0].content"),
        ('é"a</t>b', "messages[1].content"),
    ]


def test_tools_and_calls_have_paths_and_owners():
    pieces = trace(read_template("tools.jinja"), REQUESTS["tools"])
    fields = {field for _, span in pieces for field in span.fields}
    assert {"tools[0]", "messages[1].tool_calls[0].function.arguments", "messages[2].tool_name"} <= fields
    assert not any(field.endswith(("thinking", "id")) for field in fields)
    assert {span.owner for text, span in pieces if "<call>" in text} == {"messages[1]"}
    assert {span.owner for text, span in pieces if "<tool>" in text} == {"tools[0]"}
    assert pieces[-1][1].owner is None


def test_a_loop_over_indexes_has_owners_too():
    source = "{% for i in range(messages|length) %}{% set m = messages[i] %}<{{ m.content }}>{% endfor %}"
    assert [span.owner for text, span in trace(source) if text == "<"] == ["messages[0]", "messages[1]"]


def test_sources_are_offsets_in_the_template_as_saved():
    source = "é é\r\n{{ 'a' + messages[0].content }}"
    places = [source[slice(*span.source)] for _, span in trace(source)]
    assert places == ["é é\r\n", "'a'", "{{ 'a' + messages[0].content }}"]


def test_a_continued_message_owns_its_opener():
    (opener, before), (text, last) = trace(read_template("plain.jinja"), REQUESTS["prefill"])[-2:]
    assert (opener, before.owner) == ("<assistant>", "messages[1]")
    assert (text, last.fields) == (" Well, ", ("messages[1].content",))


def test_a_piece_that_ends_inside_a_character_leaves_no_gap():
    pieces = trace(
        "{% set c = messages[0].content %}{{ c[:1] }}{{ c[1:2] }}{{ c[:1] }}", {"messages": [say("user", "é")]}
    )
    assert "".join(text for text, _ in pieces) == "é\ufffd"
