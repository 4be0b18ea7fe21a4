"""Cut a stored figure down to the part that a slide shows."""

import io
import re
from dataclasses import replace

import numpy as np
from PIL import Image

from tools import figure_parts
from tools.figure_parts import Label
from tools.slides.model import Picture, SlideError

_POINT = figure_parts.DPI / 72  # In pixels.
Edges = tuple[int, int, int, int]  # Left, top, right and bottom.


def figure(
    parts: bytes,
    alt: str,
    *,
    crop: str = "",
    panel: str = "",
    row: str = "",
    without: str = "",
    stretch: str = "1",
) -> Picture:
    """Return a figure with no margin. `crop` is "left,top,right,bottom" in %; a part is "2/3"."""
    drawing, labels = figure_parts.read(parts)
    drawn = np.asarray(drawing).min(axis=-1) < 253  # The palest cell of a matrix is not a gap.
    left, top, right, bottom = _crop(crop or "0,0,100,100", *drawing.size)
    ink = _with(drawn, labels)
    if row:
        top, bottom = (top + end for end in _part(ink[top:bottom, left:right], row))
    if panel:
        left, right = (left + end for end in _part(ink[top:bottom, left:right].T, panel))

    def is_inside(label: Label) -> bool:
        x, y = np.reshape(label.box, (2, 2)).mean(axis=0) * _POINT
        return bool(left <= x <= right and top <= y <= bottom)

    labels = _without(list(filter(is_inside, labels)), without)
    shown = np.zeros_like(drawn)
    shown[top:bottom, left:right] = drawn[top:bottom, left:right]
    rows, columns = (np.flatnonzero(_with(shown, labels).any(axis=axis)) for axis in (1, 0))
    if not rows.size:
        raise SlideError("That part of the figure is blank.")
    width, height = int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1
    part, file = Image.new("RGB", (width, height), "white"), io.BytesIO()
    part.paste(drawing.crop((left, top, right, bottom)), (left - columns[0], top - rows[0]))
    part.save(file, "PNG", compress_level=3)

    scale, corner = (_factor(stretch), 1), np.array([columns[0], rows[0]]) / _POINT

    def moved(points: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(((np.reshape(points, (-1, 2)) - corner) * scale).flat)

    labels = [replace(each, box=moved(each.box), anchor=moved(each.anchor)) for each in labels]
    return Picture(file.getvalue(), width * scale[0] / _POINT, height / _POINT, alt, labels)


def _with(ink: np.ndarray, labels: list[Label]) -> np.ndarray:
    """Return where there is ink, or one of these labels."""
    ink = ink.copy()
    for label in labels:
        left, top, right, bottom = (max(0, round(edge * _POINT)) for edge in label.box)
        ink[top:bottom, left:right] = True
    return ink


def _without(labels: list[Label], pattern: str) -> list[Label]:
    try:
        cut = [replace(each, text=re.sub(f"(?s){pattern}", "", each.text)) for each in labels]
    except re.error as error:
        raise SlideError(f"without={pattern} is no regular expression: {error}.") from None
    if pattern and cut == labels:
        raise SlideError(f"without={pattern} matches no label in that part of the figure.")
    return [each for each in cut if each.text.strip()]


def _factor(stretch: str) -> float:
    if not (re.fullmatch(r"\d(\.\d+)?", stretch) and 0.5 <= float(stretch) <= 2):
        raise SlideError(f"stretch={stretch} must be a number from 0.5 to 2.")
    return float(stretch)


def _crop(crop: str, width: int, height: int) -> Edges:
    problem = SlideError(f"crop={crop} must be left,top,right,bottom in %, such as 0,0,50,100.")
    try:
        left, top, right, bottom = (float(edge) / 100 for edge in crop.split(","))
    except ValueError:
        raise problem from None
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise problem
    return round(left * width), round(top * height), round(right * width), round(bottom * height)


def _part(ink: np.ndarray, part: str) -> tuple[int, int]:
    """Return the ends of one band of rows, cut at the widest gaps near equal shares."""
    which, _, count = part.partition("/")
    if not (which.isdecimal() and count.isdecimal() and 1 <= int(which) <= int(count)):
        raise SlideError(f"{part} must be a part and the number of parts, such as 2/3.")
    blank = ~ink.any(axis=1)
    gaps = np.flatnonzero(np.diff(blank, prepend=False, append=False)).reshape(-1, 2)
    share = len(ink) / int(count)

    def cut(index: int) -> int:
        if index in (0, int(count)):
            return round(index * share)
        near = [
            (b - a, (a + b) // 2) for a, b in gaps if abs((a + b) / 2 - index * share) < share / 3
        ]
        if not near:
            raise SlideError(f"The figure has no gap around part {part}. Use crop= instead.")
        return int(max(near)[1])

    return cut(int(which) - 1), cut(int(which))
