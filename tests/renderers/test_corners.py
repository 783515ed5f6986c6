"""The odd corners of each format. Every expected piece was checked against Ollama's own renderers."""

import datetime

import pytest
from renderers.builders import USER, call, calling, render, say, taking, tool
from renderers.random_chats import AUDIO

from promptglass import LimitError, OllamaError
from promptglass.run import Run

WRAPPED = say("user", "<tool_response>r</tool_response>")
THOUGHT = say("assistant", "a", thinking="t")
RESULT = say("tool", "r")
NULL_ARGUMENTS = {"function": {"name": "f", "arguments": None}}


def has(name, messages, piece, tools=(), think=None):
    """`^` and `$` pin the piece to an end of the prompt."""
    assert piece in f"^{render(name, messages, tools, think)}$"


def notes(name, messages, tools=()):
    run = Run()
    render(name, messages, tools, run=run)
    return [note.id for note in run.notes]


@pytest.mark.parametrize(
    ("content", "images", "expected"),
    [
        ("x", 2, "[img-0][img-1] x"),
        ("", 1, "[img-0]"),
        ("\xa0x", 1, "[img-0]\xa0x"),
        ("\x1cx", 1, "[img-0] \x1cx"),
        ("\ufffd", 1, "[img-0]\ufffd"),
        ("a[img]b", 2, "[img-1] a[img-0]b"),
        ("[img][img]", 1, "[img-0][img]"),
        ("[img-9][img]", 1, "[img-9][img]"),
    ],
)
def test_image_tags(content, images, expected):
    has("qwen3-vl-instruct", [say("user", content, images)], f"user\n{expected}<|im_end|>")


def test_audio_is_tagged_and_counted_like_an_image():
    has("gemma4", [say("user", "x") | {"images": [AUDIO, "AAAA"]}], "user\n[img-0][img-1] x<turn|>")


@pytest.mark.parametrize(
    ("name", "number"),
    [("qwen3.5", 2), ("qwen3-vl-instruct", 2), ("lfm2", 2), ("gemma4", 1), ("glm-ocr", 0), ("nemotron-3-nano", 0)],
)
def test_formats_count_the_images_of_different_roles(name, number):
    has(name, [say("system", "s", 1), say("assistant", "a", 1), say("user", "u", 1)], f"[img-{number}] u")


def test_trimming_is_gos():
    has("qwen3.5", [say("user", "\x85\u2003\x1cu\u200b\xa0")], "user\n\x1cu\u200b<|im_end|>")


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("qwen3-coder", 1234567, "\n1.234567e+06\n"),
        ("qwen3-coder", 0.00001, "\n1e-05\n"),
        ("qwen3-coder", [1234567, "<"], '\n[1234567,"\\u003c"]\n'),
        ("qwen3.5", None, "\nnull\n"),
        ("nemotron-3-nano", None, "\nNone\n"),
        ("nemotron-3-nano", True, "\nTrue\n"),
        ("nemotron-3-nano", {"b": [True, "<\x01\xa0"], "a": 1e-7}, '{"a": 1e-7, "b": [true, "<\\x01\\u00a0"]}'),
        ("gemma4", 1e18, "x:1000000000000000000}"),
        ("gemma4", 1e19, "x:1e+19}"),
        ("gemma4", -0.0, "x:0}"),
        ("gemma4", {"b": None, "a": [True]}, "x:{a:[true],b:null}}"),
        ("functiongemma", [None], "x:[<nil>]}"),
        ("glimmer", ["<", "\u2028"], '>["<", "\\u2028"]<'),
        ("glm-4.7", {"a": 1, "b": "<"}, '>{"a":1,"b":"\\u003c"}<'),
        ("laguna", {"a": 'x", y:\\', "b": 1}, '>{"a": "x\\", y:\\\\", "b": 1}<'),
        ("lfm2", "a<b", 'f(x="a<b")'),
        ("olmo3", "a<b", 'f(x="a\\u003cb")'),
    ],
)
def test_argument_spelling(name, value, expected):
    has(name, [USER, calling(call(x=value))], expected)


@pytest.mark.parametrize(
    ("name", "piece"),
    [("qwen3-vl-instruct", '"arguments": {}}}'), ("deepseek3.1", "｜>{}<｜"), ("cohere", '"parameters": {}}}')],
)
def test_null_arguments_differ_from_missing_ones(name, piece):
    has(name, [USER, calling(NULL_ARGUMENTS)], piece.format("null"))
    has(name, [USER, calling({"function": {"name": "f"}})], piece.format("{}"))


@pytest.mark.parametrize("name", ["lfm2", "glimmer"])
def test_only_properties_are_html_escaped(name):
    offered = tool(required=["<"], properties={"<": {"description": "&"}})
    has(name, [USER], '"required": ["<"], "properties": {"\\u003c": {"description": "\\u0026"}}}}', [offered])


