"""The last turn of a per-turn template: Ollama runs a copy with everything after `.Response` taken out."""

from __future__ import annotations

from copy import copy

from promptglass.errors import OllamaError, Position
from promptglass.go import nodes
from promptglass.go.nodes import Body, Node, Pipeline, Tree
from promptglass.remarks import Remark

_PANIC = "interface conversion: parse.Node is nil, not *parse.ListNode"


def cut_after_response(tree: Tree) -> Tree:
    """The copy has none of the defined templates either."""
    return Tree(tree.source, {"": _Cutter(tree.source).body(tree.root)})


class _Cutter:
    """Only a `.Response` in an action counts: not `$.Response`, and not one in the head of an if, with or range."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.response: Node | None = None

    def body(self, body: Body) -> Body:
        if self.response:
            position = Position("template", self.source, self.response.start, self.response.end)
            raise OllamaError(500, _PANIC, position, Remark("template.cut-crashes"))
        kept: list[Node] = []
        for node in body.nodes:
            if self.response:
                break
            if isinstance(node, nodes.Action):
                if pipeline := self._pipeline(node.pipeline):
                    kept.append(nodes.Action(node.start, node.end, pipeline))
            elif isinstance(node, nodes.Branch):
                arms = [(head, self.body(arm)) for head, arm in node.arms]
                otherwise = node.otherwise and self.body(node.otherwise)
                kept.append(nodes.Branch(node.start, node.end, node.keyword, arms, otherwise))
            else:
                kept.append(node)
        return Body(body.start, body.end, kept)

    def _pipeline(self, pipeline: Pipeline) -> Pipeline | None:
        """None if one of its commands loses all its operands."""
        shortened = copy(pipeline)
        shortened.commands = []
        for command in pipeline.commands:
            operands = [kept for operand in command.operands if (kept := self._operand(operand))]
            if not operands:
                return None
            shortened.commands.append(nodes.Command(command.start, command.end, operands))
        return shortened

    def _operand(self, node: Node) -> Node | None:
        if isinstance(node, nodes.Field) and "Response" in node.names:
            self.response = self.response or node
            return node
        if self.response:
            return None
        return self._pipeline(node) if isinstance(node, Pipeline) else node
