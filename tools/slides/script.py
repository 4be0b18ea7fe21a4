"""Read the slide cells of a lesson's source. docs/slides.md has the syntax."""

import re
from collections.abc import Iterator
from pathlib import Path

import jupytext

from tools.lesson_source import is_slide
from tools.slides.inline import plain
from tools.slides.lesson import Lesson, markdown_table, one_line
from tools.slides.model import Code, Equation, Slide, SlideError, Table, Text

# Each reference is a method of Lesson. These are its options.
REFERENCES = {
    "figure": ["crop", "row", "panel", "nth", "without", "stretch", "alt"],
    "picture": ["alt"],
    "output": ["lines", "wrap"],
    "code": ["lines"],
    "table": ["rows", "columns"],
    "equation": ["parts"],
    "predict": ["sentences"],
    "question": [],
    "answer": ["sentences"],
    "exercise": ["sentences"],
}
_BLOCK = re.compile(
    r"""^```(?P<language>\w*)\n(?P<code>(?s:.*?))\n```$
    | ^\$\$(?P<latex>(?s:.+?))\$\$$
    | ^\|\|\ *(?P<share>\d*)$
    | (?P<table>(?:^\|.+\|$\n?)+)
    | ^@(?P<reference>.*)
    | ^(?P<text>.+(?:\n\ +\S.*)*)""",
    re.M | re.X,
)


def scripts(source: Path) -> Iterator[str]:
    """Yield the text of each slide. A slide starts at a `# ` line that is not inside code."""
    for cell in filter(is_slide, jupytext.read(source, fmt="py:percent").cells):
        marks = re.finditer(r"^```.*?^```|^# ", cell.source, re.M | re.S)
        starts = sorted({0, *(mark.start() for mark in marks if mark[0] == "# ")})
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            if text := cell.source[start:end].strip():
                yield text


def read(script: str, lesson: Lesson) -> Slide:
    """Return one slide, with everything that it refers to looked up."""
    if not script.startswith("# "):
        raise SlideError('A slide starts with "# " and its headline.')
    shown, _, notes = script.partition("\nNotes:")
    headline, _, body = shown[2:].partition("\n")
    slide = Slide(headline.strip(), own_notes=notes)
    slide.notes = [plain(one_line(part)) for part in notes.strip().split("\n\n") if part]
    if slide.headline == "@title":
        lesson.title(slide)
    for block in _BLOCK.finditer(body):
        if block["code"] is not None:
            slide.add(Code(block["code"].splitlines(), python=block["language"] == "python"))
        elif block["latex"]:
            slide.add(Equation(one_line(block["latex"])))
        elif block["share"] is not None:
            if len(slide.columns) > 1 or not 20 <= int(block["share"] or 50) <= 80:
                raise SlideError('A slide has one "||" at most, with a share from 20 to 80.')
            slide.columns.append([])
            slide.left_share = int(block["share"]) / 100 if block["share"] else None
        elif block["table"]:
            slide.add(Table(markdown_table(block["table"].splitlines())))
        elif block["reference"] is not None:
            _refer(block["reference"], slide, lesson)
        elif text := one_line(block["text"]):
            slide.add(Text([text]))
            slide.own.append(text)
    slide.columns = [[b for b in column if b != Text([])] for column in slide.columns]
    if not all(slide.columns):
        raise SlideError("The slide, or one of its columns, is empty.")
    return slide


def _refer(line: str, slide: Slide, lesson: Lesson) -> None:
    first, *rest = re.split(r" +\| +(?=\w+=)", line.strip())
    name, _, key = first.partition(" ")
    if name not in REFERENCES or not key.strip():
        known = ", ".join(f"@{each}" for each in REFERENCES)
        raise SlideError(f'Cannot read "@{line}". Write one of {known}, and then what to find.')
    options = dict(option.split("=", 1) for option in rest)
    if unknown := set(options) - set(REFERENCES[name]):
        raise SlideError(f"@{name} has no option {min(unknown)}. It has {REFERENCES[name]}.")
    if name == "picture" and "alt" not in options:
        raise SlideError("@picture needs alt=, to say what it shows.")
    getattr(lesson, name)(slide, key.strip(), **options)
