"""What Ollama reads from a template's tree without running it."""

from __future__ import annotations

from collections.abc import Iterator

from promptglass.go import nodes
from promptglass.go.nodes import Body, Branch, Node, Text, Tree, walk
from promptglass.go.strings import SPACE, to_lower


def _visible(roots: Node | list[Body]) -> Iterator[Node]:
    """Ollama's walks never look into `(pipeline).Field`."""
    return walk(roots, lambda node: not isinstance(node, nodes.Chain))


def names_used(tree: Tree) -> set[str]:
    """Every field and variable that is read, in lower case."""
    names: set[str] = set()
    for node in _visible(list(tree.templates.values())):
        if isinstance(node, nodes.Variable):
            names.update(node.names, [node.variable])
        elif isinstance(node, nodes.Field):
            names.update(node.names)
    return set(map(to_lower, names))


def call_without_data(tree: Tree) -> Node | None:
    """A `{{ template "name" }}` with no pipeline, which Go allows and Ollama does not."""
    return next(
        (n for n in walk(tree.templates.values()) if isinstance(n, nodes.TemplateCall) and not n.pipeline), None
    )


def _starts_with(root: Node, name: str) -> bool:
    return any(isinstance(node, nodes.Field) and node.names[0] == name for node in _visible(root))


def thinking_tags(tree: Tree) -> tuple[str, str]:
    """The first and last text of the body around each `.Thinking` in a range over `.Messages`; the last one wins."""
    tags = ["", ""]
    for body in _thinking_bodies(tree.root, over_messages=False):
        for side, node in enumerate((body.nodes[0], body.nodes[-1])):
            if isinstance(node, Text):
                tags[side] = node.text.strip(SPACE)
    return tags[0], tags[1]


def _thinking_bodies(body: Body, over_messages: bool) -> list[Body]:
    found = []
    for node in body.nodes:
        # To Go an `else if` is a body of its own with no text in it, so only a first head counts.
        head, inside = node.arms[0][0] if isinstance(node, Branch) else node, over_messages
        if isinstance(node, Branch) and node.keyword == "range":
            inside = _starts_with(head, "Messages")
        if inside and _starts_with(head, "Thinking"):
            found.append(body)
        for inner in node.bodies() if isinstance(node, Branch) else ():
            found += _thinking_bodies(inner, inside)
    return found


def tool_call_body(tree: Tree) -> Body | None:
    """The body of the first `if` that has `.ToolCalls` among the bare operands of its head."""
    bodies = [
        body
        for node in walk(tree.root)
        if isinstance(node, Branch) and node.keyword == "if"
        for head, body in node.arms
        for command in head.commands
        if any(isinstance(operand, nodes.Field) and "ToolCalls" in operand.names for operand in command.operands)
    ]
    return min(bodies, key=lambda body: body.start, default=None)


def tool_call_tag(tree: Tree) -> str:
    """The text that opens that body, up to any brace; `{` where there is none."""
    body = tool_call_body(tree)
    text = _first_text(body) if body else None
    return (text and text.text.replace("\r\n", "\n").partition("{")[0].strip(SPACE)) or "{"


def _first_text(body: Body) -> Text | None:
    for node in body.nodes:
        if isinstance(node, Text) and node.text.strip(SPACE):
            return node
        if isinstance(node, Branch):
            return next(filter(None, [_first_text(inner) for inner in node.bodies()]), None)
        if isinstance(node, nodes.Action):
            break
    return None
