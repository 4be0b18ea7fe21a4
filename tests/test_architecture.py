"""Imports point down, and no file imports one that imports it, not even for a type."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BASE = {"errors", "_io"}
MODELS = BASE | {"layers", "tokenizers", "lm", "training"}
APPLICATIONS = MODELS | {"datasets", "slots", "flights", "robot", "search"}
MAY_IMPORT = {
    "errors": set(),
    "_compat": set(),
    "_registry": set(),
    "lesson": set(),
    "_io": BASE,
    "datasets": BASE,
    "layers": {"errors"},
    "tokenizers": BASE,
    "training": BASE | {"layers"},
    "lm": MODELS,
    "slots": MODELS | {"datasets"},
    "robot": MODELS,
    "search": MODELS,
    "flights": MODELS | {"datasets", "slots"},
    "course": APPLICATIONS,
    "cli": APPLICATIONS | {"course"},
    "__main__": {"cli"},
}


def import_graph(root):
    """Map each module to those of ours that it imports, anywhere in its file or its stub."""
    files = [*root.glob("hodl/**/*.py"), *root.glob("hodl/**/*.pyi")]
    paths = {file: ".".join(file.relative_to(root).with_suffix("").parts) for file in files}
    graph = {path.removesuffix(".__init__"): set() for path in paths.values()}
    for file, path in paths.items():
        imported = graph[path.removesuffix(".__init__")]
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names} & graph.keys()
            elif isinstance(node, ast.ImportFrom):
                home = resolve_name("." * node.level + (node.module or ""), path.rpartition(".")[0])
                names = [f"{home}.{alias.name}" for alias in node.names]
                imported |= {name if name in graph else home for name in names} & graph.keys()
    return graph


def upward(graph):
    """List the imports that go up or sideways. `hodl` itself is on top: it exports `explore`."""
    part = {module: [*module.split("."), "hodl"][1] for module in graph}
    return [
        f"{module} imports {other}"
        for module in graph.keys() - {"hodl"}
        for other in graph[module]
        if part[other] not in {part[module], *MAY_IMPORT[part[module]]}
    ]


def test_imports_point_down():
    assert upward(import_graph(ROOT)) == []


def test_there_is_no_circle():
    TopologicalSorter(import_graph(ROOT)).prepare()


def test_no_module_is_imported_by_an_old_path():
    from hodl._compat import MOVED

    sources = [*ROOT.glob("hodl/**/*.py"), *ROOT.glob("tools/**/*.py")]
    code = "".join(
        file.read_text("utf-8") for file in [*sources, *ROOT.glob("notebooks/source/*.py")]
    )
    assert [old for old in MOVED if f"from {old} import" in code] == []


def test_a_hidden_import_is_seen(tmp_path):
    (tmp_path / "hodl").mkdir()
    (tmp_path / "hodl/robot.py").write_text("def f():\n    from hodl import slots")
    (tmp_path / "hodl/slots.py").write_text("if TYPE_CHECKING:\n    from .robot import Policy")
    graph = import_graph(tmp_path)
    assert len(upward(graph)) == 2
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()
