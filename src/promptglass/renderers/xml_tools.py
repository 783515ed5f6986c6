"""Tools and calls as XML elements: Qwen3-Coder's convention, which later Qwens and Nemotron share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from promptglass.renderers.notation import Spelling, arguments
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Parameters, Property, Tool, ToolCall

Elements = Iterable[tuple[str, str]]

INTRODUCTION = "# Tools\n\nYou have access to the following functions:\n\n<tools>\n"
INSTRUCTIONS = (
    "</tools>\n\nIf you choose to call a function ONLY reply in the following format with NO suffix:\n\n"
    "<tool_call>\n<function=example_function_name>\n"
    "<parameter=example_parameter_1>\nvalue_1\n</parameter>\n"
    "<parameter=example_parameter_2>\nThis is the value for the second parameter\nthat can span\nmultiple lines\n"
    "</parameter>\n</function>\n</tool_call>\n\n"
    "<IMPORTANT>\nReminder:\n"
    "- Function calls MUST follow the specified format: an inner <function=...></function> block must be nested "
    "within <tool_call></tool_call> XML tags\n"
    "- Required parameters MUST be specified\n"
    "- You may provide optional reasoning for your function call in natural language BEFORE the function call, "
    "but NOT after\n"
    "- If there is no function call available, answer the question like normal with your current knowledge and "
    "do not tell the user about function calls\n"
    "</IMPORTANT>"
)


def write_tools(
    out: Prompt,
    tools: Sequence[Tool],
    describe_property: Callable[[Property], Elements],
    describe_parameters: Callable[[Parameters], Elements],
    trim: str = "",
) -> None:
    """The callables give the elements after a parameter's name, and those after the last parameter."""
    out.write(INTRODUCTION)
    for tool in out.tools(tools):
        function = tool.function
        out.show("function.name", "<function>\n<name>", function.name, "</name>\n")
        if function.description:
            out.show("function.description", "<description>", function.description.strip(trim), "</description>\n")
        listed = [
            f"<parameter>\n<name>{name}</name>\n{_lines(describe_property(schema))}</parameter>\n"
            for name, schema in (function.parameters.properties or {}).items()
        ]
        listed.append(_lines(describe_parameters(function.parameters)))
        out.show("function.parameters", "<parameters>\n", "".join(listed), "</parameters>\n</function>\n")
    out.write(INSTRUCTIONS)


def _lines(elements: Elements) -> str:
    return "".join([f"<{tag}>{text}</{tag}>\n" for tag, text in elements])


def write_call(out: Prompt, call: ToolCall, spell: Spelling) -> None:
    out.show("function.name", "<tool_call>\n<function=", call.function.name, ">\n")
    listed = [f"<parameter={key}>\n{spell(value)}\n</parameter>\n" for key, value in arguments(call).items()]
    out.show("function.arguments", "", "".join(listed), "</function>\n</tool_call>")
