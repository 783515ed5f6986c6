"""Imports run one way, as docs/architecture.md draws them."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "src" / "promptglass"

# A part may import only from layers before its own.
LAYERS = [
    {"remarks", "limits", "hidden", "spelling", "markers", "texts"},
    {"errors", "run"},
    {"reading", "processes"},
    {"go", "gguf"},
    {"request", "tokens"},
    {"jinja", "renderers", "curl"},
    {"ollama"},
    {"sources", "samples", "training"},
    {"checks", "datasets"},
    {"verify"},
    {"__init__"},
    {"web"},
    {"cli"},
    {"__main__"},
]
LAYER_OF = {part: number for number, layer in enumerate(LAYERS) for part in layer}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, part, *_ in (f"{name}.".split(".") for name in names):
            if package == "promptglass":
                yield part if part in LAYER_OF else "__init__"


@pytest.mark.parametrize("part", sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}))
def test_imports_run_one_way(part):
    files, name = [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py"), part.removesuffix(".py")
    upward = {
        (path.name, imported)
        for path in files
        for imported in imported_parts(path)
        if imported != name and LAYER_OF[imported] >= LAYER_OF[name]
    }
    assert not upward
