"""The ways in which formats spell JSON values, arguments and tools."""

from __future__ import annotations

import re
from collections.abc import Callable

from promptglass.go.fmt import sprint
from promptglass.go.json import marshal
from promptglass.remarks import Remark
from promptglass.renderers.prompt import Prompt, check_size
from promptglass.request.types import Json, Parameters, ToolCall
from promptglass.request.wire import properties_json

Spelling = Callable[[Json], str]

_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[^"{}\[\],:]+|.')


def spaced_json(value: Json) -> str:
    return _spaced(marshal(value))


def unescaped_json(value: Json) -> str:
    """Spaced, and with `<`, `>` and `&` left as they are."""
    return _spaced(marshal(value, escape_html=False))


def _spaced(text: str) -> str:
    """Put a space after each comma and colon that is outside strings."""
    if '\\"' in text:
        return "".join([token + " " if token in ",:" else token for token in _JSON_TOKEN.findall(text)])
    pieces = text.split('"')
    pieces[::2] = '"'.join(pieces[::2]).replace(",", ", ").replace(":", ": ").split('"')
    return '"'.join(pieces)


def unescaped_schema(value: Json, parameters: Parameters) -> str:
    """`unescaped_json` of a value that ends in these parameters. Their `properties` are escaped all the same."""
    properties = properties_json(parameters.properties)
    head, _, tail = unescaped_json(value).rpartition(unescaped_json(properties))
    return head + spaced_json(properties) + tail


def indented_json(value: Json) -> str:
    """One member a line, four spaces a level."""
    pieces = []
    margin = "\n"
    size = 0
    for token in _JSON_TOKEN.findall(marshal(value)):
        if token in ("{", "["):
            margin += "    "
            token += margin
        elif token in ("}", "]"):
            margin = margin[:-4]
            token = margin + token
        elif token == ",":
            token += margin
        elif token == ":":
            token += " "
        pieces.append(token)
        size += len(token)
        check_size(size)
    return "".join(pieces)


def bare_value(out: Prompt, value: Json, as_json: Spelling = marshal) -> str:
    """A string without quotes, a number as Go prints it, and anything else as JSON."""
    if isinstance(value, str):
        return value
    if not isinstance(value, float):
        return as_json(value)
    if 1e6 <= abs(value) < 1e21:
        out.run.note(Remark("renderers.exponent"))
    # Between these bounds Go's two spellings agree, and JSON's is the quicker to make.
    return marshal(value) if 1e-4 <= abs(value) < 1e6 else sprint(value)


def arguments(call: ToolCall) -> dict[str, Json]:
    return call.function.arguments or {}


def key_value_tags(call: ToolCall, as_json: Spelling, gap: str = "") -> str:
    """Arguments as `<arg_key>` and `<arg_value>` pairs, with `gap` after each tag. Strings have no quotes."""
    pairs = []
    for key, value in arguments(call).items():
        text = value if isinstance(value, str) else as_json(value)
        pairs.append(f"<arg_key>{key}</arg_key>{gap}<arg_value>{text}</arg_value>{gap}")
    return "".join(pairs)


def keyword_arguments(call: ToolCall, as_json: Spelling, comma: str) -> str:
    """Arguments as in a Python call, sorted by name."""
    return comma.join([f"{key}={as_json(value)}" for key, value in sorted(arguments(call).items())])


def quoted_list(names: list[str]) -> str:
    """Names as Python prints a list of them, but with nothing escaped."""
    return "[" + ", ".join([f"'{name}'" for name in names]) + "]"