def test_keys_of_ordered_maps_have_escapes_of_their_own():
    has("deepseek3.1", [calling(call(**{"\b": {"\b": 1}}))], '{"\\u0008":{"\\b":1}}')
    nested = [taking(x={"properties": {"\f": {}}})]
    has("qwen3.5", [USER], '{"\\u000c": {}}', nested)
    has("qwen3-coder", [USER], '{"\\f":{}}', nested)


def test_qwen3_coder():
    has(
        "qwen3-coder", [say("system"), USER, say("system", "b"), say("system", "c")], "^<|im_start|>system\nb<|im_end|>"
    )
    has("qwen3-coder", [say("system", "s")], "s<|im_end|>\n$")
    has("qwen3-coder", [USER, calling(call())], "</tool_call><|im_end|>\n$")
    has("qwen3-coder", [USER, say("assistant", "a")], "assistant\na$")
    nested = taking(x={"properties": {"z": {"type": "string", "description": "d"}, "a": {}}})
    has("qwen3-coder", [USER], '<properties>{"a":{},"z":{"description":"d","type":"string"}}</properties>', [nested])


def test_qwen3_vl():
    has("qwen3-vl-thinking", [USER, calling(call(), thinking="\nt\n")], "<think>\nt<tool_call>")
    has("qwen3-vl-thinking", [USER, THOUGHT, WRAPPED], "<think>\nt\n</think>\n\na")
    has("qwen3-vl-thinking", [THOUGHT], "^<|im_start|>assistant\na$")
    has("qwen3-vl-instruct", [USER], "assistant\n<think>\n$", think=True)


def test_qwen35():
    inline = say("assistant", "x<think>t</think>\n\na")
    has("qwen3.5", [USER, inline], "assistant\n<think>\nt\n</think>\n\na$")
    has("qwen3.5", [USER, inline | {"thinking": "T"}], "<think>\nT\n</think>\n\nx<think>t</think>\n\na$")
    has("qwen3.5", [USER, inline | {"thinking": "T"}, USER], "assistant\na<|im_end|>")
    has(
        "qwen3.5",
        [USER, say("critic", "c")],
        "u<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n$",
        think=False,
    )
    has("ornith", [USER, THOUGHT, USER], "<think>\nt\n</think>\n\na", think=False)


def test_qwen38():
    messages = [USER, say("developer", " d "), say("system"), say("critic", "c"), say("system", "s")]
    has("qwen3.8", messages, "^<|im_start|>system\nd\n\ns<|im_end|>\n<|im_start|>user", think=True)
    has("qwen3.8", messages, "<|im_start|>critic\nc<|im_end|>")
    has("qwen3.8", [say("system", " "), USER], "^<|im_start|>user", think="medium")
    has("qwen3.8", [USER], "^<|im_start|>system\nReasoning effort is set to xhigh.", think="max")
    has("qwen3.8", [USER], "elaboration.\n\n# Tools", [tool()], think="low")
    has("qwen3.8", [USER, say("assistant", "t</think>a")], "<think>\n\n</think>\n\nt</think>a$")


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ([], "no messages provided"),
        ([say("system", "s"), WRAPPED], "no user query found in messages"),
        ([say("developer", "d", 1)], "developer message cannot contain images"),
    ],
)
def test_qwen38_refusals(messages, complaint):
    with pytest.raises(OllamaError) as caught:
        render("qwen3.8", messages)
    assert (caught.value.status, caught.value.message) == (500, complaint)
    assert "user message" in caught.value.hint.text()


def test_deepseek():
    inline = say("assistant", "t</think>a</think>b")
    has("deepseek3.1", [USER, say("system", "s"), inline], "｜>s<｜User｜>u<｜Assistant｜></think>a</think>b<｜end")
    has("deepseek3.1", [RESULT, say("critic"), inline], "end｜>t</think>a</think>b<｜end")
    has("deepseek3.1", [USER, THOUGHT], "<｜Assistant｜><think>a<｜end▁of▁sentence｜>$", think=True)
    has("cogito", [USER, say("system", "s")], "Francisco.<｜User｜>u<｜Assistant｜>$")
    has("cogito", [USER], '"$defs": [],\n            "properties": {}\n', [tool(properties={}, **{"$defs": []})])


def test_olmo():
    has("olmo3", [USER, say("assistant")], "<|im_start|>assistant\n<|im_start|>assistant\n$")
    has("olmo3", [USER, say("assistant", "a"), say("system", "s")], "assistant\na$")
    has("olmo3.1", [USER], "allenai. You do not currently have access to any functions. <functions></functions><|")
    has("olmo3-32b-think", [RESULT], "assistant.<|im_end|>\n<|im_start|>assistant\n<think>$", think=False)


