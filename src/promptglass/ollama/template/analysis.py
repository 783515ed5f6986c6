"""Which names a template may use where, from the types that the compiler works out."""

from __future__ import annotations

import re

from promptglass.errors import Position, PromptglassError
from promptglass.go import nodes
from promptglass.go.compiler.program import translate
from promptglass.go.errors import TemplateError
from promptglass.go.lexer import tokenize
from promptglass.go.parser import parse
from promptglass.go.strings import replace_invalid
from promptglass.go.types import ANY, INVALID, Type
from promptglass.ollama.template import data
from promptglass.ollama.template.functions import FUNCTIONS, OLLAMA
from promptglass.ollama.template.hints import members, name_hint
from promptglass.remarks import Remark

_CURSOR = "Cursor_"
_MOST_REPAIRS = 8


def unknown_names(tree: nodes.Tree, shape: Type, inserts: bool) -> list[tuple[Position, str, Remark]]:
    """Those asked of a value that is sure to lack them. `inserts` is whether the template also fills in the middle."""
    fallbacks, never_run = _bodies(tree, "not .Messages"), _bodies(tree, "false")
    found = {}
    for node, index, receiver in translate(tree, OLLAMA, shape)[0].lookups:
        name, (start, end) = node.names[index], node.name_range(index)
        is_open = receiver in (ANY, INVALID) or (receiver.kind == "map" and not receiver.fields)
        if is_open or name in members(receiver) or name in receiver.methods:
            continue
        if receiver is shape and inserts and name in data.INSERTION.fields:
            continue
        # Templates keep a branch for an Ollama that gave no .Messages, and show it their tags under `if false`.
        is_legacy = receiver is shape and name in data.TURN.fields
        if any(low <= start < high for low, high in never_run + (fallbacks if is_legacy else [])):
            continue
        found[start] = (Position("template", tree.source, start, end), name, name_hint(receiver, name, shape))
    return [found[start] for start in sorted(found)]


def _bodies(tree: nodes.Tree, condition: str) -> list[tuple[int, int]]:
    """Where the parts stand that run only on this condition."""
    parts = []
    for node in nodes.walk(tree.templates.values()):
        for head, body in node.arms if isinstance(node, nodes.Branch) else ():
            written = str(head).replace("$.", ".")
            if written == condition:
                parts.append((body.start, body.end))
            elif f"not {written}" == condition:
                parts.append((body.end, node.end))
    return parts


def fields_at(source: str, offset: int) -> list[tuple[str, str]]:
    """Put an action with a made-up name at the cursor, and see what that name is asked of."""
    before, opening, action = replace_invalid(source[:offset]).rpartition("{{")
    if not opening or "}}" in action:
        return []
    probe = f"{{{{{_receiver(action)}.{_CURSOR}}}}}"
    tree = _parse_up_to(before + ("{{else}}" if re.match(r"-?\s*else\b", action) else ""), probe)
    if tree is None:
        return []
    shape = data.CONVERSATION if ".Messages" in source and ".Suffix" not in source else data.EVERY_MODE
    lookups = translate(tree, OLLAMA, shape)[0].lookups
    receivers = [receiver for node, index, receiver in lookups if node.names[index] == _CURSOR]
    return list({name: (kind or ANY).name for one in receivers for name, kind in members(one).items()}.items())


def _receiver(action: str) -> str:
    """What the name that is being typed at the end of `action` is asked of."""
    typed = re.match(r"\w*\.((?:\w+\.)*)(\w*\$|\))?", action[::-1])
    if not typed:
        return ""
    start = len(action) - typed.end()
    if typed[2] == ")":
        while start and action.count("(", start) < action.count(")", start):
            start = max(action.rfind("(", 0, start), 0)
    return action[start : len(action) - typed.start(1)]


def _parse_up_to(before: str, probe: str) -> nodes.Tree | None:
    """Close the blocks that are open, and leave out the actions that do not parse."""
    for _ in range(_MOST_REPAIRS):
        kinds = [token.kind for token in tokenize(before) if token.kind != "space"]
        heads = [kinds[index + 1] for index, kind in enumerate(kinds) if kind == "{{"]
        still_open = sum((head in ("if", "with", "range", "define", "block")) - (head == "end") for head in heads)
        try:
            return parse(before + probe + "{{end}}" * still_open, FUNCTIONS)
        except PromptglassError:
            break
        except TemplateError as error:
            start = before.rfind("{{", 0, error.start + 2)
            if start < 0 or error.start > len(before):
                break
            following = before.find("{{", start + 2)
            before = before[:start] + (before[following:] if following >= 0 else "")
    return None
