"""A proof, from a Go template's tree, that dropping early turns leaves the text of the later ones as it was."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from promptglass.go.nodes import Branch, Command, Dot, Jump, Lookup, Node, Pipeline, TemplateCall, Variable, walk

if TYPE_CHECKING:
    from promptglass.ollama.template import GoTemplate

LAST_TURNS = 2
"""How many turns from the end a template may tell apart from the others."""

_MESSAGES = (".Messages", "$.Messages")
_IS_NEAR_END = re.compile(rf"(?:eq|ne|lt|le|gt|ge) \(len \(slice \$\.Messages (\$\w+)\)\) [0-{LAST_TURNS}]")


def writes_turns_apart(template: GoTemplate) -> bool:
    """Whether the prompt is a head, a text for each turn, and a tail, none of which looks at another turn.

    That holds if the messages are reached only by one loop at the top level, and nothing is carried from one of its
    rounds to the next. Anything that the analysis does not know gives False.
    """
    root = template.tree.root
    loops = [node for node in walk(root, _keeps_dot) if isinstance(node, Branch) and _is_over_messages(node, "range")]
    if len(loops) != 1:
        return False
    heading, body = loops[0].arms[0]
    index = heading.variables[0].variable if len(heading.variables) == 2 else None

    def is_position_test(node: Node) -> bool:
        found = isinstance(node, Command) and len(node.operands) == 3 and _IS_NEAR_END.fullmatch(str(node))
        return bool(found and found[1] == index)

    outside = list(walk(root, lambda node: node is not body))
    inside = list(walk(body, lambda node: not is_position_test(node)))
    tests = [node.arms[0][0] for node in outside if isinstance(node, Branch) and _is_over_messages(node, "if")]
    allowed = set(walk([*heading.commands, *tests]))
    if heading.assigns or any(_reaches_messages(node) for node in (*outside, *inside) if node not in allowed):
        return False
    if any(isinstance(node, Dot) for node in _where_dot_is_the_data(root)):
        return False

    outer_names = {name for node in outside if node is not heading for name in _names_set_by(node)}
    for node in inside:
        if isinstance(node, Jump) and node.text == "break":
            return False
        if isinstance(node, Variable) and node.variable == index:
            return False
        names = _names_set_by(node)
        if index in names or (isinstance(node, Pipeline) and node.assigns and not outer_names.isdisjoint(names)):
            return False
    return True


def _keeps_dot(node: Node) -> bool:
    return not isinstance(node, Branch) or node.keyword == "if"


def _is_over_messages(branch: Branch, keyword: str) -> bool:
    heading = branch.arms[0][0]
    # An `if` that keeps the messages in a variable does more than test them.
    if branch.keyword != keyword or (keyword == "if" and heading.variables):
        return False
    return len(heading.commands) == 1 and str(heading.commands[0]) in _MESSAGES


def _reaches_messages(node: Node) -> bool:
    """By name, through the whole of the data, or in ways that we do not follow."""
    return (
        isinstance(node, TemplateCall)
        or (isinstance(node, Lookup) and "Messages" in node.names)
        or (isinstance(node, Variable) and node.variable == "$" and not node.names)
        or "$" in _names_set_by(node)
    )


def _where_dot_is_the_data(root: Node) -> list[Node]:
    """All but the bodies of `range` and `with`. Their `else` keeps the dot."""
    moved = {body for node in walk(root) if isinstance(node, Branch) and not _keeps_dot(node) for _, body in node.arms}
    return list(walk(root, lambda node: node not in moved))


def _names_set_by(node: Node) -> list[str]:
    return [variable.variable for variable in node.variables] if isinstance(node, Pipeline) else []
