"""From rows of cells, as a CSV file or a sheet has them, to a table: where it starts, and its header."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from assay.tables.escaping import unescape
from assay.tables.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from assay.tables.names import KNOWN, bare
from assay.tables.options import ReadOptions
from assay.tables.table import (
    CHUNK_CHARACTERS,
    SAMPLE_ROWS,
    EmptyTableError,
    Table,
    chunk_rows,
    distinct_names,
    string_frame,
)

Row = list[str]
GUESS_ROWS = 200
_TITLE_ROWS = 20
_NUMBER_OR_GAP = re.compile(r"[+-]?\d+([.,]\d+)?|NA")


def grid_table(name: str, options: ReadOptions, rows: Callable[[], Iterator[Row]]) -> Table:
    """`rows` yields every row from the top, empty ones too, so that their numbers are the user's."""
    skipped = (options.first_row or 1) - 1
    numbered = islice(enumerate(rows(), 1), skipped, MAX_ROWS)
    top = dict(islice(((number, row) for number, row in numbered if extent(row)), GUESS_ROWS))
    if not top:
        raise EmptyTableError(f"{name} is empty" + (f" from row {options.first_row} on." if skipped else "."))
    first = min(top) if options.first_row else _first_row(top)
    body = [row for number, row in top.items() if number > first]
    header = _is_header(top[first], body) if options.header is None else options.header
    width = max(map(extent, [top[first], *body]))
    if header and options.format == "csv":
        # A cell beyond the header's end is a stray separator, which has shifted the row.
        width = min(width, len(top[first]))
    check_limit(width, MAX_COLUMNS, "columns")
    headings = pd.Series([*top[first], *[""] * width][:width] if header else [""] * width, dtype="str")
    columns = distinct_names(unescape(headings) if options.format == "csv" else headings)
    margin = min(next(place for place, cell in enumerate(row) if cell.strip()) for row in [top[first], *body])
    notes = []
    if options.first_row is None and first > min(top):
        notes.append(f"The table starts in row {first}. The rows above it were read as a title.")
    if options.header is None and not header:
        notes.append(f"Row {first} looks like values, so the file was read as having no header.")
    elif options.header is None and _are_numbers(top[first]):
        notes.append(f"Row {first} holds only numbers and was read as the header.")

    def read() -> Iterator[pd.DataFrame]:
        start = first + header
        for chunk in row_chunks(table, islice(rows(), start - 1, None), columns, start):
            for column in columns[:margin]:
                table.refuse_any(chunk[column].str.strip() != "", None, "A cell lies left of the table.")
            yield chunk.iloc[:, margin:] if margin else chunk

    resolved = options.model_copy(update={"first_row": first, "header": header})
    table = Table(name, columns[margin:], resolved, read, notes=notes)
    return table


def extent(row: Row) -> int:
    """The row's length without its trailing empty cells."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def commonest(counts: list[int]) -> int:
    return max(Counter(counts).items(), key=lambda item: (item[1], item[0]))[0]


def known_names(row: Row) -> int:
    return len({bare(cell) for cell in row if len(cell) < 30 and not cell.strip().endswith(":")} & KNOWN)


def _first_row(top: dict[int, Row]) -> int:
    """A title is narrower than the table, and does not name columns."""
    usual = commonest([extent(row) for row in top.values()])
    counts = Counter(cell.strip() for row in top.values() for cell in row)
    for number, row in islice(top.items(), _TITLE_ROWS):
        filled = [cell.strip() for cell in row if cell.strip()]
        following = next((later for place, later in top.items() if place > number), [])
        # Without a header, the first unit may have few answers. They are like those that follow.
        recurs = all(counts[cell] > count for cell, count in Counter(filled).items())
        is_values = (len(filled) > 1 and _are_numbers(row)) or recurs or _are_numbers(row + following)
        is_title = filled[0].endswith(":") or filled[0].startswith("# ")
        is_wide = extent(row) >= usual and (len(filled) > 1 or usual <= 2)
        starts = is_values or known_names(row) > 1 or (not is_title and (is_wide or len(filled) > 2))
        if starts and (known_names(row) or known_names(following) < 2):
            return number
    return min(top)


def _are_numbers(row: Row) -> bool:
    return all(_NUMBER_OR_GAP.fullmatch(cell.strip()) for cell in row if cell.strip())


def _is_header(row: Row, body: list[Row]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    if known_names(row):
        return True
    if len(cells) > 2 and cells == [str(place) for place in range(1, len(cells) + 1)]:
        return True
    if _are_numbers(row):
        return False
    below = {cell.strip() for later in body if later != row or len(set(cells)) < len(cells) for cell in later}
    return not below.issuperset(cells)


def row_chunks(table: Table, rows: Iterator[Row], columns: list[str], start: int) -> Iterator[pd.DataFrame]:
    """The first chunk is small, since a guess or a preview needs no more."""
    width, top = len(columns), start
    most = min(SAMPLE_ROWS, chunk_rows(width))
    while cells := _cells(table, rows, width, start, most):
        end = start + len(cells) // width
        check_limit(end - top, MAX_ROWS, "rows")
        strings = pa.array(cells, pa.large_string())
        if table.options.format == "csv":
            strings = pa.array(unescape(pd.Series(strings, dtype="str")))
        by_column = (strings.take(np.arange(place, len(cells), width)) for place in range(width))
        yield string_frame(by_column, columns, np.arange(start, end))
        start, most = end, chunk_rows(width)


def _cells(table: Table, rows: Iterator[Row], width: int, start: int, most: int) -> list[str]:
    """The next rows as one flat list. Keeping a list for each row would keep the garbage collector busy."""
    cells: list[str] = []
    size = 0
    while size < CHUNK_CHARACTERS and len(cells) < most * width and (some := list(islice(rows, 50))):
        if set(map(len, some)) != {width}:
            numbered = enumerate(some, start + len(cells) // width)
            some = [_fitted(table, number, row, width) for number, row in numbered]
        flat = list(chain.from_iterable(some))
        size += sum(map(len, flat))
        cells += flat
    return cells


def _fitted(table: Table, number: int, row: Row, width: int) -> Row:
    if len(row) > width and extent(row) > width:
        hint = " Put quotation marks around a cell that holds the separator." * (
            table.options.format == "csv"
        )
        raise table.error(number, None, f"It has {extent(row)} cells, but the table has {width}.{hint}")
    return row[:width] + [""] * (width - len(row))
