"""A template's tree. `str(node)` is its source form, as Go's errors quote it. Nodes are never edited."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence


class Node:
    """Made from the characters `source[start:end]`. Go's errors point at `anchor`."""

    def __init__(self, start: int, end: int) -> None:
        self.start = self.anchor = start
        self.end = end

    def children(self) -> Sequence[Node]:
        return ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


class Word(Node):
    """A node that is just its text."""

    def __init__(self, start: int, end: int, text: str) -> None:
        super().__init__(start, end)
        self.text = text

    def __str__(self) -> str:
        return self.text


class Text(Word):
    """What stands between actions, after trimming."""


class Identifier(Word):
    """The name of a function."""


class Dot(Word):
    pass


class Jump(Word):
    """`break` or `continue`."""

    def __str__(self) -> str:
        return f"{{{{{self.text}}}}}"


class Literal(Word):
    """A string, number, character, boolean or `nil`."""

    def __init__(self, start: int, end: int, text: str, value: str | complex | None) -> None:
        super().__init__(start, end, text)
        self.value = value


class Lookup(Node):
    """Something that ends in the fields `names`: `.A.B`, `$x.A.B` or `(pipeline).A.B`."""

    def __init__(self, start: int, end: int, names: tuple[str, ...]) -> None:
        super().__init__(start, end)
        self.names = names

    def name_range(self, index: int) -> tuple[int, int]:
        """Where one of the names stands, with its dot."""
        start = self.end - sum(len(name) + 1 for name in self.names[index:])
        return start, start + len(self.names[index]) + 1

    def __str__(self) -> str:
        return "".join(f".{name}" for name in self.names)


class Field(Lookup):
    pass


class Variable(Lookup):
    def __init__(self, start: int, end: int, variable: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(start, end, names)
        self.variable = variable

    def __str__(self) -> str:
        return self.variable + super().__str__()


class Chain(Lookup):
    def __init__(self, start: int, end: int, base: Node, names: tuple[str, ...]) -> None:
        super().__init__(start, end, names)
        self.base = base

    def children(self) -> Sequence[Node]:
        return (self.base,)

    def __str__(self) -> str:
        return _as_operand(self.base) + super().__str__()


class Command(Node):
    def __init__(self, start: int, end: int, operands: list[Node]) -> None:
        super().__init__(start, end)
        self.operands = operands

    def children(self) -> Sequence[Node]:
        return self.operands

    def __str__(self) -> str:
        return " ".join([_as_operand(operand) for operand in self.operands])


class Pipeline(Node):
    """`variables := commands`, or with `=` if it `assigns`. The variables are not among its children."""

    def __init__(self, start: int, end: int, variables: list[Variable], assigns: bool, commands: list[Command]) -> None:
        super().__init__(start, end)
        self.variables = variables
        self.assigns = assigns
        self.commands = commands

    def children(self) -> Sequence[Node]:
        return self.commands

    def __str__(self) -> str:
        targets = ", ".join(variable.variable for variable in self.variables)
        stages = " | ".join([command.__str__() for command in self.commands])
        return f"{targets} {'=' if self.assigns else ':='} {stages}" if targets else stages


def _as_operand(node: Node) -> str:
    # Not str(node): recursion through C is costly under WebAssembly.
    return f"({node.__str__()})" if isinstance(node, Pipeline) else node.__str__()


class Action(Node):
    def __init__(self, start: int, end: int, pipeline: Pipeline) -> None:
        super().__init__(start, end)
        self.pipeline = pipeline

    def children(self) -> Sequence[Node]:
        return (self.pipeline,)

    def __str__(self) -> str:
        return f"{{{{{self.pipeline}}}}}"


class TemplateCall(Node):
    """`template`, and the call that a `block` makes."""

    def __init__(self, start: int, end: int, name: str, quoted_name: str, pipeline: Pipeline | None) -> None:
        super().__init__(start, end)
        self.name = name
        self.quoted_name = quoted_name
        self.pipeline = pipeline

    def children(self) -> Sequence[Node]:
        return (self.pipeline,) if self.pipeline else ()

    def __str__(self) -> str:
        return f"{{{{template {self.quoted_name}{f' {self.pipeline}' if self.pipeline else ''}}}}}"


class Body(Node):
    """A run of text and actions, from the end of one delimiting action to the start of the next."""

    def __init__(self, start: int, end: int, nodes: list[Node]) -> None:
        super().__init__(start, end)
        self.nodes = nodes

    def children(self) -> Sequence[Node]:
        return self.nodes

    def __str__(self) -> str:
        return "".join([node.__str__() for node in self.nodes])


class Branch(Node):
    """`if`, `with` or `range`. Each `else if` or `else with` is one more arm, so that long chains stay flat."""

    def __init__(
        self, start: int, end: int, keyword: str, arms: list[tuple[Pipeline, Body]], otherwise: Body | None
    ) -> None:
        super().__init__(start, end)
        self.keyword = keyword
        self.arms = arms
        self.otherwise = otherwise

    def bodies(self) -> list[Body]:
        return [body for _, body in self.arms] + ([self.otherwise] if self.otherwise else [])

    def children(self) -> Sequence[Node]:
        return [node for arm in self.arms for node in arm] + ([self.otherwise] if self.otherwise else [])

    def __str__(self) -> str:
        arms = "{{else ".join([f"{self.keyword} {pipeline}}}}}{body.__str__()}" for pipeline, body in self.arms])
        return "{{" + arms + ("{{else}}" + self.otherwise.__str__() if self.otherwise else "") + "{{end}}"


class Tree:
    """A parsed source. `templates` holds what it defines, and the top level under the empty name."""

    def __init__(self, source: str, templates: dict[str, Body]) -> None:
        self.source = source
        self.templates = templates

    @property
    def root(self) -> Body:
        return self.templates[""]


def walk(roots: Node | Iterable[Node], enter: Callable[[Node], bool] = lambda node: True) -> Iterator[Node]:
    """Every node in source order, parents first, but not the children of those that `enter` turns down."""
    stack = [roots] if isinstance(roots, Node) else list(roots)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if (children := node.children()) and enter(node):
            stack += children[::-1]
