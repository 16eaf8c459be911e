"""Rules for the source that no linter holds."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = [
    *ROOT.glob("*.py"),
    *(
        path
        for layer in ("cogs", "config", "engine", "queries", "render")
        for path in (ROOT / layer).rglob("*.py")
    ),
]
NODES = {
    ".".join(("oddsmith", *path.relative_to(ROOT).with_suffix("").parts)): list(
        ast.walk(ast.parse(path.read_text("utf-8")))
    )
    for path in FILES
}


def test_no_modules_import_each_other_even_late():
    imports = {
        module: {
            name
            for node in nodes
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
            if name in NODES
        }
        for module, nodes in NODES.items()
    }
    assert len(list(TopologicalSorter(imports).static_order())) == len(NODES)
