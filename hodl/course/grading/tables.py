"""The instructor's spreadsheets: read them as they are saved, and write text that stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from hodl._io.text import decode
from hodl.errors import HodlError

_MOST_BYTES = 20_000_000
_HEADER_WITHIN = 50
Row = list[str]


def read_table(path: Path, fit: Callable[[Row], int]) -> list[tuple[int, Row]]:
    """Return a CSV's rows that are not blank, each with its line, from the one that fits best.

    `fit` scores a row as the first one. That also settles the delimiter, and what stands above
    is a title. If no row scores above 0, there are no rows.
    """
    with path.open("rb") as file:
        raw = file.read(_MOST_BYTES + 1)
    if len(raw) > _MOST_BYTES:
        raise HodlError(f"{path} is larger than {_MOST_BYTES // 1_000_000} MB.")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise HodlError(f"{path} is a workbook. Save it as CSV.")
    text = unicodedata.normalize("NFC", decode(raw).text).rstrip("\x1a")
    best, start, delimiter = 0, 0, ","
    lines = io.StringIO(text, newline=None).readlines()
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        for mark in ",;\t|":
            cells = next(csv.reader([line[:100_000]], delimiter=mark, skipinitialspace=True), [])
            if (score := fit([cell.strip() for cell in cells])) > best:
                best, start, delimiter = score, number, mark
    if not best:
        return []
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    rows, line_number = [], start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append((line_number, [cell.strip() for cell in cells]))
            line_number = start + reader.line_num + 1
    except csv.Error as error:
        raise HodlError(f"{path}, line {line_number}: {error}. Is a quote unclosed?") from None
    return rows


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
