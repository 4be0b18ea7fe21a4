"""A learner's own files: read a table of texts, and save without replacing anything."""

import os
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

import pandas as pd

from hodl.errors import HodlError
from hodl.slots.labelled.columns import matching
from hodl.slots.labelled.messages import LineError, quote
from hodl.slots.labelled.sniffing import Layout, top_rows
from hodl.slots.labelled.table import Header, read_rows
from hodl.slots.labelled.text import read_lines


def read_table(path: str | os.PathLike[str], **headings: str) -> pd.DataFrame:
    """Read some columns of a CSV or TSV file, as in `read_table(path, text="Review")`.

    Each keyword names a column of the result, and its value is that column's heading in the file.
    Every cell stays text. Encodings and separators are those of `hodl.slots.read_labelled`. A fault
    raises a HodlError that gives the line and the cause.
    """
    path = Path(path).expanduser()
    try:
        lines = [line.replace("\xa0", " ") for line in read_lines(path)]  # They come with pasting.
    except FileNotFoundError:
        raise HodlError(f"There is no file {path.absolute()}.") from None
    except OSError as error:
        raise HodlError(f"{path}: cannot be read ({error.strerror}).") from None
    header, columns = _find_header(path, lines, headings)
    # Spreadsheets quote a TSV's cells, but scripts just join them, and then " is a plain character.
    faults = []
    for quoted in (True, False) if header.delimiter == "\t" else (True,):
        try:
            rows = list(_filled_rows(path, lines, header, columns, quoted))
        except LineError as fault:
            faults.append(fault)
            continue
        if not rows:
            raise HodlError(f"{path} has a header, but no rows below it.")
        return pd.DataFrame(rows, columns=list(headings))
    raise max(faults, key=lambda fault: fault.line)


def _find_header(
    path: Path, lines: list[str], headings: Mapping[str, str]
) -> tuple[Header, list[int]]:
    """Return the first line that has all the headings, and their columns. Above it is a title."""
    if not headings or not all(isinstance(heading, str) for heading in headings.values()):
        raise HodlError('Give each column\'s heading as text, as in text="Review".')

    def find(top: Layout) -> list[list[int]]:
        # To `matching`, digits are a column's number. Here there is always a header.
        return [
            [at for at, name in enumerate(top.headings) if name == heading]
            or ([] if heading.isdecimal() else matching(top.headings, heading))
            for heading in headings.values()
        ]

    tops = [top for top in top_rows(lines) if any(top.headings)]
    if not tops:
        raise HodlError(f"{path}: the file is empty.")
    top = max(tops, key=lambda top: sum(map(bool, find(top))))
    if not any(find(top)):
        top = max(tops, key=lambda top: (len(top.headings) > 1, -top.line, len(top.headings)))
    for heading, found in zip(headings.values(), find(top), strict=True):
        if len(found) != 1:
            cause = f"{len(found) or 'no'} columns have the heading {quote(heading)}"
            shown = ", ".join(map(quote, top.headings[:12]))
            raise LineError(
                path,
                top.line,
                f"{cause}. This line has {shown}. Change the file's header, or the headings that "
                "you ask for.",
            )
    columns = [found[0] for found in find(top)]
    if len(set(columns)) < len(columns):
        raise HodlError(f"{' and '.join(headings)} must be different columns.")
    return Header(top.line, top.delimiter, top.headings), columns


def _filled_rows(
    path: Path, lines: list[str], header: Header, columns: list[int], quoted: bool
) -> Iterator[list[str]]:
    names = [header.names[column] for column in columns]
    # A spreadsheet may add empty columns, in which the rest of a split text could go unseen.
    width = max(at + 1 for at, name in enumerate(header.names) if name)
    for line, cells in read_rows(path, lines, header, quoted):
        cells = [cell.strip() for cell in cells] + [""] * width
        row = [cells[column] for column in columns]
        if any(cells[width:]):
            advice = f"Put double quotes round a text that holds {header.delimiter!r}."
            raise LineError(path, line, f"the row has more cells than the header. {advice}")
        # A row's number may outlive its text. The header comes again where two files were joined.
        if row == names or (not any(row) and all(cell.isdigit() for cell in cells if cell)):
            continue
        if not all(row):
            empty = quote(names[row.index("")])
            raise LineError(path, line, f"the column {empty} is empty. Fill it, or delete the row.")
        yield row


def unused_name(name: str | os.PathLike[str]) -> Path:
    """Return `name` if nothing has it, or else the first free one with _2, _3 and so on added."""
    path = Path(name).expanduser()
    paths = (path.with_stem(f"{path.stem}_{number}") if number > 1 else path for number in count(1))
    return next(each for each in paths if not os.path.lexists(each))
