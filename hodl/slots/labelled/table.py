"""CSV and TSV with one sentence a row."""

import csv
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from hodl.errors import HodlError
from hodl.slots.labelled import sniffing
from hodl.slots.labelled.columns import NO_OPTIONS, Columns, Options, headed, plain
from hodl.slots.labelled.examples import MAX_WORDS, LabelledSentence, align
from hodl.slots.labelled.messages import LineError, count, notify, quote

_INDEX = ("", "id", "idx", "index", "unnamed0", "no", "row")
_NEEDED = {"word": "query", "tag": "slot filling"}


class Header(NamedTuple):
    """The header's line, what separates its cells, and their names in small letters only."""

    line: int
    delimiter: str
    names: list[str]


def find_header(path: Path, lines: list[str], options: Options = NO_OPTIONS) -> Header | None:
    """Return the first line that names both needed columns. What stands above it is a title."""
    layout = sniffing.sentence_layout(lines, options)
    if not layout or sniffing.word_layout(lines, options):
        return None
    if layout.is_guess:
        notify(path, f"line {layout.line} is read as the header.")
    _find_columns(path, layout.line, layout.headings, options)  # Refuses an unclear header.
    return Header(layout.line, layout.delimiter, list(map(plain, layout.headings)))


def no_header(path: Path, lines: list[str], options: Options = NO_OPTIONS) -> HodlError:
    """Explain why a file is not a table that can be read."""
    for line, _, names, *_ in sniffing.top_rows(lines):
        if len(names) < 2 or not any(headed(names, role) for role in _NEEDED):
            continue
        for role, other in permutations(_NEEDED):
            found = sniffing.find_role(names, role, options)
            if found and not sniffing.find_role(names, other, options):
                cause = (
                    f"the header has {quote(names[found[0]])}, but no column named "
                    f"{quote(getattr(options, other) or _NEEDED[other])}. Give the column's name "
                    f"or number with --{other}-column."
                )
                return LineError(path, line, cause)
    filled = [(number, text) for number, text in enumerate(lines, 1) if text.strip()]
    line, text = next((pair for pair in filled if not pair[1].startswith("#")), filled[0])
    advice = "No column holds only tags: O, B-name or I-name."
    if sniffing.has_sentence_rows(lines):
        advice = "--word-column and --tag-column name other columns, by heading or number."
    cause = (
        "expected a header with the columns 'query' and 'slot filling', or CoNLL's one word and "
        f"its tag a line, but found {quote(text)}. {advice}"
    )
    return LineError(path, line, cause)


def read(
    path: Path, lines: list[str], header: Header, options: Options = NO_OPTIONS
) -> list[LabelledSentence]:
    """Return the rows below the header."""
    # Options and messages use the headings as they are written, if the file has them.
    written = sniffing.cells(lines[header.line - 1], header.delimiter)
    headings = written if list(map(plain, written)) == header.names else header.names
    columns = _find_columns(path, header.line, headings, options)
    # Spreadsheets quote a TSV's cells, but scripts just join them, and then " is a plain character.
    faults = []
    for quoted in (True, False) if header.delimiter == "\t" else (True,):
        try:
            return _sentences(columns, header.delimiter, read_rows(path, lines, header, quoted))
        except LineError as fault:
            faults.append(fault)
    raise max(faults, key=lambda fault: fault.line)


def _find_columns(path: Path, line: int, headings: list[str], options: Options) -> Columns:
    if options.sentence:
        cause = "has one sentence a row, but --sentence-column is for one word a row."
        raise HodlError(f"{path} {cause}")
    columns = Columns(path, headings, options)
    for role in ("word", "tag", "intent"):
        found = headed(headings, role, columns.free())
        if getattr(options, role) or (role == "intent" and not found):
            continue
        if len(found) > 1 and len({plain(headings[one]) for one in found}) == 1:
            cause = (
                f"two columns are named {quote(headings[found[0]])}. Rename or remove one, or "
                f"give --{role}-column {found[0] + 1} or {found[1] + 1}."
            )
            raise LineError(path, line, cause)
        columns.assign(role, found)
    return columns


def _sentences(
    columns: Columns, delimiter: str, rows: Iterator[tuple[int, list[str]]]
) -> list[LabelledSentence]:
    path, headings, width = columns.path, columns.headings, len(columns.headings)
    sentences, table = [], []
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            cause = f"the row has {count(len(cells), 'cell')}, but the header {width}."
            advice = f"Put double quotes round a text that holds {delimiter!r}."
            raise LineError(path, line, f"{cause} {advice}")
        row = cells + [""] * (width - len(cells))
        query, tags = row[columns["word"]], row[columns["tag"]]
        intent = row[columns["intent"]] if "intent" in columns else ""
        if "\n" in intent.strip():
            raise LineError(path, line, "the intent runs over several lines. Is a quote unclosed?")
        if not (query + tags + intent).strip() and all(map(_is_filler, cells)):
            continue
        if all(plain(row[columns[one]]) == plain(headings[columns[one]]) != "" for one in _NEEDED):
            continue  # The header comes again where two files were joined.
        if not query.strip():
            name = quote(headings[columns["word"]] or str(columns["word"] + 1))
            shown = quote(delimiter.join(cells))
            raise LineError(path, line, f"the row {shown} has nothing in the column {name}.")
        sentences.append(LabelledSentence(*align(query, tags, path, line), intent, path, line))
        table.append(row)

    unused = []
    for column in columns.free():
        values = [row[column].strip() for row in table if row[column].strip()]
        if values and not _is_index(headings[column], values):
            unused.append(columns.describe(column, values[0]))
    columns.notify_of_unused(unused, has_intents=any(sentence.intent for sentence in sentences))
    return sentences


def _is_filler(cell: str) -> bool:
    return not cell.strip() or cell.strip().isdigit()  # A row's number may outlive its text.


def _is_index(name: str, values: list[str]) -> bool:
    """Say whether a column only numbers the rows. Numbered intents would repeat, or be named."""
    is_unique = len(set(values)) == len(values)
    return is_unique and plain(name) in _INDEX and all(map(str.isdecimal, values))


def read_rows(
    path: Path, lines: list[str], header: Header, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the cells of each row below the header."""
    reader = csv.reader(
        (text + "\n" for text in lines[header.line :]),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = header.line + 1  # Where the next row starts: a quoted cell can span lines.
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a cell has far more than {MAX_WORDS} words, or its opening quote is never closed."
            if "field limit" in str(error)
            else "a cell opens with a quote, but does not end with one. "
            'Inside a quoted cell, write a quote twice: "".'
        )
        raise LineError(path, line, cause) from None
