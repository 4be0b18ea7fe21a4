"""Find the submitted notebooks, and read them without trusting their form."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hodl.errors import HodlError


@dataclass(frozen=True)
class Cell:
    """A notebook's cell. `kind` is "code", "markdown" or "raw"."""

    kind: str
    source: str
    metadata: dict[str, Any]


def find_submissions(path: Path) -> tuple[dict[str, Path], list[str]]:
    """Return the notebooks at `path` by their name within it, and the names of the other files."""
    if not path.exists():
        raise HodlError(f"{path} does not exist. Give a notebook, or a folder of notebooks.")
    if not path.is_dir():
        return {path.name: path}, []
    files = files_in(path)
    notebooks = {name: file for name, file in files.items() if may_be_notebook(file, name)}
    if not notebooks:
        raise HodlError(f"There is no notebook in {path}.")
    return notebooks, [name for name in files if name not in notebooks]


def files_in(folder: Path) -> dict[str, Path]:
    """Return the files in a folder and its subfolders, by their name within it."""
    return {file.relative_to(folder).as_posix(): file for file in _walk(folder)}


def read_cells(path: Path) -> list[Cell]:
    """Return a notebook's cells, or raise a HodlError that says why the file is no notebook."""
    try:
        if not path.is_file():
            raise HodlError("It is not a file that can be read.")
        data = path.read_bytes()
    except OSError as error:
        raise HodlError(f"The file cannot be read: {error.strerror}.") from error
    if not data.strip():
        raise HodlError("The file is empty.")
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise HodlError(f"The file is damaged or is no notebook: not JSON ({error}).") from error
    # nbformat would refuse a whole notebook for a fault in an output or an id, which we never read.
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise HodlError("The file is JSON, but not a notebook: it has no list of cells.")
    return [as_cell(cell) for cell in cells if isinstance(cell, dict)]


def as_cell(cell: dict[str, Any]) -> Cell:
    """Return a cell of a notebook's JSON, whatever it lacks."""
    source, metadata = cell.get("source"), cell.get("metadata")
    text = "".join(map(str, source)) if isinstance(source, list) else str(source or "")
    return Cell(str(cell.get("cell_type")), text, metadata if isinstance(metadata, dict) else {})


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        # Jupyter's checkpoints, and what macOS adds to an archive, would be marked as students.
        if path.name.startswith("._") or path.name in (".DS_Store", "__MACOSX"):
            continue
        try:
            if not path.is_dir() or path.is_symlink():
                yield path
            elif not path.name.startswith("."):
                yield from _walk(path)
        except OSError:
            yield path


def may_be_notebook(path: Path, name: str) -> bool:
    """Go by the name, or else by the first bytes: browsers rename a download to .txt or .json."""
    try:
        if name.lower().endswith(".ipynb") or not path.is_file():
            return True
        with path.open("rb") as file:
            return bool(re.match(rb'\W*\{\s*"(cells|nbformat|metadata)"', file.read(100)))
    except OSError:
        return True
