"""Between a request's body and the page's three forms for one: chat, generate, and the whole body."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from promptglass import InputError, Position, Remark

# For each form, the keys of the body and the fields of the page that hold them.
_FIELDS = {
    "chat": {"messages": "messages", "tools": "tools"},
    "generate": {"system": "generateSystem", "prompt": "prompt", "suffix": "suffix"},
}
_LINE_WIDTH = 44


class Part(NamedTuple):
    """Where a field of the page starts in the body. One that is not `verbatim` stands there as a JSON string."""

    field: str
    start: int
    verbatim: bool


class RequestText(NamedTuple):
    text: str
    endpoint: str | None
    parts: list[Part]


def compose(work: Mapping[str, str]) -> RequestText:
    """JSON goes in as typed, never parsed and written again: repeated keys and the spelling of numbers matter."""
    form = work["form"]
    if form not in _FIELDS:
        return RequestText(work["body"], work["endpoint"] or None, [Part("body", 0, verbatim=True)])
    text, parts, separator = "{", [], "\n"
    if think := work["think"]:
        text, separator = f'{{\n"think": {think if think in ("true", "false") else json.dumps(think)}', ",\n"
    verbatim = form == "chat"
    for key, field in _FIELDS[form].items():
        if value := work[field] if not verbatim or work[field].strip() else "":
            text += f'{separator}"{key}": '
            parts.append(Part(field, len(text), verbatim))
            text, separator = text + (value if verbatim else json.dumps(value, ensure_ascii=False)), ",\n"
    return RequestText(text + "\n}", f"/api/{form}", parts)


def require_whole_values(work: Mapping[str, str], request: RequestText) -> None:
    """A stray `}` after the messages would end the body that we write, and Ollama would never see the tools."""
    if work["form"] != "chat":
        return
    for field, start, _ in request.parts:
        try:
            json.loads(work[field])
        except (ValueError, RecursionError) as error:
            # Any other fault is left for the library, which has Ollama's words for it.
            if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data":
                position = Position("request", request.text, start + error.pos, start + len(work[field].rstrip()))
                raise InputError(Remark("sources.not-json", path=field, cause=error.msg), position) from None


def fill_form(body: Mapping[str, Any]) -> dict[str, str]:
    """The fields that show one of our own requests, in the simplest form that can hold it."""
    think = json.dumps(body["think"]).strip('"') if "think" in body else ""
    for form, fields in _FIELDS.items():
        if body.keys() <= {"think", *fields}:
            write = _laid_out if form == "chat" else str
            texts = {field: write(body[key]) if key in body else "" for key, field in fields.items()}
            return {"form": form, "think": think, **texts}
    return whole_body(_laid_out(body))


def whole_body(text: str, endpoint: str | None = None) -> dict[str, str]:
    return {"form": "body", "body": text, "endpoint": endpoint or ""}


def _laid_out(value: Any, indent: str = "", taken: int = 0) -> str:
    """Indented JSON, with whatever is short enough on one line."""
    line = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, dict | list) or (indent and len(indent) + taken + len(line) <= _LINE_WIDTH):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        members = [_laid_out(item, inner) for item in value]
    else:
        members = [f"{json.dumps(key)}: {_laid_out(item, inner, len(key) + 4)}" for key, item in value.items()]
    return f"{line[0]}\n" + ",\n".join(inner + member for member in members) + f"\n{indent}{line[-1]}"