def test_nemotron():
    has(
        "nemotron-3-nano", [say("user", "a</think> /no_think")], "a</think><|im_end|>\n<|im_start|>assistant\n<think></"
    )
    has("nemotron-3-nano", [say("user", "<_end_think>/think")], "user\n</think><|im_end|>")
    has("nemotron-3-nano", [say("user", "/no_think/think")], "<think>\n$", think=False)
    has("nemotron-3.5-nano", [say("user", "/no_think")], "/no_think\n\n{reasoning effort: efficient}<", think="medium")
    has("nemotron-3-nano", [THOUGHT, USER], "<think></think>\na<|im_end|>")
    has("nemotron-3.5-nano", [THOUGHT, USER], "<think></think>a<|im_end|>")
    has("nemotron-3-nano", [USER, say("assistant", " ", thinking="t")], "<think>\nt\n</think><|im_end|>")
    has("nemotron-3-nano", [say("assistant", " t</think>a"), USER], "assistant\nt</think>a<|im_end|>")
    has("nemotron-3-nano", [calling(call(), content="a<think>t"), USER], "<think></think>a\n<tool_call>")
    has("nemotron-3-nano", [RESULT, say("critic", " c")], "system\n<|im_end|>\n<tool_response>")
    has("nemotron-3-nano", [USER], "<$defs>False</$defs>\n<items>x</items>", [tool(items="x", **{"$defs": False})])


def test_gemma4_turns():
    has("gemma4", [USER, RESULT], "u<turn|>\n<|turn>model\n$")
    has("gemma4", [USER, calling(call(), content="a")], "<tool_call|>a<|tool_response>$")
    has("gemma4", [USER, calling(call(), content="a"), RESULT], "<tool_response|>a<turn|>\n$")
    has("gemma4", [USER, calling(call()), RESULT], 'response:unknown{value:<|"|>r<|"|>}<tool_response|>$')
    has(
        "gemma4", [calling(call("f", "a"), call("g", "a")), say("tool", tool_call_id="a", tool_name="h")], "response:f{"
    )
    has("gemma4", [calling(call()), say("tool", tool_name="h")], "response:h{")
    has("gemma4", [say("assistant", "a<|channel>t<channel|>b<|channel>t"), say("model", "c")], "ab<turn|>\nc<turn|>")
    has("gemma4-large", [USER], "<|turn>model\n<|channel>thought\n<channel|>$")


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({}, "{}"),
        ({"type": "straße"}, "{type:'STRAßE'}"),
        ({"anyOf": [{"type": "string"}, {"type": ["null", "string"]}]}, "{type:'[`STRING`, `NULL`]'}"),
        ({"anyOf": [{"type": "string"}, {"type": "array", "items": {}}]}, "{}"),
        ({"type": "integer", "enum": [1]}, "{type:'INTEGER'}"),
        ({"type": "string", "enum": [None, {"a": [1e6]}]}, "{enum:['<nil>','map[a:[1e+06]]'],type:'STRING'}"),
        ({"type": "object", "items": {}, "required": ["a"]}, "{properties:{items:{}},required:['a'],type:'OBJECT'}"),
        ({"type": "object", "properties": {"type": {}, "a": {}}}, "{properties:{a:{}},type:'OBJECT'}"),
        ({"type": "array", "items": {"a": {"b": 1}, "c": None, "type": 1}}, "{items:{a:{'b':1},},type:'ARRAY'}"),
        (
            {"type": "array", "items": {"properties": {"a": {"nullable": True}, "b": 1}, "required": [1, "a"]}},
            "{items:{properties:{a:{nullable:true}},required:['a']},type:'ARRAY'}",
        ),
    ],
)
def test_gemma4_schemas(schema, expected):
    has("gemma4", [USER], "{x:" + expected.replace("'", '<|"|>').replace("`", "'") + "}", [taking(x=schema)])


def test_functiongemma():
    has(
        "functiongemma",
        [calling(call("f"), call("g")), RESULT, USER, RESULT],
        "u<end_of_turn>\n<start_function_response>response:g{",
    )
    has(
        "functiongemma",
        [say("tool", "r", tool_name="f"), USER],
        "response:{<escape>r<escape>}<end_function_response>u<",
    )
    introduction = "You can do function calling with the following functions:"
    has("functiongemma", [say("developer", introduction)], f"developer\n{introduction}\n<start_function_d", [tool()])
    has("functiongemma", [USER], "f{description:<escape><escape>}<end", [tool(required=["a"])])
    has("functiongemma", [USER], "<escape>,parameters:{}}<end", [tool(properties={})])


