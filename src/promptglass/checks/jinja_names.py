"""The variables that a chat template counts on and never gets."""

from __future__ import annotations

from jinja2 import nodes

from promptglass.errors import Position
from promptglass.jinja.engine.functions import FUNCTIONS
from promptglass.jinja.engine.program import Program
from promptglass.jinja.engine.source import Source
from promptglass.jinja.variables import SUPPLIED


def unknown_variables(source: str) -> dict[str, Position]:
    """Each with its first use. One that the template sets or tests anywhere is an option of its own, and left out."""
    program = Program(Source(source))
    known = {*SUPPLIED, *FUNCTIONS, "loop", "caller"}
    read: dict[str, Position] = {}
    pending: list[tuple[nodes.Node, bool]] = [(node, False) for node in reversed(program.tree.body)]
    while pending:
        node, may_be_undefined = pending.pop()
        if isinstance(node, nodes.Macro) or (isinstance(node, nodes.Name) and (may_be_undefined or node.ctx != "load")):
            known.add(node.name)
        elif isinstance(node, nodes.Name):
            read.setdefault(node.name, program.source.position(*program.tree.tokens.spans[node.lineno]))
        part = _tolerant_part(node)
        pending += [(child, may_be_undefined or child is part) for child in node.iter_child_nodes()][::-1]
    return {name: position for name, position in read.items() if name not in known}


def _tolerant_part(node: nodes.Node) -> nodes.Node | None:
    """The child that this node tests or sets, and so does not need to be there."""
    if isinstance(node, nodes.Assign | nodes.AssignBlock | nodes.For):
        return node.target
    if isinstance(node, nodes.If | nodes.CondExpr):
        return node.test
    if isinstance(node, nodes.Test) or (isinstance(node, nodes.Filter) and node.name in ("default", "d")):
        return node.node
    return node.left if isinstance(node, nodes.Or | nodes.And) else None
