"""Draw a displayed formula as a sharp picture, which looks the same in every program."""

import io
import re
from functools import cache
from xml.etree import ElementTree

import ziamath
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from hodl.course.plots.style import INK
from tools.slides.inline import mathml
from tools.slides.model import SMALLEST, Picture, SlideError

_SCRIPT = 0.7  # No subscript, however deep, is a smaller share of the formula's size.
_SIZES = (40, 36, 32, 29, 26)
_DRAWN_AT, _DPI = 24, 360  # ziamath takes the smallest size as a share of 24 points.
assert _SIZES[-1] * _SCRIPT >= SMALLEST


def parts(latex: str) -> list[str]:
    r"""Return the formulas that stand side by side in one display, between `\qquad`s."""
    return [part.strip() for part in re.split(r"(?:\\qquad\s*)+", latex) if part.strip()]


def pictures(latex: str, width: float, largest: int) -> list[Picture]:
    """Return a formula at the largest size that fits: on one line, or else a line to each part."""
    for lines in ([latex], parts(latex)):
        drawn = [_draw(line) for line in lines]
        for size in _SIZES:
            scale = size / _DRAWN_AT
            if size <= largest and all(each.width * scale <= width for each in drawn):
                return [Picture(p.data, p.width * scale, p.height * scale, p.alt) for p in drawn]
    raise SlideError(f"This formula is too wide. Show a part, or give it the whole width: {latex}")


class _Pen(BasePen):
    """Collects an outline as matplotlib's vertices and codes."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[tuple[tuple[float, float], int]] = []

    def _moveTo(self, point: tuple[float, float]) -> None:
        self.steps.append((point, int(Path.MOVETO)))

    def _lineTo(self, point: tuple[float, float]) -> None:
        self.steps.append((point, int(Path.LINETO)))

    def _curveToOne(self, *points: tuple[float, float]) -> None:
        self.steps += [(point, int(Path.CURVE4)) for point in points]


@cache
def _draw(latex: str) -> Picture:
    mathml(latex)  # Refuses a command that is not known.
    ziamath.config.svg2, ziamath.config.minsizefraction = False, _SCRIPT
    # ziamath sizes brackets and spaces by itself, and has other names for two commands.
    plain = re.sub(r"\\big(?=[()])", "", latex).replace(r"\!", "")
    plain = re.sub(r"\\[lr]Vert", r"\\Vert", plain).replace("{aligned}", "{align*}")
    svg = ElementTree.fromstring(ziamath.Latex(plain, size=_DRAWN_AT).svg())
    left, top, width, height = map(float, svg.attrib["viewBox"].split())
    left, top, width, height = left - 2, top - 2, width + 4, height + 4
    figure = Figure(figsize=(width / 72, height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, left + width), ylim=(top + height, top))
    axes.set_axis_off()
    for element in svg.iter():
        if element.tag.endswith("path") and element.get("d"):
            parse_path(element.attrib["d"], pen := _Pen())
            outline = Path([point for point, _ in pen.steps], [code for _, code in pen.steps])
            axes.add_artist(PathPatch(outline, color=INK, linewidth=0))
        elif element.tag.endswith("rect"):
            x, y, across, down = (float(element.attrib[k]) for k in ("x", "y", "width", "height"))
            axes.add_artist(Rectangle((x, y), across, down, color=INK, linewidth=0))
    figure.savefig(file := io.BytesIO(), dpi=_DPI, transparent=True, format="png")
    return Picture(file.getvalue(), width, height, latex)
