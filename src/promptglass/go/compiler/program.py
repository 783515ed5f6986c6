"""From a tree to a function that runs it."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from promptglass.errors import LimitError
from promptglass.go.compiler.expressions import Dialect
from promptglass.go.compiler.statements import Compiler
from promptglass.go.machine import Machine
from promptglass.go.nodes import Node, Pipeline, Tree, walk
from promptglass.go.types import Type, Value
from promptglass.limits import TEMPLATE_DEPTH
from promptglass.remarks import Remark

Program = Callable[[Machine, list[str], Any], None]
"""Takes a machine, that machine's `out`, and the raw form of the data."""

_PATIENCE = 3


def compile_tree(tree: Tree, dialect: Dialect, data: Type, traced: bool) -> Program:
    """A traced program needs a `Tracer` for its machine."""
    compiler, module = translate(tree, dialect, data, traced)
    try:
        exec(compile(module, "<template>", "exec"), compiler.names.globals)
    except (SyntaxError, RecursionError):
        raise LimitError(Remark("go.too-deep", levels=TEMPLATE_DEPTH)) from None
    main: Program = compiler.names.globals["main"]
    return (lambda machine, out, raw: main(machine, out, Value(data, raw))) if traced else main


def translate(tree: Tree, dialect: Dialect, data: Type, traced: bool = False) -> tuple[Compiler, ast.Module]:
    """Translate until the variables' types have settled."""
    mixed: set[Node] = set()
    attempts = 0
    while True:
        compiler, before = Compiler(tree, dialect, traced, mixed), len(mixed)
        try:
            module = compiler.module(data)
        except RecursionError:
            raise LimitError(Remark("go.too-deep", levels=TEMPLATE_DEPTH)) from None
        if len(mixed) == before:
            return compiler, module
        attempts += 1
        if attempts == _PATIENCE:
            # Each mixed variable can make another so; a long chain of them must not cost a pass apiece.
            bodies = tree.templates.values()
            mixed.update(bodies, *(node.variables for node in walk(bodies) if isinstance(node, Pipeline)))
