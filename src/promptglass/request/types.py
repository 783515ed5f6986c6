"""A request after decoding. None stands for Go's nil, which prints and encodes differently from empty.

Free-form values (`Json`) are as Go holds them: every number is a float, and the keys of every dict are sorted.
Only `arguments` and `properties` keep the order in which they were sent. Nothing edits these objects once they
are decoded: use `dataclasses.replace`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from promptglass.go.json import OrderedKey
from promptglass.remarks import Remark

Json: TypeAlias = Any
Think: TypeAlias = bool | Literal["low", "medium", "high", "max"] | None

CHAT = "/api/chat"
GENERATE = "/api/generate"
OPENAI_CHAT = "/v1/chat/completions"
ENDPOINTS = (CHAT, GENERATE, OPENAI_CHAT)


def in_order(members: dict[str, Json]) -> dict[str, Json]:
    """Members as Ollama's ordered map writes them, which spells two control characters of a key its own way."""
    if "".join(members).isprintable():
        return members
    return {OrderedKey(key): value for key, value in members.items()}


class NilImage(bytes):
    """An image sent as null: empty, but `null` in JSON."""


@dataclass(slots=True)
class CalledFunction:
    index: int = 0
    name: str = ""
    arguments: dict[str, Json] | None = None
    null_arguments: bool = False
    """Arguments sent as null are written back as `null`, and missing ones as `{}`."""

    @property
    def sent_arguments(self) -> dict[str, Json] | None:
        """The arguments as Ollama reads them from JSON and writes them back."""
        return None if self.null_arguments else in_order(self.arguments or {})

    @sent_arguments.setter
    def sent_arguments(self, arguments: dict[str, Json] | None) -> None:
        self.arguments, self.null_arguments = arguments, arguments is None


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    function: CalledFunction = field(default_factory=CalledFunction)


@dataclass(slots=True)
class Message:
    role: str = ""
    content: str = ""
    thinking: str = ""
    images: list[bytes] | None = None
    tool_calls: list[ToolCall] | None = None
    tool_name: str = ""
    tool_call_id: str = ""
    origin: int | str = 0
    """Its index in the request's `messages`, or else its path: `system`, `prompt`, `model.system`..."""

    @property
    def path(self) -> str:
        return f"messages[{self.origin}]" if isinstance(self.origin, int) else self.origin

    def field_path(self, key: str) -> str:
        """The path of one of its JSON keys. A message made from a plain string has no keys below that string."""
        path = self.path
        return f"{path}.{key}" if path.endswith("]") or key != "content" else path


@dataclass(slots=True)
class Property:
    any_of: list[Property] | None = None
    type: list[str] | None = None
    items: Json = None
    description: str = ""
    enum: list[Json] | None = None
    properties: dict[str, Property] | None = None
    required: list[str] | None = None


@dataclass(slots=True)
class Parameters:
    type: str = ""
    defs: Json = None
    items: Json = None
    required: list[str] | None = None
    properties: dict[str, Property] | None = None


@dataclass(slots=True)
class ToolFunction:
    name: str = ""
    description: str = ""
    parameters: Parameters = field(default_factory=Parameters)


@dataclass(slots=True)
class Tool:
    """The tool at position `i` of a list of tools has the path `tools[i]`."""

    type: str = ""
    items: Json = None
    function: ToolFunction = field(default_factory=ToolFunction)


@dataclass(slots=True)
class Request:
    """The fields of /api/chat and /api/generate that bear on the prompt. /v1 bodies are converted to this."""

    endpoint: str = ""
    text: str = ""
    """The JSON that it was decoded from."""
    notes: tuple[Remark, ...] = ()
    model: str = ""
    messages: list[Message] | None = None
    tools: list[Tool] | None = None
    think: Think = None
    options: dict[str, Json] | None = None
    format: Json = None
    truncate: bool | None = None
    shift: bool | None = None
    top_logprobs: int = 0
    unload: bool | None = None
    """Whether `keep_alive` is zero."""
    prompt: str = ""
    suffix: str = ""
    system: str = ""
    template: str = ""
    raw: bool = False
    images: list[bytes] | None = None
    context: list[int] | None = None
