import pytest
from support.checking import (
    AGAIN,
    CALLS,
    REPLY,
    RESULT,
    THINKING,
    USER,
    chat,
    marked,
    request,
    said,
    tool,
    with_tools,
)

import promptglass

MODEL = promptglass.Model(template=with_tools(CALLS + THINKING))
OPENAI_CALL = {"id": "1", "type": "function", "function": {"name": "count", "arguments": {}}}


def ignored(body, model=MODEL):
    return [finding for finding in promptglass.check(model, body) if finding.rule == "field-ignored"]


@pytest.mark.parametrize(
    ("body", "value", "advice"),
    [
        (request(USER, template="T"), '"T"', "/api/generate"),
        (request(USER, system="S"), '"S"', "role `system`"),
        (request(USER, num_ctx=9), "9", "`options.num_ctx`"),
        (request(USER, options={"think": False}), "false", "top level"),
        (request(USER, options={"format": "json"}), '"json"', "out of `options`"),
        (request(USER, options={"max_tokens": 7}), "7", "`options.num_predict`"),
        (request(USER, options={"mirostat": 2}), "2", "spelling"),
        (request(USER, seed=1, options={}), "{}", "PARAMETER"),
        (request(USER, seed=1, chat_template_kwargs={}), "{}", "`reasoning_effort`"),
        (request(USER, response_format={"type": "json"}), '{"type": "json"}', "`json_object`"),
        (request(USER, tool_choice="required"), '"required"', "Offer only"),
        (request(USER, REPLY | {"reasoning_content": "Hm"}, AGAIN), '"Hm"', "`thinking`"),
        ({"prompt": "Hi", "tools": []}, "[]", "/api/chat"),
        (request(USER, tools=[tool(n={"type": "integer", "minimum": 3})]), "3", "`description`"),
        (request(USER, tools=[tool(n={"$ref": "#/a"})]), '"#/a"', "in place"),
        (request(USER, tools=[{"type": "function", "name": "count"}]), '"count"', "`function` object"),
        (request(USER, think=False), "false", "empty think block"),
        (request(USER, think="high"), '"high"', "system message"),
    ],
)
def test_each_has_its_place_and_advice(body, value, advice):
    (finding,) = ignored(body)
    assert marked(finding.position) == value
    assert advice in str(finding.fix)


def test_keywords_with_one_remedy_are_one_finding():
    schema = {"type": "integer", "minimum": 1, "default": 2, "title": "N"}
    findings = ignored(request(USER, tools=[tool(a=schema, b=schema)]))
    assert [(each.severity, each.effect.args["keys"]) for each in findings] == [
        ("warning", "`minimum`, `default`"),
        ("info", "`title`"),
    ]


def test_it_is_found_in_a_request_that_is_refused():
    assert ignored(request(USER, tools=[tool()], system="S"), promptglass.Model(template=chat()))


@pytest.mark.parametrize(
    "body",
    [
        None,
        request(USER, model="m", stream=False, keep_alive="5m", format="json", options={"num_ctx": 9}, think=True),
        request(USER, said("assistant", "", tool_calls=[OPENAI_CALL]), RESULT, tools=[tool()]),
        request(USER, temperature=0.1, max_tokens=5),
        request(USER, response_format={"type": "text"}),
        request(USER, response_format={"type": "json_object"}),
    ],
)
def test_quiet(body):
    assert ignored(body) == []


@pytest.mark.parametrize("think", [False, "high"])
def test_a_template_that_heeds_think_is_quiet(think):
    model = promptglass.Model(template=chat(THINKING + "{{ .Content }}", head="{{ .Think }} {{ .ThinkLevel }}"))
    assert ignored(request(USER, think=think), model) == []


def test_what_v1_leaves_behind():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,aGk=", "detail": "low"}}
    parts = [{"type": "text", "text": "Hi", "lang": "cy"}, image]
    findings = ignored(request(said("user", parts, name="Ada"), RESULT | {"name": "count"}, seed=1))
    assert [(each.severity, each.effect.args["keys"], marked(each.position)) for each in findings] == [
        ("warning", "`lang`, `name`", '"cy"'),
        ("info", "`detail`", '"low"'),
    ]
