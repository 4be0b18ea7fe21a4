"""A lesson's page: its stored outputs, with each exercise as the learner first meets it."""

import base64
import io
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from PIL import Image, ImageOps

from hodl.course.exercises.registry import find
from hodl.errors import HodlError
from tools.site.downloads import Downloads
from tools.site.draft import Draft, fenced, folded, plain_markdown, raw

_THUMBNAIL = (640, 320)
# What such a cell printed is a verdict on the worked solutions, and not on the reader's answers.
_JUDGES = re.compile(r"^(?:\w+ = )?(?:use|check|progress)\(", re.M)


@dataclass(frozen=True)
class Lesson:
    """What the home page says about a lesson. `picture` and `explorer` may be empty."""

    page: str
    number: str
    title: str
    question: str
    duration: str
    exercises: int
    picture: str  # The address of a small picture.
    explorer: str  # The HTML of its first attention explorer.


def add(draft: Draft, path: Path, downloads: Downloads) -> Lesson:
    """Add the page of the solution notebook at `path`."""
    notebook, page = nbformat.read(path, as_version=4), f"notebooks/{path.stem}"
    unsolved = downloads.notebooks[f"{page}.ipynb"]
    draft.addresses[draft.root / f"{page}.ipynb"] = f"{page}.html"
    stubs = {cell.metadata.exercise: cell for cell in unsolved.cells if "exercise" in cell.metadata}

    opening, *rest = notebook.cells
    cells = [opening, new_markdown_cell(downloads.panel(path.stem))]
    remaining = iter(rest)
    for cell in remaining:
        if "setup" in cell.metadata.get("tags", []):
            code = fenced("python", cell.source)
            cells.append(new_markdown_cell(folded("The set-up cell", code, "setup")))
        elif id := cell.metadata.get("exercise"):
            if id not in stubs:
                raise HodlError(f"{path.name} is out of date. Run: python run.py build {id[:2]}")
            cells[-1] = new_markdown_cell(_exercise(cells[-1], stubs[id], cell, next(remaining)))
        else:
            if cell.cell_type == "code" and _JUDGES.search(cell.source):
                cell.outputs = []
            cells.append(cell)
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index:03}"
    notebook.cells = cells
    notebook.metadata.language_info.pygments_lexer = "ipython3"
    draft.add_page(page, nbformat.writes(notebook), path, "ipynb")

    explorers = (html for html in _outputs(notebook, "text/html") if "hodl-explorer" in html)
    picture = _thumbnail(notebook)
    return Lesson(
        page,
        number=path.stem[:2],
        title=_first(r"^# (?:\d+ · )?(.+?)$", opening.source) or path.stem,
        question=_first(r"^\*\*(.+?)\*\*", opening.source),
        duration=_first(r"^\*About ([\w ]*?(?:minutes|hours?))", opening.source),
        exercises=len(stubs),
        picture=draft.add_file(f"thumbnails/{path.stem}.webp", picture) if picture else "",
        explorer=next(explorers, ""),
    )


def _first(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.M | re.S)
    return " ".join(match[1].split()) if match else ""


def _outputs(notebook: NotebookNode, kind: str) -> list[str]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.data[kind] for output in outputs if kind in output.get("data", {})]


def _exercise(
    task: NotebookNode, stub: NotebookNode, solved: NotebookNode, why: NotebookNode
) -> str:
    folds = [
        folded(f"Hint {number}", raw(plain_markdown.render(hint)), "hint")
        for number, hint in enumerate(find(solved.metadata.exercise).hints, start=1)
    ]
    answer = fenced("python", solved.metadata.solution.code)
    folds.append(folded("Solution", f"{answer}\n{why.source}", "solution"))
    # In a container the heading opens no section, which would swallow the text after it.
    parts = [task.source, fenced("python", stub.source), '<div class="help">', *folds, "</div>"]
    name = f":name: exercise-{solved.metadata.exercise}"
    return fenced("{container} exercise", "\n\n".join([name, *parts]))


def _thumbnail(notebook: NotebookNode) -> bytes:
    """Return the lesson's figure with the most colours, scaled to fit a card."""
    figures = map(_on_white, _outputs(notebook, "image/png"))
    cards = [ImageOps.pad(figure, _THUMBNAIL, color="white") for figure in figures]
    if not cards:
        return b""
    best, file = max(cards, key=_colourfulness), io.BytesIO()
    best.save(file, "webp", quality=88)
    return file.getvalue()


def _on_white(png: str) -> Image.Image:
    figure = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", figure.size, "white"), figure).convert("RGB")


def _colourfulness(card: Image.Image) -> float:
    # Several hues count for more than a lot of one, or every card would show a blue heat map.
    hue, saturation, _ = card.reduce(4).convert("HSV").split()
    tinted = saturation.point(lambda value: 255 * (value > 20))
    return sum(count**0.4 for count in hue.point(lambda value: value // 32).histogram(tinted))
