"""Ollama's messages below were recorded from a real server."""

import codecs
import json
import random

import ollama
import pytest
from support.bodies import BODIES, broken_body, odd_body

from promptglass import InputError, LimitError, OllamaError, UnsupportedError, limits
from promptglass.go.json import marshal
from promptglass.request.decode import decode_request
from promptglass.request.ignored import ignored_fields
from promptglass.request.locate import locate
from promptglass.request.types import CHAT, GENERATE, OPENAI_CHAT

HELLO = '{"messages": [{"role": "user", "content": "héllo"}]}'


def refusal(body, endpoint=None):
    with pytest.raises(OllamaError) as caught:
        decode_request(body, endpoint)
    error = caught.value
    return error.message, error.position.text[error.position.start : error.position.end], error.hint


def with_call(arguments):
    return f'{{"messages": [{{"tool_calls": [{{"function": {{"arguments": {arguments}}}}}]}}]}}'


@pytest.mark.parametrize(
    "body",
    [
        HELLO.encode(),
        codecs.BOM_UTF8 + HELLO.encode(),
        HELLO.encode("utf-16"),
        HELLO.encode("utf-16-be"),
        f"\ufeff{HELLO}\r\n",
        json.loads(HELLO),
        json.loads(HELLO)["messages"],
        '{"MESSAGES": [{"Role": "USER", "content": "no", "CONTENT": "héllo", "content": null}]}',
    ],
)
def test_every_spelling_reads_the_same(body):
    request = decode_request(body)
    assert (request.endpoint, request.notes) == (CHAT, ())
    assert [(message.role, message.content) for message in request.messages] == [("user", "héllo")]


def test_the_ollama_clients_objects():
    call = ollama.Message.ToolCall(function={"name": "f", "arguments": {"b": 1, "a": 2}})
    message = ollama.Message(role="assistant", tool_calls=[call], images=[ollama.Image(value=b"\1\2\3")])
    tool = ollama.Tool(function={"name": "f", "parameters": {"properties": {"p": {"type": "string"}}}})
    request = decode_request({"messages": [message], "tools": [tool]})
    assert list(request.messages[0].tool_calls[0].function.arguments) == ["b", "a"]
    assert request.messages[0].images == [b"\1\2\3"]
    assert request.tools[0].function.parameters.properties["p"].type == ["string"]


@pytest.mark.parametrize(
    ("body", "endpoint"),
    [
        ({"prompt": "p", "temperature": 1}, GENERATE),
        ({"prompt": "p", "messages": []}, CHAT),
        ({"messages": [{"content": ""}], "max_tokens": 1}, OPENAI_CHAT),
        ({"messages": [], "stream": True, "unheard_of": 1}, CHAT),
    ],
)
def test_endpoint_is_inferred(body, endpoint):
    assert decode_request(body).endpoint == endpoint


def test_other_endpoints():
    with pytest.raises(UnsupportedError, match="/v1/responses"):
        decode_request(HELLO, "/v1/responses")
    with pytest.raises(InputError, match="/api/chta"):
        decode_request(HELLO, "/api/chta")


def test_only_the_top_level_of_arguments_keeps_its_order():
    function = decode_request(with_call('{"z": {"b": -0, "a": 1}, "a": 2}')).messages[0].tool_calls[0].function
    assert json.dumps(function.arguments) == '{"z": {"a": 1.0, "b": -0.0}, "a": 2.0}'


def test_null_arguments_differ_from_missing_ones():
    assert decode_request(with_call("null")).messages[0].tool_calls[0].function.sent_arguments is None
    assert decode_request('[{"tool_calls": [{}]}]').messages[0].tool_calls[0].function.sent_arguments == {}


def test_broken_unicode_becomes_replacement_characters():
    assert decode_request(r'[{"content": "\ud83d \ud83d\ude00 \\ud83d"}]').messages[0].content == "\ufffd 😀 \\ud83d"
    request = decode_request(b'[{"content": "\xe2\x82 caf\xe9"}]')
    assert request.messages[0].content == "\ufffd\ufffd caf\ufffd"
    assert [note.id for note in request.notes] == ["request.not-utf8"]
    with pytest.raises(UnsupportedError):
        decode_request(with_call('{"é": 1}').encode("latin-1"))


def test_text_after_the_body_is_noted():
    assert "line 2" in str(decode_request(f"{HELLO}\n{HELLO}").notes[0])


