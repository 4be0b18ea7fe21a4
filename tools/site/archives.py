"""The course as one file, which a downloaded lesson needs: a zip and a wheel."""

import shutil
from pathlib import Path

import nbformat
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from nbformat import NotebookNode

from tools.lesson_source import render
from tools.starters import render_starter

NAME = "hodl-course"
# Named one by one, because a checkout may also hold a learner's lessons or a class's marks.
_FILES = ["README.md", "LICENSE", "HODL.py", "run.py", "pyproject.toml", "requirements*.txt"]
_FOLDERS = ["hodl", "data", "docs", "tests", "tools"]
_NOTEBOOKS = [
    "glossary.md",
    "source/*.py",
    "source/figures",
    "solutions/[0-9][0-9]_*.ipynb",
    "projects/source/*.py",
]


def fresh_notebooks(root: Path) -> dict[str, NotebookNode]:
    """Return the lessons and the starters, by path. Those on disk may hold someone's work."""
    fresh = {}
    for source in sorted(root.glob("notebooks/source/[0-9][0-9]_*.py")):
        fresh[f"notebooks/{source.stem}.ipynb"] = render(source, solved=False)
    for source in sorted(root.glob("notebooks/projects/source/[0-9][0-9]_*.py")):
        fresh[f"notebooks/projects/{source.stem}.ipynb"] = render_starter(source)
    return fresh


def pack(root: Path, notebooks: dict[str, NotebookNode], scratch: Path) -> tuple[Path, Path]:
    """Write the zip and the wheel of the course at `root` into `scratch`, and return them."""
    names = [".gitignore", *_FILES, *_FOLDERS, *(f"notebooks/{name}" for name in _NOTEBOOKS)]
    settings = {"tool": {"hatch": {"build": {"include": [f"/{name}" for name in names]}}}}
    course = scratch / NAME
    # hatchling leaves out what .gitignore names, and needs no git to do so.
    for file in SdistBuilder(str(root), config=settings).recurse_selected_project_files():
        (course / file.relative_path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file.path, course / file.relative_path)
    for name, notebook in notebooks.items():
        (course / name).write_text(nbformat.writes(notebook) + "\n", "utf-8", newline="\n")
    archive = shutil.make_archive(str(course), "zip", scratch, NAME)
    [wheel] = WheelBuilder(str(course)).build(directory=str(scratch), versions=["standard"])
    return Path(archive), Path(wheel)
