"""Turn a lesson's jupytext file into its two notebooks. docs/contributing.md has the format."""

import ast
import re
import textwrap
import tomllib
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hodl.course import editions
from hodl.course.exercises.gather import NotSelfContained, bindings, exercise_used, gather
from hodl.course.exercises.registry import find
from tools.setup_cell import setup_cell

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = ROOT / "notebooks"
# nbval compares every output exactly, except those of cells with one of these tags.
VARYING_TAGS = {"claims", "download", "train", "varies"}
TAGS = VARYING_TAGS | {"given", "imports", "raises-exception"}

_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION", re.M | re.S)


def sources() -> list[Path]:
    """Return every lesson's source file, in order."""
    return sorted((NOTEBOOKS / "source").glob("[0-9][0-9]_*.py"))


def notebook_path(source: Path, *, solved: bool) -> Path:
    """Return where a lesson's learner or solution notebook is kept."""
    return (NOTEBOOKS / "solutions" if solved else NOTEBOOKS) / f"{source.stem}.ipynb"


def repository_setting() -> str:
    """Return the project's public address from pyproject.toml; empty until it has one."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return settings["tool"]["hodl"]["repository"]


def digest(notebook: NotebookNode) -> str:
    """Return a fingerprint of the cells' text, which running them does not change."""
    return editions.digest(notebook.cells)


def is_claims(cell: NotebookNode) -> bool:
    """Say whether this cell guards the text's claims. Only the build and the tests run those."""
    return "claims" in cell.metadata.get("tags", [])


def is_slide(cell: NotebookNode) -> bool:
    """Say whether this cell holds slides. Only the lesson's deck has those."""
    return cell.cell_type == "markdown" and "slide" in cell.metadata.get("tags", [])


def render(
    source: Path, *, solved: bool, repository: str | None = None, claims: bool = False
) -> NotebookNode:
    """Return the learner's or the solution notebook of a lesson, without outputs."""
    repository = repository_setting() if repository is None else repository
    written = jupytext.read(source, fmt="py:percent").cells
    opening, *rest = (cell for cell in written if not is_slide(cell))
    badge = _colab_badge(repository, notebook_path(source, solved=solved))
    cells = [
        new_markdown_cell(opening.source + badge),
        new_code_cell(setup_cell(repository), metadata={"tags": ["setup"]}),
    ]
    ids: list[str] = []
    figures = 0
    remaining = iter(rest)
    for cell in remaining:
        if id := cell.metadata.get("exercise"):
            ids.append(id)
            number = f"{int(source.stem[:2])}.{len(ids)}"
            cells += _exercise(id, number, cell, next(remaining), next(remaining), solved, cells)
        elif "caption" in cell.metadata.get("tags", []):
            figures += 1
            text = f"**Figure {int(source.stem[:2])}.{figures}.** {cell.source}"
            cells.append(new_markdown_cell(text, metadata={"tags": ["caption"]}))
        elif claims or not is_claims(cell):
            cells.append(_plain(cell))
    for cell in cells:
        if solved and cell.cell_type == "markdown":  # These notebooks are one folder down.
            cell.source = re.sub(r"\]\((?!https?:)([^)]+\.md)", r"](../\1", cell.source)
    return as_notebook(cells, lesson=source.stem)


def as_notebook(cells: list[NotebookNode], **about: str) -> NotebookNode:
    """Number the cells, and return their notebook. `about` says what it is, in its metadata."""
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index:03}"
    notebook = new_notebook(cells=cells)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "hodl": about | {"digest": digest(notebook)},
    }
    return notebook


def _plain(cell: NotebookNode) -> NotebookNode:
    tags = list(cell.metadata.get("tags", []))
    if cell.cell_type == "markdown":
        if tags not in ([], ["reveal"]):
            raise ValueError(
                f'Unknown tags {tags} on a markdown cell. Use "caption", "reveal" or "slide".'
            )
        fold = "<details><summary>Run the cell, then open this</summary>\n\n{}\n\n</details>"
        return new_markdown_cell(fold.format(cell.source) if tags else cell.source)
    if unknown := set(tags) - TAGS:
        raise ValueError(f"Unknown cell tags {sorted(unknown)}. Use {sorted(TAGS)}.")
    # What `use` says depends on the files beside the notebook.
    if VARYING_TAGS & set(tags) or any(map(exercise_used, bindings(cell.source))):
        tags.append("nbval-ignore-output")
    return new_code_cell(cell.source, metadata={"tags": tags} if tags else {})