@pytest.mark.parametrize(
    ("body", "message", "place"),
    [
        (
            '{"messages": [{}, {"content": 5}]}',
            "json: cannot unmarshal number into Go struct field ChatRequest.messages.content of type string",
            "5",
        ),
        (
            '{"model": 1, "stream": 2}',
            "json: cannot unmarshal number into Go struct field ChatRequest.model of type string",
            "1",
        ),
        (
            '{"model": 1, "messages": [true]}',
            "json: cannot unmarshal bool into Go struct field ChatRequest.messages of type api.Alias",
            "true",
        ),
        (
            '{"tools": [{"function": {"parameters": {"properties": {"a b": {"anyOf": [{"required": 1}]}}}}}]}',
            "json: cannot unmarshal number into Go struct field "
            "ToolFunctionParameters.tools.function.parameters.properties.anyOf.required of type []string",
            "1",
        ),
        (with_call('"{}"'), "Value looks like object, but can't find closing '}' symbol", '"{}"'),
        ('{"prompt": "p", "images": ["AQ=x"]}', "illegal base64 data at input byte 2", '"AQ=x"'),
        ('{"keep_alive": "-1"}', 'time: missing unit in duration "-1"', '"-1"'),
        ('{"keep_alive": "3d"}', 'time: unknown unit "d" in duration "3d"', '"3d"'),
        ('{"top_logprobs": 21}', "top_logprobs must be between 0 and 20", "21"),
        ('"hello"', "json: cannot unmarshal string into Go value of type api.ChatRequest", '"hello"'),
        (" \n", "missing request body", ""),
    ],
)
def test_refused_values(body, message, place):
    assert refusal(body)[:2] == (message, place)


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ('{"a": [1,]}', "invalid character ']' looking for beginning of value", "trailing-comma"),
        ("{'a': 1}", r"invalid character '\'' looking for beginning of object key string", "wrong-quotes"),
        ('{"a": “b”}', "invalid character 'â' looking for beginning of value", "wrong-quotes"),
        ('{"a": 1 // b\n}', "invalid character '/' after object key:value pair", "comment"),
        ('{"a":\u00a01}', "invalid character 'Â' looking for beginning of value", "invisible"),
        ('{"a": "b\n"}', r"invalid character '\n' in string literal", "raw-control"),
        (r'{"a": "C:\dir"}', "invalid character 'd' in string escape code", "bad-escape"),
        ('{"a": NaN}', "invalid character 'N' looking for beginning of value", "value-expected"),
        ('{"a": 1.}', "invalid character '}' after decimal point in numeric literal", "value-expected"),
        ('{"a": [{}', "unexpected EOF", "cut-off"),
    ],
)
def test_broken_json(body, message, hint):
    said, _, advice = refusal(body)
    assert (said, advice.id) == (message, f"request.{hint}")


def test_broken_json_has_a_line_and_column():
    with pytest.raises(OllamaError) as caught:
        decode_request('{\n  "é": tru\n}')
    assert (caught.value.position.line, caught.value.position.column) == (2, 11)


def test_hints_at_v1_only_where_it_would_read_the_value():
    parts = {"messages": [{"role": "user", "content": [{"type": "text", "text": "a"}]}]}
    assert refusal(parts)[2].id == "request.try-openai"
    assert refusal({"messages": [{"content": ""}], "think": "yes"})[2].id == "request.think-values"


def test_v1_conversion():
    request = decode_request(BODIES[OPENAI_CHAT] | {"reasoning_effort": "xhigh"})
    text, image, call, result = request.messages
    assert (text.content, image.images, image.path) == ("a", [b"\1\2\3"], "messages[0]")
    assert (call.thinking, call.tool_calls[0].function.arguments) == ("t", {"b": 1000.0, "a": "é"})
    assert (result.tool_name, request.think, request.options) == ("f", "max", {"stop": ["x"]})


def test_v1_turns_empty_lists_into_missing_ones():
    body = {"messages": [{"content": "", "tool_calls": []}], "tools": [{"function": {"parameters": {"required": []}}}]}
    converted, native = decode_request(body, OPENAI_CHAT), decode_request(body, CHAT)
    assert (converted.messages[0].tool_calls, converted.tools[0].function.parameters.required) == (None, None)
    assert (native.messages[0].tool_calls, native.tools[0].function.parameters.required) == ([], [])


def test_ignored_fields_and_their_places():
    schema = {"additionalProperties": False, "properties": {"a.b": {"default": 7, "items": {"default": 8}}}}
    body = {"messages": [{"name": "n"}], "tools": [{"function": {"parameters": schema}}], "options": {"ctx": 1}}
    request = decode_request(body)
    places = {path: locate(request.text, path) for path in ignored_fields(request)}
    assert {path: request.text[place.start : place.end] for path, place in places.items()} == {
        "messages[0].name": '"n"',
        "tools[0].function.parameters.additionalProperties": "false",
        'tools[0].function.parameters.properties["a.b"].default': "7",
        "options.ctx": "1",
    }


@pytest.mark.parametrize("depth", [limits.JSON_DEPTH + 1, 200_000])
def test_deep_nesting_is_refused(depth):
    nested = '{"a":' * depth + "1" + "}" * depth
    schema = '{"anyOf":[' * depth + "]}" * depth
    tools = f'{{"tools": [{{"function": {{"parameters": {{"properties": {{"p": {schema}}}}}}}}}]}}'
    for body in (with_call(nested), f'{{"format": {nested}}}', tools):
        with pytest.raises(LimitError):
            decode_request(body)


def test_values_that_are_not_json():
    with pytest.raises(InputError, match="set"):
        decode_request({"messages": {1}})


@pytest.mark.parametrize("endpoint", BODIES)
def test_odd_bodies_end_in_a_request_or_a_placed_error(endpoint):
    chance, outcomes = random.Random(endpoint), set()
    for make in (odd_body, broken_body) * 500:
        try:
            outcomes.add(decode_request(make(chance, endpoint), endpoint).endpoint)
        except OllamaError as error:
            assert error.position.end <= len(error.position.text)
            outcomes.add(error.to_json()["status"])
    assert outcomes == {endpoint, 400}


def test_ordered_keys_spell_control_characters_their_own_way():
    function = decode_request(with_call(r'{"\b": {"\b": 1}}')).messages[0].tool_calls[0].function
    assert marshal(function.sent_arguments) == r'{"\u0008":{"\b":1}}'
