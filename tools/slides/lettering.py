"""Set a figure's labels as text that the back row can read, and refuse labels that collide."""

import re
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from tools.figure_parts import Label
from tools.slides import measure
from tools.slides.inline import Run, runs
from tools.slides.model import SMALLEST, Picture, SlideError
from tools.slides.theme import BODY_SIZE, Box

PITCH = 1.05  # From one line of a label to the next, as a share of its size.
_CLEAR = 0.12  # So much of a line, at its top and at its foot, has no ink.
_ALIGN = {"left": 0, "center": 0.5, "right": 1}


@dataclass
class Lettering:
    """A label on a slide. `box` is where it stands before it turns about its centre."""

    label: Label
    lines: list[list[Run]]
    size: int
    box: Box

    def outline(self) -> Path:
        """Return its corners on the slide."""
        return self._on_slide(Box(0, 0, *self.box[2:]))

    def ink(self) -> Path:
        """Return a rectangle round the letters of each line, on the slide."""
        lines = []
        for place, line in enumerate(self.lines):
            width = measure.width(line, self.size)
            left = (self.box.width - width) * _ALIGN[self.label.align]
            top, height = (place * PITCH + _CLEAR) * self.size, (PITCH - 2 * _CLEAR) * self.size
            lines += [self._on_slide(Box(left, top, width, height))] if width else []
        return Path.make_compound_path(*lines)

    def _on_slide(self, part: Box) -> Path:
        left, top, width, height = self.box
        move = Affine2D().scale(*part[2:]).translate(part.left - width / 2, part.top - height / 2)
        move.rotate_deg(-self.label.angle).translate(left + width / 2, top + height / 2)
        return move.transform_path(Path.unit_rectangle())


def letter(picture: Picture, width: float, room: Box) -> tuple[Box, tuple[Lettering, ...]]:
    """Return where a figure's drawing and labels go. It shrinks from `width` to fit `room`."""
    for zoom in np.arange(1, 0.6, -0.01) * width / picture.width:
        drawing = Box(0, 0, picture.width * zoom, picture.height * zoom)
        labels = [_set(label, zoom) for label in picture.labels]
        corners = np.vstack([(0, 0), drawing[2:], *(each.outline().vertices for each in labels)])
        spare = room[2:] - np.ptp(corners, axis=0)
        if spare.min() > -0.01:
            break
    else:
        raise SlideError("The figure has too little room for its labels.")
    _refuse_collisions(labels)
    across, down = room[:2] + spare / 2 - corners.min(axis=0)

    def moved(box: Box) -> Box:
        return box._replace(left=box.left + across, top=box.top + down)

    return moved(drawing), tuple(replace(each, box=moved(each.box)) for each in labels)


def _set(label: Label, zoom: float) -> Lettering:
    size = min(max(SMALLEST, round(label.size * zoom)), BODY_SIZE)
    lines = [_runs(line, label) for line in label.text.split("\n")]
    if any(piece.code for line in lines for piece in line) and size > label.size * zoom * 1.05:
        # A fixed-width font is as wide as the notebook's, so it has no room to grow.
        lines = [[replace(piece, code=False) for piece in line] for line in lines]
    width, height = max(measure.width(line, size) for line in lines), len(lines) * size * PITCH
    centred = Lettering(label, lines, size, Box(-width / 2, -height / 2, width, height))
    # The anchor keeps its place in the label: a left-aligned one grows to the right.
    low, high, anchor = map(np.array, (label.box[:2], label.box[2:], label.anchor))
    extent = np.ptp(centred.outline().vertices, axis=0)
    x, y = anchor * zoom + ((low + high) / 2 - anchor) / (high - low) * extent
    return replace(centred, box=Box(x - width / 2, y - height / 2, width, height))


def _runs(line: str, label: Label) -> list[Run]:
    """Read a line as matplotlib does: only what stands between dollars is markup."""
    found = []
    for index, part in enumerate(re.split(r"(?<!\\)\$(.+?)(?<!\\)\$", line)):
        if index % 2:
            found += runs("$" + part.replace(r"\mathdefault", "") + "$")
        elif part:
            found.append(Run(part.replace(r"\$", "$"), label.bold, label.italic, label.code))
    return found


def _refuse_collisions(labels: list[Lettering]) -> None:
    inked = [(each.label.text, each.ink()) for each in labels]
    pairs = [
        f"{first!r} and {second!r}"
        for (first, one), (second, other) in combinations(inked, 2)
        if one.intersects_path(other)
    ]
    if pairs:
        raise SlideError(
            f"At {SMALLEST} points, these labels of the figure collide: {'; '.join(pairs[:4])}. "
            "Show a part of it, or use stretch= or without=."
        )
