"""Keep each stored figure in two parts: the drawing with no text, and its labels as data.

A slide needs larger labels than a notebook does, so it sets them again, as text. A lesson's run
leaves one PNG for each figure, named after the stored picture, with the labels in a text chunk.
"""

import base64
import hashlib
import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from IPython.core.formatters import BaseFormatter
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from nbformat import NotebookNode
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hodl._io.files import COURSE, atomic_write

FOLDER = COURSE / "notebooks" / "source" / "figures"
DPI = 200
_MIME = "application/vnd.hodl.figure-parts"


@dataclass(frozen=True)
class Label:
    """A figure's text. Lengths are in points, from the figure's top left corner."""

    text: str
    box: tuple[float, ...]  # Left, top, right and bottom.
    anchor: tuple[float, ...]  # The point that stays in place when the text grows.
    size: float
    colour: str
    angle: float = 0
    align: str = "center"
    bold: bool = False
    italic: bool = False
    code: bool = False


def _label(text: Text, renderer: Any) -> Label:
    def points(x: float, y: float) -> tuple[float, float]:
        return round(float(x) * 72 / DPI, 1), round(float(renderer.height - y) * 72 / DPI, 1)

    box = Text.get_window_extent(text, renderer)  # An annotation's own would take in its arrow.
    return Label(
        text.get_text(),
        (*points(box.x0, box.y1), *points(box.x1, box.y0)),
        points(*text.get_transform().transform(text.get_unitless_position())),
        float(text.get_fontsize()),
        to_hex(text.get_color()),
        float(text.get_rotation()),
        text.get_horizontalalignment(),
        bold=text.get_fontweight() in ("bold", 700),
        italic=text.get_fontstyle() == "italic",
        code="Mono" in text.get_fontname(),
    )


def separate(figure: Figure) -> bytes:
    """Return a PNG of a figure with no text, cut as a notebook cuts it, that lists the labels."""
    labels: dict[Text, Label] = {}
    draw, surface = Text.draw, None

    def note(text: Text, renderer: Any) -> None:
        nonlocal surface
        if renderer is not surface:  # The passes that only measure come first.
            labels.clear()
            surface = renderer
        if text.get_visible() and text.get_text().strip():
            labels[text] = _label(text, renderer)
        with patch.object(renderer, "draw_text"):
            draw(text, renderer)

    drawn, file, chunks = io.BytesIO(), io.BytesIO(), PngInfo()
    with patch.object(Text, "draw", note):
        figure.savefig(drawn, format="png", dpi=DPI, bbox_inches="tight", facecolor="white")
    chunks.add_itxt("labels", json.dumps([asdict(label) for label in labels.values()]), zip=True)
    # A palette makes the file a third of the size, and this method keeps white pure.
    drawing = Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    drawing.save(file, "PNG", pnginfo=chunks, optimize=True)
    return file.getvalue()


def read(data: bytes) -> tuple[Image.Image, list[Label]]:
    """Return the drawing and the labels in what `separate` made."""
    image = Image.open(io.BytesIO(data))
    return image.convert("RGB"), [Label(**label) for label in json.loads(image.info["labels"])]


def path_of(lesson: str, png: bytes) -> Path:
    """Return the file that has the parts of a figure which a lesson stores as `png`."""
    return FOLDER / lesson[:2] / f"{hashlib.sha256(png).hexdigest()[:12]}.png"


class _Formatter(BaseFormatter):
    # Not `for_type`: matplotlib's inline backend removes what that registers for a figure.
    def __call__(self, shown: object) -> str | None:
        return base64.b64encode(separate(shown)).decode() if isinstance(shown, Figure) else None


def send() -> None:
    """Make this kernel send each figure's parts along with its picture."""
    shell: Any = InteractiveShell.instance()
    shell.display_formatter.formatters[_MIME] = _Formatter()


def store(notebook: NotebookNode) -> None:
    """Move the parts from a notebook's outputs into files, in place of the last run's."""
    lesson = notebook.metadata.hodl.lesson
    outdated = set((FOLDER / lesson[:2]).glob("*.png"))
    for cell in notebook.cells:
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if _MIME in data:
                path = path_of(lesson, base64.b64decode(data["image/png"]))
                with atomic_write(path) as scratch:
                    scratch.write_bytes(base64.b64decode(data.pop(_MIME)))
                outdated.discard(path)
    for path in outdated:
        path.unlink()
