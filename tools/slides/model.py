"""What a slide holds, before anything is placed. Lengths are in points."""

from dataclasses import dataclass, field

from tools.figure_parts import Label

SMALLEST = 18


class SlideError(Exception):
    """What is wrong with one slide. The build adds which slide it is."""


@dataclass
class Text:
    """Paragraphs in Markdown. One that starts with `- ` or `1. ` is an item of a list."""

    paragraphs: list[str]


@dataclass
class Code:
    """Lines in a fixed-width font: Python, or what a cell printed."""

    lines: list[str]
    python: bool


@dataclass
class Table:
    """Rows of cells, the header first. A stored output is not `markdown`: it stays as it is."""

    rows: list[list[str]]
    markdown: bool = True


@dataclass
class Equation:
    """A displayed formula."""

    latex: str


@dataclass
class Picture:
    """An image file, and its size as it was drawn. A lesson's figure has its `labels` apart."""

    data: bytes
    width: float
    height: float
    alt: str
    labels: list[Label] = field(default_factory=list)


Block = Text | Code | Table | Equation | Picture


@dataclass
class Slide:
    """One slide. `activity` names its layout, and `own` is the text that it does not refer to."""

    headline: str
    columns: list[list[Block]] = field(default_factory=lambda: [[]])
    notes: list[str] = field(default_factory=list)
    activity: str = ""
    left_share: float | None = None
    own: list[str] = field(default_factory=list)
    own_notes: str = ""
    answer: str = ""

    def add(self, block: Block) -> None:
        """Put a block at the foot of the last column. Text joins the text above it."""
        column = self.columns[-1]
        if isinstance(block, Text) and column and isinstance(column[-1], Text):
            column[-1].paragraphs += block.paragraphs
        else:
            column.append(block)

    @property
    def blocks(self) -> list[Block]:
        """Every block of both columns."""
        return [block for column in self.columns for block in column]
