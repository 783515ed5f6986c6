"""What the page draws over a prompt: where each piece came from, the tokens, and what is dropped or cut."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from promptglass import Position, Result, Span
from promptglass.tokens import why_unknown
from promptglass.web.places import Place, Utf16
from promptglass.web.workspace import Workspace

if TYPE_CHECKING:
    from promptglass.errors import Document
    from promptglass.ollama.context import ContextUse
    from promptglass.ollama.provenance import Provenance

_ROLES = ("system", "user", "assistant", "tool")
_EXCERPT = 200


def trace_of(result: Result, workspace: Workspace, *, with_tokens: bool) -> dict[str, Any]:
    offsets, context, header = Utf16(result.prompt), result.context, result.model.weights.header
    messages = {message.path: message for message in result.messages}
    dropped = [(path, messages[path]) for path in result.dropped]
    written = [token for token in context.tokens if token.start < token.end] if context else []
    return {
        "pieces": _pieces(result, workspace, offsets),
        "declared": _declared(result.model.provenance, workspace),
        "dropped": [{"path": path, "role": it.role, "start": it.content[:_EXCERPT]} for path, it in dropped],
        "context": context and _context(context, workspace, offsets),
        "uncounted": None if context or header is None else workspace.say(why_unknown(header)),
        "special": context and [offsets.range(token.start, token.end) for token in written if token.special],
        "tokens": _tokens(context, offsets) if context and with_tokens else None,
    }


def _pieces(result: Result, workspace: Workspace, offsets: Utf16) -> list[dict[str, Any]]:
    roles = {"system": "system", "prompt": "user", "suffix": "user"}
    roles |= {message.path: message.role if message.role in _ROLES else "other" for message in result.messages}
    document: Document = "chat_template" if result.mode == "chat-template" else "template"

    @functools.cache
    def place(start: int, end: int) -> Place | None:
        return workspace.places.of(result.model.locate(Position(document, result.source or "", start, end)))

    def role(span: Span) -> str | None:
        path = next((field for field in span.fields if not field.endswith(".role")), "")
        return "tools" if path.startswith("tools") else roles.get("".join(path.partition("]")[:2]))

    return [
        {
            "range": offsets.range(span.start, span.end),
            "source": span.source and place(*span.source),
            "fields": span.fields,
            "owner": span.owner,
            "role": role(span),
            "goValue": span.go_value,
        }
        for span in result.spans
    ]


def _declared(provenance: Provenance, workspace: Workspace) -> list[dict[str, Any]]:
    """Where the editor's Modelfile has the model's own SYSTEM and MESSAGEs."""
    modelfile = provenance.modelfile
    if modelfile is None:
        return []
    commands = {f"model.messages[{index}]": command for index, command in enumerate(modelfile.all("message"))}
    if (system := modelfile.last("system")) and system.value and "system" not in provenance.overridden:
        commands["model.system"] = system
    places = {path: workspace.places.of(command.position) for path, command in commands.items()}
    return [{"path": path, "place": place} for path, place in places.items() if place]


def _context(context: ContextUse, workspace: Workspace, offsets: Utf16) -> dict[str, Any]:
    tokens, cut = context.tokens, context.cut
    first, last = _written_part(context)
    names = [
        [f"{context.vocabulary.piece(token.id)} {token.id}" for token in added]
        for added in (tokens[:first], tokens[last:])
    ]
    return {
        "size": context.num_ctx,
        "reason": workspace.say(context.num_ctx_reason),
        "total": context.total,
        "used": context.used,
        "images": context.images,
        "parts": context.parts,
        "cut": cut and offsets.range(cut.start, cut.end),
        "refusal": context.refusal and workspace.problem(context.refusal),
        "before": names[0],
        "after": names[1],
    }


def _written_part(context: ContextUse) -> tuple[int, int]:
    """The slice of the tokens without those that the tokenizer adds at either end."""
    tokens = context.tokens
    first = next((index for index, token in enumerate(tokens) if token.start < token.end), len(tokens))
    last = len(tokens)
    while last > first and tokens[last - 1].special and tokens[last - 1].start == tokens[last - 1].end:
        last -= 1
    return first, last


def _tokens(context: ContextUse, offsets: Utf16) -> list[dict[str, Any]]:
    """A token with no text of its own, such as the second byte of a character, joins the one before."""
    shown: list[dict[str, Any]] = []
    for token in context.tokens[slice(*_written_part(context))]:
        if token.start == token.end:
            shown[-1]["ids"].append(token.id)
        else:
            shown.append({"range": offsets.range(token.start, token.end), "ids": [token.id]})
    return shown
