import pickle

import pytest
from renderers.builders import USER, render

from promptglass.renderers import RENDERER_NAMES, find
from promptglass.renderers.parsers import PARSER_NAMES, parser_capabilities, prepare_tools, usual_parser
from promptglass.request.types import Tool, ToolFunction


@pytest.mark.parametrize("name", RENDERER_NAMES)
def test_each_renderer_is_complete(name):
    renderer = find(name)
    assert usual_parser(name) in PARSER_NAMES
    assert pickle.loads(pickle.dumps(renderer)) == renderer
    assert render(name, [USER]).startswith(renderer.leading_bos) == (name != "cohere")


@pytest.mark.parametrize("name", ["", "Gemma4", "qwen3", "harmony"])
def test_unknown_renderers(name):
    assert find(name) is None
    assert usual_parser(name) == ""


@pytest.mark.parametrize(
    ("model_name", "size", "form"),
    [
        ("m", "", "small"),
        ("gemma4:31B", "4B", "large"),
        ("mine-e4b:26b", "31B", "small"),
        ("m", "12.0B", "large"),
        ("m", "11.9B", "small"),
        ("m", "12000m", "large"),
        ("m", "1.0T", "small"),
    ],
)
def test_gemma4_takes_its_form_from_the_name_and_then_the_size(model_name, size, form):
    assert find("gemma4", model_name, size).name == f"gemma4-{form}"
    assert find("gemma4-small", model_name, size).name == "gemma4-small"


def test_capabilities():
    assert parser_capabilities("harmony") == ("tools", "thinking")
    assert parser_capabilities("olmo3-think") == ("thinking",)
    assert parser_capabilities("passthrough") == parser_capabilities("unheard-of") == ()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["get weather-now.v2", "a/b$", "é日"], ["get_weather_now_v2", "ab$", "é日"]),
        (["1st", "٣rd", "x²"], ["_1st", "٣rd", "x"]),
        (["", "?", "!", ""], ["", "unnamed", "unnamed_2", ""]),
        (["f", "f_3", "f", "f", "f_2"], ["f", "f_3", "f_2", "f_4", "f_2_2"]),
        (["python", "python", "python!"], ["python", "python", "python_2"]),
        (["browser.open", "browser open", "browser.x"], ["browser.open", "browser_open", "browser_x"]),
    ],
)
def test_harmony_makes_identifiers_of_tool_names(names, expected):
    tools = [Tool(function=ToolFunction(name)) for name in names]
    assert [tool.function.name for tool in prepare_tools("harmony", tools)] == expected
    assert [tool.function.name for tool in tools] == names
    assert prepare_tools("qwen3.5", tools) is tools
