"""Decide where each block of a slide goes, and refuse a slide that does not fit."""

import re
from dataclasses import dataclass, replace

from tools.slides import equations, measure
from tools.slides.inline import Run, runs
from tools.slides.lettering import Lettering, letter
from tools.slides.model import (
    SMALLEST,
    Block,
    Code,
    Equation,
    Picture,
    Slide,
    SlideError,
    Table,
    Text,
)
from tools.slides.theme import BODY_SIZE, COVER_SIZE, COVER_TITLE, HEADLINE_SIZE, INDENT, Box, frame

GAP, GUTTER, PADDING, CELL_PADDING = 18, 28, 12, 6
# Sizes of text, code and tables, and formulas. A slide gets the first that fits.
_SCALES = [(28, 24, 40), (BODY_SIZE, 22, 36), (BODY_SIZE, 20, 32), (22, SMALLEST, 29)]
_MOST_ZOOM, _LEAST_HEIGHT = 2.6, 100


@dataclass
class Placed:
    """A block and its box. A table also has its columns and rows, and a figure its labels."""

    block: Text | Code | Table | Picture
    box: Box
    size: float = 0
    widths: tuple[float, ...] = ()
    heights: tuple[float, ...] = ()
    labels: tuple[Lettering, ...] = ()


def spacing(size: float) -> float:
    """Return the space between paragraphs. Only a slide with room to spare has large text."""
    return size * (0.9 if size > BODY_SIZE else 0.55)


def item(paragraph: str) -> tuple[str, str]:
    """Split a paragraph into its list marker ("-", a number or "") and its text."""
    marker = re.match(r"(-|\d+(?=\.))\.? ", paragraph)
    return (marker[1], paragraph[marker.end() :]) if marker else ("", paragraph)


def cell_runs(table: Table, row: int, column: int) -> list[Run]:
    """Return the runs of a table's cell. The header is bold."""
    text = table.rows[row][column]
    found = runs(text) if table.markdown else [Run(text)]
    return [replace(run, bold=True) for run in found] if row == 0 else found


def place(slide: Slide) -> list[Placed]:
    """Return every block of a slide in its place, in reading order."""
    heading, body = frame(slide.activity)
    size = COVER_SIZE if heading == COVER_TITLE else HEADLINE_SIZE
    headline = [replace(run, bold=True) for run in runs(slide.headline)]
    if measure.height(headline, size, heading.width) > heading.height:
        raise SlideError("The headline must fit on one line: about 60 characters.")
    if heading == COVER_TITLE:
        (question,) = _sized(slide.blocks[0], body.width, _SCALES[0])
        if len(slide.blocks) > 1 or question.box.height > body.height:
            raise SlideError("The title slide has room for the lesson's question and little more.")
        return [replace(question, box=body)]
    pictured = any(isinstance(block, Picture) for block in slide.blocks)
    *roomy, tightest = _SCALES[2:] if pictured else _SCALES
    for scale in roomy:
        try:
            return _columns(slide, body, scale)
        except SlideError:
            continue
    return _columns(slide, body, tightest)


def _columns(slide: Slide, body: Box, scale: tuple[int, int, int]) -> list[Placed]:
    if len(slide.columns) == 1:
        return _stack(slide.columns[0], body, scale)
    room = body.width - GUTTER
    # A lone picture takes the width that it has at full height, up to two thirds of the slide.
    wants = [
        min(column[0].width * body.height / column[0].height, room * 0.68)
        if len(column) == 1 and isinstance(column[0], Picture)
        else 0
        for column in slide.columns
    ]
    left = room * wants[0] / sum(wants) if all(wants) else wants[0] or room - (wants[1] or room / 2)
    left = room * slide.left_share if slide.left_share else left
    boxes = (
        body._replace(width=left),
        body._replace(left=body.left + left + GUTTER, width=room - left),
    )
    return [
        placed
        for column, box in zip(slide.columns, boxes, strict=True)
        for placed in _stack(column, box, scale)
    ]


