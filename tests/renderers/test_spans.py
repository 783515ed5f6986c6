import copy
import datetime
import itertools
import random

import pytest
from renderers.builders import USER, call, calling, render, say, taking, tool
from renderers.random_chats import chat

from promptglass import OllamaError, renderers
from promptglass.request.decode import decode_request
from promptglass.run import Run

NOW = datetime.datetime(2031, 2, 3)
CHATS = [chat(random.Random(seed)) for seed in range(60)]


def pieces(name, messages, tools=(), think=None):
    run = Run(traced=True)
    prompt = render(name, messages, tools, think, run)
    return [(prompt[span.start : span.end], span) for span in run.spans]


@pytest.mark.parametrize("name", renderers.RENDERER_NAMES)
def test_a_traced_run_covers_the_same_prompt_and_edits_nothing(name):
    renderer = renderers.find(name)
    for body in CHATS:
        request, traced = decode_request(body), Run(NOW, traced=True)
        before = copy.deepcopy(request)
        try:
            prompt = renderer.render(request.messages, request.tools, request.think, Run(NOW))
        except OllamaError:
            assert name == "qwen3.8"
            continue
        assert renderer.render(request.messages, request.tools, request.think, traced) == prompt
        assert [*(span.start for span in traced.spans), len(prompt)] == [0, *(span.end for span in traced.spans)]
        assert request == before


@pytest.mark.parametrize("name", renderers.RENDERER_NAMES)
def test_every_value_in_the_prompt_is_in_a_span_of_its_own_field(name):
    paths = {}
    counter = itertools.count(100)

    def mark(path):
        paths[word := f"Q{next(counter)}"] = path
        return word

    messages = []
    for i, role in enumerate(["system", "user", "assistant", "user", "assistant", "tool", "tool", "assistant"]):
        messages.append(say(role, mark(f"messages[{i}].content"), thinking=mark(f"messages[{i}].thinking")))
    messages[4]["tool_calls"] = [call(x=mark(f"messages[4].tool_calls[{j}].function.arguments")) for j in range(2)]
    messages[5]["tool_name"] = mark("messages[5].tool_name")
    tools = [taking(x={"description": mark(f"tools[{j}].function.parameters")}) for j in range(2)]
    tools[1]["function"]["description"] = mark("tools[1].function.description")

    found = [
        (span, paths[word]) for text, span in pieces(name, messages, tools, True) for word in paths if word in text
    ]
    assert len(found) >= 5
    for span, path in found:
        (field,) = span.fields
        assert path.startswith(field)
        assert span.owner == path.partition(".")[0]


def test_markers_belong_to_their_message_and_tags_to_its_images():
    assert [(text, span.fields, span.owner) for text, span in pieces("glm-ocr", [say("user", "a[img]", 1)])] == [
        ("[gMASK]<sop>", (), None),
        ("<|user|>\n", (), "messages[0]"),
        ("a", ("messages[0].content",), "messages[0]"),
        ("[img-0]", ("messages[0].images",), "messages[0]"),
        ("<|assistant|>\n", (), None),
    ]


def test_a_message_gets_its_span_back_after_the_results_inside_it():
    text, span = pieces("gemma4", [calling(call(), content="a"), say("tool", "r")])[-2]
    assert (text, span.fields, span.owner) == ("a", ("messages[0].content",), "messages[0]")


def test_what_is_dropped_has_no_span():
    shown = {span.fields for _, span in pieces("qwen3.5", [say("assistant", "a", thinking="t"), USER])}
    assert shown == {(), ("messages[0].content",), ("messages[1].content",)}


@pytest.mark.parametrize(
    ("name", "messages", "tools", "expected"),
    [
        ("functiongemma", [calling(call(x=None), call(x=1))], [], ["<nil>"]),
        ("gemma4", [calling(call(x=None))], [taking(x={"type": "string", "enum": ["a", 1]})], []),
        ("gemma4", [USER], [taking(x={"type": "string", "enum": [{}]}), tool(type="a")], ["map[string]interface {}"]),
    ],
)
def test_go_notation_is_marked(name, messages, tools, expected):
    assert [span.go_value for _, span in pieces(name, messages, tools) if span.go_value] == expected
