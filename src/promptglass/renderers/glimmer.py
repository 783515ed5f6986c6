"""Glimmer: every message names its recipient, which is the user, a tool, or the model itself when it thinks."""

from __future__ import annotations

from collections.abc import Sequence

from promptglass.go.strings import to_lower
from promptglass.renderers.conversation import ImageTags, Messages, roles_of
from promptglass.renderers.notation import arguments, bare_value, unescaped_json, unescaped_schema
from promptglass.renderers.prompt import Prompt, check_size
from promptglass.request.types import Message, Think, Tool, ToolFunction
from promptglass.request.wire import parameters_json

_SYSTEM = "<|start|>system<|message|>"
_END_MESSAGE = "<|eom|>"
_END_TURN = "<|eot|>"
_DEFAULT_SYSTEM = "You are a helpful AI assistant.\nKnowledge cutoff: 2026-01-04.\nCurrent date: "
_INTRODUCTION = (
    "\n\nIn this environment you have access to a set of tools you can use to answer the user's question.\n\n"
    'You can invoke a function by writing a "<atem:function_calls>" block like the following:\n'
    '<atem:function_calls>\n<atem:invoke name="$FUNCTION_NAME">\n'
    '<atem:parameter name="$PARAMETER_NAME">$PARAMETER_VALUE</atem:parameter>\n...\n'
    "</atem:invoke>\n</atem:function_calls>\n\n"
    "String and scalar parameters should be specified as is, while lists and objects should use JSON format. "
    "Note that spaces for string values are not stripped. "
    "The output is not expected to be valid XML and is parsed with regular expressions.\n"
    "Here are the functions available in JSONSchema format:\n// Tool metadata\n"
)
_EXAMPLE = (
    "\n\nHere's an example of how to call a function in the tool set:\n"
    "(If the tool namespace is not specified, invoke the function directly as `example_function_name` "
    "rather than `example_tool_name.example_function_name`)\n\n"
    "to=example_tool_name.example_function_name\n\n"
    '<atem:function_calls>\n<atem:invoke name="example_tool_name.example_function_name">\n'
    '<atem:parameter name="example_parameter_1">value_1</atem:parameter>\n'
    '<atem:parameter name="example_parameter_2">This is the value for the second parameter\nthat can span\n'
    '"multiple" lines\n</atem:parameter>\n</atem:invoke>\n</atem:function_calls>'
)
_REWORDINGS = {
    "Reasoning effort": "Reasoning strength",
    "Reasoning Effort": "Reasoning Strength",
    "reasoning effort": "reasoning strength",
    "REASONING EFFORT": "REASONING STRENGTH",
}


def glimmer(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    roles = roles_of(messages)
    toolbox = _Toolbox(tools, copies=roles.count("system"))
    if "system" not in roles:
        out.write(f"{_SYSTEM}{_DEFAULT_SYSTEM}{out.run.now().date().isoformat()}.")
        _write_strength(out, think)
        toolbox.write(out)
    names = {call.id: call.function.name for message in messages for call in message.tool_calls or () if call.id}
    images = ImageTags()
    for i, message in enumerate(out.messages(messages)):
        content = images.add(message)
        if message.role == "user":
            out.show("content", "<|start|>user<|message|>", content, _END_TURN)
        elif message.role == "assistant":
            _write_answer(out, message, content, _END_MESSAGE if roles[i + 1] == "assistant" else _END_TURN)
        elif message.role == "tool":
            key = "tool_name" if message.tool_name else "tool_call_id"
            name = message.tool_name or names.get(message.tool_call_id, message.tool_call_id)
            out.show(key, "<|start|>tool ", name)
            out.show(key, '<|message|><tool_output name="', name)
            out.show("content", '">\n', content, f"\n</tool_output>{_END_TURN}")
        elif message.role == "system":
            for wording, rewording in _REWORDINGS.items():
                content = content.replace(wording, rewording)
            out.show("content", _SYSTEM, content)
            if "reasoning strength" not in to_lower(content):
                _write_strength(out, think)
            toolbox.write(out)
    out.write("<|start|>assistant")


def _write_strength(out: Prompt, think: Think) -> None:
    out.write("\n\nReasoning strength: ")
    out.show_think(think if isinstance(think, str) else "none" if think is False else "high")
    out.write(".")


class _Toolbox:
    """The end of every system message: the tools, and the recipients that the model may address."""

    def __init__(self, tools: Sequence[Tool], copies: int) -> None:
        self._tools = tools
        self._schemas = [_schema(tool.function) for tool in tools]
        check_size(copies * sum(map(len, self._schemas)))
        namespaces = dict.fromkeys(tool.function.name.partition(".")[0] for tool in tools)
        self._metadata = "".join([unescaped_json({"name": name, "description": ""}) + "\n" for name in namespaces])
        self._recipients = "".join([f'"{name}.*", ' for name in namespaces])

    def write(self, out: Prompt) -> None:
        if self._tools:
            out.write(_INTRODUCTION)
            out.write(f"{self._metadata}// Function schemas")
            for place, _ in enumerate(out.tools(self._tools)):
                out.show("function", "\n", self._schemas[place])
            out.write(_EXAMPLE)
        out.write(f'\n\n# Valid recipients: "self", {self._recipients}"user".{_END_TURN}')


def _schema(function: ToolFunction) -> str:
    parameters = function.parameters
    entry = {"name": function.name, "description": function.description, "parameters": parameters_json(parameters)}
    return unescaped_schema(entry, parameters)


def _write_answer(out: Prompt, message: Message, content: str, after_calls: str) -> None:
    """The content of an answer with calls is not shown."""
    if message.thinking:
        out.show("thinking", "<|start|>assistant to=self<|message|>", message.thinking, _END_MESSAGE)
    if not message.tool_calls:
        if content or not message.thinking:
            out.show("content", "<|start|>assistant to=user<|message|>", content, _END_TURN)
        return
    for count, call in enumerate(out.calls(message), 1):
        out.show("function.name", "<|start|>assistant to=", call.function.name)
        out.show("function.name", '<|message|><atem:function_calls>\n<atem:invoke name="', call.function.name)
        listed = [
            f'<atem:parameter name="{key}">{bare_value(out, value, unescaped_json)}</atem:parameter>\n'
            for key, value in arguments(call).items()
        ]
        out.show("function.arguments", '">\n', "".join(listed), "</atem:invoke>\n</atem:function_calls>")
        out.write(_END_MESSAGE if count < len(message.tool_calls) else after_calls)
