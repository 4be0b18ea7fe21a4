"""Find what a slide refers to, in the lesson's text or among its stored outputs."""

import ast
import base64
import json
import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import lxml.html
from PIL import Image

from tools import figure_parts
from tools.lesson_source import ROOT, notebook_path, render
from tools.slides import equations, figures
from tools.slides.inline import plain
from tools.slides.model import Code, Equation, Picture, Slide, SlideError, Table, Text

T = TypeVar("T")
Cell = dict[str, Any]
PREDICT = "**Predict before you run.**"
_QUESTION = re.compile(
    r"^\*\*(\d+)\. (.*?)<details><summary>.*?</summary>(.*?)</details>", re.S | re.M
)


def one_line(text: str) -> str:
    """Return text with single spaces."""
    return " ".join(text.split())


def markdown_table(lines: list[str]) -> list[list[str]]:
    """Return the rows of a table that is written with bars."""
    rows = [re.split(r"(?<!\\)\|", line.strip())[1:-1] for line in lines]
    rows = [row for row in rows if not re.fullmatch(r"[-: ]*--[-: ]*", "".join(row))]
    if len({len(row) for row in rows}) != 1 or not rows[0]:
        raise SlideError("Every row of a table needs the same number of cells, between bars.")
    return [[cell.strip().replace(r"\|", "|") for cell in row] for row in rows]


def pick(items: Sequence[T], choice: str) -> list[T]:
    """Return the items that a choice such as "1-3,5" names: all for "", and none for "none"."""
    if choice in ("", "none"):
        return [] if choice else list(items)
    picked: list[T] = []
    for span in choice.split(","):
        ends = re.fullmatch(r" *(\d+)(?:-(\d+))? *", span)
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= len(items):
            raise SlideError(f'Cannot pick "{choice}". Give numbers from 1 to {len(items)}.')
        picked += items[int(ends[1]) - 1 : int(ends[2] or ends[1])]
    return picked


def _only(kind: str, key: str, candidates: list[tuple[str, T]]) -> T:
    """Return the one candidate whose text holds `key`, or is just `key`."""
    found = [(text, each) for text, each in candidates if one_line(key) in one_line(text)]
    found = [pair for pair in found if one_line(pair[0]) == one_line(key)] or found
    if len(found) == 1:
        return found[0][1]
    listed = "".join(f"\n      {one_line(text)[-90:]}" for text, _ in found or candidates)
    raise SlideError(f'"{key}" must be in exactly one {kind}, and is in {len(found)}:{listed}')


def _sentences(text: str, choice: str) -> list[str]:
    """Return the chosen sentences as one paragraph, or no paragraph."""
    parts = map(one_line, re.split(r"\n(?:-|\d+\.) ", text))  # A list's item is a sentence too.
    found = [each for part in parts for each in re.split(r"(?<=[.?!]) (?=[A-Z*`$(\"])", part)]
    chosen = pick(found, choice)
    return [" ".join(chosen)] if chosen else []


def _data(cell: Cell, kind: str) -> list[str]:
    outputs = [output.get("data", {}) for output in cell.get("outputs", [])]
    return ["".join(data[kind]) for data in outputs if kind in data]


def _printed(cell: Cell) -> str:
    text = ""
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        page = "".join(data.get("text/html", ""))
        if output["output_type"] == "error":
            text += f"{output['ename']}: {output['evalue']}\n"
        elif page and not re.search("<script|<table|<img|hodl-view", page):
            page = re.sub(r"<br ?/?>|</?(div|p|li)\b", lambda tag: "\n" + tag[0], page)
            text += re.sub(r"\n+", "\n", lxml.html.fromstring(page).text_content()).strip() + "\n"
        elif set(data) <= {"text/plain"}:
            text += "".join(output.get("text") or [*data.get("text/plain", ""), "\n"])
    return text.strip("\n")


def _html_table(page: str) -> list[list[str]]:
    """Return the first table of an output. pandas' several rows of headers become one."""
    table = next(lxml.html.fromstring(page).iter("table"))
    grid: dict[tuple[int, int], str] = {}
    lines = list(table.iter("tr"))
    for row, line in enumerate(lines):
        column = 0
        for cell in line.xpath("th|td"):
            while (row, column) in grid:
                column += 1
            for down in range(int(cell.get("rowspan", 1))):
                for across in range(int(cell.get("colspan", 1))):
                    grid[row + down, column + across] = (
                        "" if down else one_line(cell.text_content())
                    )
    columns = range(1 + max(column for _, column in grid))
    rows = [[grid.get((row, column), "") for column in columns] for row in range(len(lines))]
    heads = max(1, len(table.xpath("thead/tr")))
    return [[one_line(" ".join(c)) for c in zip(*rows[:heads], strict=True)], *rows[heads:]]