def _exercise(
    id: str,
    number: str,
    task: NotebookNode,
    code: NotebookNode,
    why: NotebookNode,
    solved: bool,
    above: list[NotebookNode],
) -> list[NotebookNode]:
    exercise = find(id)
    function = re.match(r"(?:def|class) (\w+)", code.source)
    if not (function and _SOLUTION.search(code.source) and "why" in why.metadata.get("tags", [])):
        raise ValueError(
            f"Exercise {id} needs a cell with one function or class that has BEGIN SOLUTION and "
            'END SOLUTION lines, and then a markdown cell tagged "why".'
        )
    body = _SOLUTION.sub(r"\2" if solved else _stub, code.source)
    metadata: dict[str, object] = {"tags": ["exercise"], "exercise": id, "function": function[1]}
    cells = [
        new_markdown_cell(exercise.heading(number) + task.source),
        new_code_cell(f'{body}\n\n\ncheck("{id}", {function[1]})', metadata=metadata),
    ]
    if solved:
        # `hodl assign` puts this in the answer's place.
        cells[1].metadata["starter"] = cells[1].source.replace(
            body, _SOLUTION.sub(_stub, code.source)
        )
        cells[1].metadata["solution"] = {"code": body, "why": " ".join(why.source.split())}
        cells[1].metadata["solution"] |= _needs(id, function[1], body, above)
        cells.append(new_markdown_cell(f"**Why it works.** {why.source}"))
    return cells


def _stub(solution: re.Match[str]) -> str:
    """Return what stands in place of an answer. `__init__` may not return anything."""
    tree = ast.parse(textwrap.dedent(solution[2]))
    returns = any(isinstance(node, ast.Return) for node in ast.walk(tree.body[-1]))
    return f"{solution[1]}{'return ' * returns}...  # Your code here."


def _needs(id: str, name: str, code: str, above: list[NotebookNode]) -> dict[str, object]:
    """Return what a solution needs to run outside its lesson, as the reference."""
    cells = [cell for cell in above if cell.cell_type == "code"]
    used = {each.name: exercise_used(each) for cell in cells for each in bindings(cell.source)}
    given = [c.source for c in cells if {"imports", "given"} & set(c.metadata.get("tags", []))]
    try:
        source = gather(name, [*given, code], used.get)
    except NotSelfContained as error:
        raise ValueError(
            f"Exercise {id}: {error} An answer may use the imports, the cells tagged "
            '"given", and what `use` has returned.'
        ) from None
    if find(id).kept and not all(find(other).kept for other in source.pieces.values()):
        raise ValueError(f"Exercise {id} is kept, so the exercises that it builds on must be too.")
    preamble = "\n".join([*source.imports, *source.definitions[:-1]])
    return {"preamble": preamble, "pieces": source.pieces}


def with_claims(notebook: NotebookNode, source: Path) -> NotebookNode:
    """Put a lesson's guards back into its solution notebook, in place, and return the notebook."""
    for place, cell in enumerate(render(source, solved=True, claims=True).cells):
        if is_claims(cell):
            cell.id = f"claims-{place:03}"
            notebook.cells.insert(place, cell)
    return notebook


def _colab_badge(repository: str, path: Path) -> str:
    # Colab opens notebooks from GitHub alone.
    match = re.fullmatch(r"https://github\.com/(.+?)(?:\.git)?/?", repository)
    if not match:
        return ""
    colab = "https://colab.research.google.com"
    address = f"{colab}/github/{match[1]}/blob/main/{path.relative_to(ROOT).as_posix()}"
    return f"\n\n[![Open in Colab]({colab}/assets/colab-badge.svg)]({address})"
