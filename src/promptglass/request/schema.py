"""The bodies of /api/chat and /api/generate: which keys Ollama reads, and as which Go types."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from promptglass.request.faults import Mismatch
from promptglass.request.shapes import (
    STRING,
    Anything,
    Custom,
    Fields,
    Integer,
    OrderedMap,
    Scalar,
    Shape,
    Slice,
    Steps,
    Struct,
    Verbatim,
)
from promptglass.request.types import (
    CalledFunction,
    Message,
    Parameters,
    Property,
    Request,
    Tool,
    ToolCall,
    ToolFunction,
)
from promptglass.request.values import STRINGS, decode_image, decode_schema_type, decode_think, decode_unload

ANYTHING = Anything()
BOOLEAN = Scalar(bool, "bool")
INTEGER = Integer()
ARGUMENTS = OrderedMap(ANYTHING)

# The options that Ollama knows, in a request or as a PARAMETER.
OPTION_TYPES = {
    **dict.fromkeys(["num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "draft_num_predict"], "int"),
    **dict.fromkeys(["num_keep", "seed", "num_predict", "top_k", "repeat_last_n"], "int"),
    **dict.fromkeys(["top_p", "min_p", "typical_p", "temperature"], "float"),
    **dict.fromkeys(["repeat_penalty", "presence_penalty", "frequency_penalty"], "float"),
    "use_mmap": "bool",
    "stop": "strings",
}


class _Options(Shape):
    def decode(self, value: Any, earlier: Any, depth: int) -> Any:
        if value is None:
            return None
        if type(value) is not tuple:
            raise Mismatch(value, "map[string]interface {}", "object")
        return (earlier or {}) | ANYTHING.decode(value, None, depth)

    def skipped(self, value: Any, steps: Steps) -> Iterator[Steps]:
        return ((*steps, key) for key, _ in value or () if key not in OPTION_TYPES)


_PROPERTY = Struct(
    Property,
    "api.ToolProperty",
    {
        "type": ("type", Custom(decode_schema_type)),
        "items": ("items", ANYTHING),
        "description": ("description", STRING),
        "enum": ("enum", Slice(ANYTHING, "[]interface {}")),
        "required": ("required", STRINGS),
    },
)
_PROPERTIES = OrderedMap(_PROPERTY)
_PROPERTY.fields |= {
    "anyOf": ("any_of", Slice(_PROPERTY, "[]api.ToolProperty")),
    "properties": ("properties", _PROPERTIES),
}

_PARAMETERS = Struct(
    Parameters,
    "api.ToolFunctionParameters",
    {
        "type": ("type", STRING),
        "$defs": ("defs", ANYTHING),
        "items": ("items", ANYTHING),
        "required": ("required", STRINGS),
        "properties": ("properties", _PROPERTIES),
    },
)
_FUNCTION = Struct(
    ToolFunction,
    "api.ToolFunction",
    {"name": ("name", STRING), "description": ("description", STRING), "parameters": ("parameters", _PARAMETERS)},
)
TOOL = Struct(
    Tool, "api.Tool", {"type": ("type", STRING), "items": ("items", ANYTHING), "function": ("function", _FUNCTION)}
)

_CALLED_FUNCTION = Struct(
    CalledFunction,
    "api.ToolCallFunction",
    {"index": ("index", INTEGER), "name": ("name", STRING), "arguments": ("sent_arguments", ARGUMENTS)},
)
_TOOL_CALL = Struct(ToolCall, "api.ToolCall", {"id": ("id", STRING), "function": ("function", _CALLED_FUNCTION)})
_IMAGES = Slice(Custom(decode_image), "[]api.ImageData")
_MESSAGE = Struct(
    Message,
    "api.Alias",
    {
        **{key: (key, STRING) for key in ("role", "content", "thinking", "tool_name", "tool_call_id")},
        "images": ("images", _IMAGES),
        "tool_calls": ("tool_calls", Slice(_TOOL_CALL, "[]api.ToolCall")),
    },
    own_decoder=True,
)

EVERY_ENDPOINT: Fields = {
    "model": ("model", STRING),
    "stream": (None, BOOLEAN),
    "logprobs": (None, BOOLEAN),
    "top_logprobs": ("top_logprobs", INTEGER),
    "_debug_render_only": (None, BOOLEAN),
}
_NATIVE: Fields = EVERY_ENDPOINT | {
    "format": ("format", Verbatim()),
    "keep_alive": ("unload", Custom(decode_unload)),
    "options": ("options", _Options()),
    "think": ("think", Custom(decode_think)),
    "truncate": ("truncate", Scalar(bool, "bool", pointer=True)),
    "shift": ("shift", Scalar(bool, "bool", pointer=True)),
}
CHAT_BODY = Struct(
    Request,
    "api.ChatRequest",
    _NATIVE
    | {"messages": ("messages", Slice(_MESSAGE, "[]api.Message")), "tools": ("tools", Slice(TOOL, "api.Tools"))},
)
GENERATE_BODY = Struct(
    Request,
    "api.GenerateRequest",
    {
        **_NATIVE,
        **{key: (key, STRING) for key in ("prompt", "suffix", "system", "template")},
        "raw": ("raw", BOOLEAN),
        "images": ("images", _IMAGES),
        "context": ("context", Slice(INTEGER, "[]int")),
    },
)