class Lesson:
    """A lesson as a learner has it, with its stored outputs. Each `@name` is a method."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.cells = render(source, solved=False, repository="").cells
        self.prose = "\n\n".join(c.source for c in self.cells if c.cell_type == "markdown")
        stored = json.loads(notebook_path(source, solved=True).read_text(encoding="utf-8"))
        self.stored: list[Cell] = [
            cell | {"source": "".join(cell["source"])}
            for cell in stored["cells"]
            if not {"exercise", "setup"} & set(cell["metadata"].get("tags", []))
        ]
        self.number, self.name = self.prose.splitlines()[0].lstrip("# ").split(" · ", 1)

    def everything(self) -> str:
        """Return all the text that a learner who runs the lesson sees."""
        outputs = [_printed(cell) + "".join(_data(cell, "text/plain")) for cell in self.stored]
        return "\n".join([*(cell.source for cell in self.cells), *outputs])

    def _cell(self, kind: str, key: str, has: Callable[[Cell], object]) -> Cell:
        return _only(kind, key, [(cell["source"], cell) for cell in self.stored if has(cell)])

    def title(self, slide: Slide) -> None:
        """Make this the title slide, with the lesson's name and its opening question."""
        question = re.search(r"^\*\*(.+?)\*\*", self.cells[0].source, re.M | re.S)
        slide.headline, slide.activity = self.name, "Title Slide"
        slide.add(Text([one_line(question[1])] if question else []))

    def figure(self, slide: Slide, key: str, nth: str = "1", alt: str = "", **part: str) -> None:
        """Show a figure that a cell drew. Its caption is the alternative text."""
        cell = self._cell("cell with a figure", key, lambda cell: _data(cell, "image/png"))
        after = self.stored[self.stored.index(cell) + 1]
        caption = plain(after["source"]) if "caption" in after["metadata"].get("tags", []) else ""
        png = base64.b64decode(pick(_data(cell, "image/png"), nth)[0])
        parts = figure_parts.path_of(self.source.stem, png)
        if not parts.exists():
            again = f"python run.py build {self.number} --rerun"
            raise SlideError(f"The figure's drawing and labels are not on file. Run: {again}")
        slide.add(
            figures.figure(parts.read_bytes(), alt or caption or plain(slide.headline), **part)
        )
        slide.notes += [caption] if caption else []

    def picture(self, slide: Slide, key: str, alt: str) -> None:
        """Show an image file of the repository. An animated GIF plays in the slide show."""
        try:
            with Image.open(ROOT / key) as image:
                slide.add(Picture((ROOT / key).read_bytes(), *image.size, alt))
        except OSError as error:
            raise SlideError(f"Cannot read the picture {key}: {error}") from None

    def output(self, slide: Slide, key: str, lines: str = "", wrap: str = "") -> None:
        """Show what a cell printed, with long lines broken at `wrap` characters."""
        shown = pick(_printed(self._cell("cell that prints", key, _printed)).splitlines(), lines)
        if wrap:
            if not wrap.isdecimal() or not int(wrap):
                raise SlideError(f"wrap={wrap} must be a number of characters.")
            shown = [part for line in shown for part in textwrap.wrap(line, int(wrap)) or [""]]
        slide.add(Code(textwrap.dedent("\n".join(shown)).splitlines(), python=False))

    def code(self, slide: Slide, key: str, lines: str = "") -> None:
        """Show a cell's code as the learner gets it. Line 1 is the line that holds `key`."""
        cells = [(cell.source, cell.source) for cell in self.cells[2:] if cell.cell_type == "code"]
        every = _only("code cell", key, cells).splitlines()
        start = next((i for i, line in enumerate(every) if one_line(key) in one_line(line)), 0)
        shown = textwrap.dedent("\n".join(pick(every[start:], lines)))
        slide.add(Code(shown.splitlines(), python=True))

    def table(self, slide: Slide, key: str, rows: str = "", columns: str = "") -> None:
        """Show a table of the lesson's text, or one that a cell displayed."""
        tables = [
            (text, Table(markdown_table(text.splitlines())))
            for text in re.findall(r"(?:^\|.*\|\n)+", self.prose + "\n", re.M)
            if "--" in text
        ]
        for cell in self.stored:
            pages = [p for p in _data(cell, "text/html") if "<table" in p and "hodl-view" not in p]
            tables += [(cell["source"], Table(_html_table(p), markdown=False)) for p in pages[:1]]
        table = _only("table, or cell with a table", key, tables)
        head, *body = table.rows
        slide.add(Table([pick(row, columns) for row in [head, *pick(body, rows)]], table.markdown))

    def equation(self, slide: Slide, key: str, parts: str = "") -> None:
        """Show one of the lesson's displayed formulas."""
        formulas = dict.fromkeys(map(one_line, re.findall(r"\$\$(.+?)\$\$", self.prose, re.S)))
        latex = _only("formula", key, [(formula, formula) for formula in formulas])
        slide.add(Equation(r" \qquad ".join(pick(equations.parts(latex), parts))))

    def predict(self, slide: Slide, key: str, sentences: str = "") -> None:
        """Ask a prediction. The lesson's answer goes into the next slide's notes."""
        prompts = [
            (prompt, (place, prompt))
            for place, cell in enumerate(self.cells)
            for prompt in re.findall(re.escape(PREDICT) + r"(.*?)(?:\n\n|\Z)", cell.source, re.S)
        ]
        place, prompt = _only("prediction", key, prompts)
        slide.activity = "Predict"
        slide.add(Text(_sentences(prompt, sentences)))
        slide.notes.append(f"The lesson asks: {plain(one_line(prompt))}")
        for cell in self.cells[place + 1 :]:
            if PREDICT in cell.source:
                break
            if reveal := re.match(
                r"<details><summary>Run.*?</summary>(.*)</details>", cell.source, re.S
            ):
                slide.answer = f"The lesson's answer: {plain(one_line(reveal[1]))}"
                break

    def _question(self, key: str) -> tuple[str, str]:
        found = _QUESTION.findall(self.prose.partition("## Test yourself")[2])
        _, question, answer = pick(found, key if key.isdecimal() else f"{key}?")[0]
        return one_line(question.replace("**", "")), one_line(answer)

    def question(self, slide: Slide, key: str) -> None:
        """Ask a "Test yourself" question. Its answer goes into the notes."""
        question, answer = self._question(key)
        slide.activity = "Test yourself"
        slide.add(Text([f"{key}. {question}"]))
        slide.notes.append(f"Answer {key}: {plain(answer)}")

    def answer(self, slide: Slide, key: str, sentences: str = "") -> None:
        """Show the answer to a "Test yourself" question."""
        slide.add(
            Text(
                [
                    f"**Answer {key}.** {text}"
                    for text in _sentences(self._question(key)[1], sentences)
                ]
            )
        )

    def exercise(self, slide: Slide, key: str, sentences: str = "1") -> None:
        """Set an exercise: its task's first sentence, and its function's first line."""
        ids = [(cell.metadata.get("exercise"), place) for place, cell in enumerate(self.cells)]
        place = _only("exercise", key, [pair for pair in ids if pair[0]])
        heading, effort, task = self.cells[place - 1].source.split("\n\n", 2)
        node = ast.parse(self.cells[place].source).body[0]
        assert isinstance(node, ast.FunctionDef | ast.ClassDef)
        about = (ast.get_docstring(node) or "").split("\n\n")[0]
        node.body = []
        lines = textwrap.wrap(ast.unparse(node), 70, subsequent_indent=" " * 8)
        if about:
            quoted = f'"""{one_line(about)}"""'
            lines += textwrap.wrap(quoted, 66, initial_indent="    ", subsequent_indent="    ")
        slide.activity = "Your turn"
        name = heading.lstrip("# ").partition(":")[0]
        slide.add(Text([f"**{name}** · {effort.strip('*')}", *_sentences(task, sentences)]))
        slide.add(Code(lines, python=True))
        prose = re.sub(r"```.*?```|\$\$.*?\$\$", "", task, flags=re.S)
        slide.notes.append(f"The task in the notebook: {plain(one_line(prose))}")
