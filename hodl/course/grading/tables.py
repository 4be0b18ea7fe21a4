"""The instructor's spreadsheets: read them as they are saved, and write text that stays text."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from hodl.slots.labelled.sniffing import top_rows
from hodl.slots.labelled.table import Header, read_rows
from hodl.slots.labelled.text import read_lines

Row = list[str]


def read_table(path: Path, fit: Callable[[Row], int]) -> list[tuple[int, Row]]:
    """Return a CSV's rows that are not blank, each with its line, from the one that fits best.

    `fit` scores a row as the first one. That also settles the delimiter, and what stands above
    is a title. If no row scores above 0, there are no rows.
    """
    lines = read_lines(path)
    top = max(top_rows(lines), key=lambda top: fit(top.headings))
    if not fit(top.headings):
        return []
    rows = read_rows(path, lines, Header(top.line - 1, top.delimiter, []), quoted=True)
    stripped = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
    return [(line, cells) for line, cells in stripped if any(cells)]


def write_table(rows: Iterable[Iterable[str | float]], file: TextIO) -> None:
    """Write CSV in which no text can become a formula."""
    # All text is quoted, so that a spreadsheet which splits at semicolons cannot split a name.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for row in rows:
        writer.writerow([_as_text(each) if isinstance(each, str) else tidy(each) for each in row])


def number_in(text: str) -> float | None:
    """Return the number, with a decimal point or comma. "1,000" could be either, so it is none."""
    if re.fullmatch(r"\d+|\d*\.\d+|\d*,(\d{1,2}|\d{4,})|0,\d+", text := text.strip()):
        return float(text.replace(",", "."))
    return None


def tidy(number: float) -> float:
    """Round to two decimals, and drop them if they are zero."""
    rounded = round(number, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def _as_text(text: str) -> str:
    """Spell out control characters, and put an apostrophe before what would be a formula."""
    text = "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    is_formula = unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and text != "-" else text  # Moodle writes "-" for no date.
