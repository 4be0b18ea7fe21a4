"""Turn a project's jupytext file into its starter notebook, which has no stored outputs."""

from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from tools.lesson_source import NOTEBOOKS, as_notebook, repository_setting
from tools.setup_cell import setup_cell

PROJECTS = NOTEBOOKS / "projects"


def starter_sources() -> list[Path]:
    """Return every starter's source file, in order."""
    return sorted((PROJECTS / "source").glob("[0-9][0-9]_*.py"))


def starter_path(source: Path) -> Path:
    """Return where a starter's notebook is kept."""
    return PROJECTS / f"{source.stem}.ipynb"


def render_starter(source: Path) -> NotebookNode:
    """Return a starter's notebook, with the lessons' set-up cell after its opening."""
    cells = []
    for cell in jupytext.read(source, fmt="py:percent").cells:
        new_cell = new_code_cell if cell.cell_type == "code" else new_markdown_cell
        tags = cell.metadata.get("tags")
        cells.append(new_cell(cell.source, metadata={"tags": tags} if tags else {}))
    cells.insert(1, new_code_cell(setup_cell(repository_setting()), metadata={"tags": ["setup"]}))
    return as_notebook(cells, project=source.stem)