def test_glm():
    has("glm-4.7", [say("user", "u", 1), say("assistant", "a")], "<|user|>u<|assistant|></think>a<|assistant|><think>$")
    has("glm-ocr", [USER, say("user", "/nothink")], "u/nothink<|user|>\n/nothink<|assistant|>\n<think></", think=False)


def test_laguna():
    has("laguna", [say("system", " "), USER], "|〉<user>\nu")
    has("laguna", [USER, say("assistant", "<think>t</think>x</think> a")], "<think>\nt\n</think>\na\n$")
    has("laguna", [USER, say("assistant")], "<assistant>\n</think>\n</assistant>\n$")
    has("poolside-v1", [say("system"), USER], "|〉<system></system>\n<user>", think=True)
    has("poolside-v1", [THOUGHT], "conversations.</system>\n<assistant></think>a</assistant>\n<assistant></think>$")


def test_lfm2():
    closing = calling(call("e"), call("f", x="</think> y"), call("g"), thinking="t")
    has("lfm2-thinking", [closing, THOUGHT], 'assistant\ny"),g()]<|tool_call_end|><|im_end|>')
    has("lfm2-thinking", [calling(call(), content="t</think> a"), THOUGHT], "assistant\na<|im_end|>")
    has("lfm2-thinking", [say("assistant", " b ", thinking="t"), THOUGHT], "assistant\nb<|im_end|>")
    has("lfm2", [calling(call(), content="<|tool_call_start|>x")], "assistant\n<|tool_call_start|>x$")
    has("lfm2", [say("tool", "<|tool_response_start|>r")], "tool\n<|tool_response_start|>r<|im_end|>")
    has("lfm2", [USER], '[{"type": "function", "function": {"name": ""', [tool("")])


def test_cohere():
    early = say("tool", "r", tool_call_id="a")
    has("cohere", [early, calling(call("f", "a"))], '"tool_call_id": "a",\n')
    has("cohere", [calling(call()), calling(call("f", "a"), call("g", "a")), early], '"tool_call_id": "1",\n')
    has("cohere", [say("ſystem", "s"), say("chatbot", "a")], "<|START_TEXT|>s\n\n\n\n# Available")
    has("cohere", [say("chatbot", "a")], "<|CHATBOT_TOKEN|><|START_TEXT|>a$")


def test_glimmer():
    has("glimmer", [say("system", "Reasoning effort: low")], ">Reasoning strength: low\n\n# Valid", think="max")
    has("glimmer", [say("tool", "r", tool_call_id="a"), calling(call("f", "a"), call("g", "a"))], "<|start|>tool g<")
    has("glimmer", [calling(call()), say("assistant", thinking="t")], "<|eom|><|start|>assistant to=self<|message|>t<")
    assert render("glimmer", [say("system"), say("system")], [tool()]).count("// Function schemas") == 2


def test_glimmer_reads_the_clock_only_without_a_system_message():
    assert "Current date: 2031-02-03." in render("glimmer", [USER], run=Run(datetime.datetime(2031, 2, 3)))
    assert notes("glimmer", [USER]) == ["model.local-date"]
    assert notes("glimmer", [say("system", "s"), USER]) == []


def test_key_order_is_noted_only_when_it_can_vary():
    assert notes("qwen3-coder", [USER], [taking(x={"type": "string", "description": "d", "enum": ["a"]})]) == []
    assert notes("qwen3-coder", [USER], [taking(x={"items": {}, "enum": ["a"]})]) == ["renderers.key-order"]
    assert notes("qwen3-coder", [USER], [tool(required=["a"], items={})]) == ["renderers.key-order"]


def test_surprises_are_noted():
    assert notes("qwen3.5", [calling(call(x=999999))]) == []
    assert notes("qwen3.5", [calling(call(x=1000000))]) == ["renderers.exponent"]
    assert notes("gemma4", [calling(call(x=2**63 - 1))]) == ["renderers.largest-integer"]
    assert notes("gemma4", [USER], [taking(description={})]) == ["renderers.keyword-property"]
    assert notes("gemma4", [USER], [taking(x={"type": "object", "description": "d"})]) == []


@pytest.mark.parametrize(
    ("name", "messages", "tools"),
    [
        ("glimmer", [say("system")] * 5000, [tool(f"f{n}") for n in range(5000)]),
        ("gemma4", [calling(call("f" * 100_000, "a"))] + [say("tool", tool_call_id="a")] * 5000, []),
    ],
    ids=["tools in every system message", "a name in every result"],
)
def test_a_small_request_cannot_make_a_huge_prompt(name, messages, tools):
    with pytest.raises(LimitError, match="64 MiB"):
        render(name, messages, tools)