def _stack(blocks: list[Block], box: Box, scale: tuple[int, int, int]) -> list[Placed]:
    """Stand blocks one above another. Pictures share the height that the others leave."""
    stack = [placed for block in blocks for placed in _sized(block, box.width, scale)]
    pictures = [placed for placed in stack if not placed.size]
    spare = box.height - GAP * (len(stack) - 1) - sum(p.box.height for p in stack if p.size)
    wanted = sum(placed.box.height for placed in pictures)
    if (over := min(wanted, _LEAST_HEIGHT * len(pictures)) - spare) > 0:
        raise SlideError(f"It is {over:.0f} points too tall. Cut it, or make two slides of it.")
    for placed in pictures:
        shrink = min(1, spare / wanted)
        placed.box = Box(0, 0, placed.box.width * shrink, placed.box.height * shrink)
    spare = max(0, spare - wanted)
    extra = min(spare / (len(stack) + 1), GAP)
    top = box.top + (spare - extra * (len(stack) - 1)) * 0.4
    for placed in stack:
        left = box.left + (box.width - placed.box.width) / 2
        placed.box = placed.box._replace(left=left, top=top)
        top += placed.box.height + GAP + extra
        if isinstance(placed.block, Picture) and placed.block.labels:
            # Its labels have grown, and may take a little of the gaps above and below.
            high = max(box.top, placed.box.top - GAP / 3)
            low = min(box.top + box.height, placed.box.top + placed.box.height + GAP / 3)
            room = box._replace(top=high, height=low - high)
            placed.box, placed.labels = letter(placed.block, placed.box.width, room)
    return stack


def _sized(block: Block, room: float, scale: tuple[int, int, int]) -> list[Placed]:
    """Return a block with its width and height. Only a picture, which can shrink, has no size."""
    text, fixed, formula = scale
    if isinstance(block, Text):
        height = spacing(text) * (len(block.paragraphs) - 1)
        for marker, words in map(item, block.paragraphs):
            height += measure.height(runs(words), text, room - INDENT * bool(marker))
        return [Placed(block, Box(0, 0, room, height), text)]
    if isinstance(block, Equation):
        drawn = equations.pictures(block.latex, room, formula)
        return [Placed(each, Box(0, 0, each.width, each.height), formula) for each in drawn]
    if isinstance(block, Picture):
        zoom = min(room / block.width, _MOST_ZOOM)
        return [Placed(block, Box(0, 0, block.width * zoom, block.height * zoom))]
    return [_code(block, room, fixed) if isinstance(block, Code) else _table(block, room, fixed)]


def _code(code: Code, room: float, largest: int) -> Placed:
    lines = [[Run(line, code=True)] for line in code.lines]
    if not lines:
        raise SlideError("It shows no lines.")
    widest = max(lines, key=lambda line: measure.width(line, 1))
    size = min(largest, int((room - 2 * PADDING) / max(measure.width(widest, 1), 1)))
    if size < SMALLEST:
        most = int((room - 2 * PADDING) / measure.width([Run("x", code=True)], SMALLEST))
        raise SlideError(f"This line is too long, as {most} characters fit: {widest[0].text}")
    height = sum(measure.height(line, size, room) for line in lines) + 2 * PADDING
    return Placed(code, Box(0, 0, room, height), size)


def _table(table: Table, room: float, size: int) -> Placed:
    count = len(table.rows[0])
    cells = [[cell_runs(table, r, c) for c in range(count)] for r in range(len(table.rows))]
    columns = list(zip(*cells, strict=True))
    sides = 2 * PADDING
    most = [max(measure.width(cell, size) for cell in column) + sides for column in columns]
    least = [
        max(measure.width(word, size) for cell in column for word in measure.words(cell)) + sides
        for column in columns
    ]
    if sum(least) > room:
        raise SlideError("The table is too wide. Pick some of it with columns=.")
    if sum(most) <= room:
        widths = [wide * min(1.3, room / sum(most)) for wide in most]
    else:
        share = (room - sum(least)) / (sum(most) - sum(least))
        widths = [low + (high - low) * share for low, high in zip(least, most, strict=True)]
    heights = [
        max(
            measure.height(cell, size, wide - sides) for cell, wide in zip(row, widths, strict=True)
        )
        + 2 * CELL_PADDING
        for row in cells
    ]
    return Placed(table, Box(0, 0, sum(widths), sum(heights)), size, tuple(widths), tuple(heights))
