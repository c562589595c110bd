"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import get_args

from assay.errors import InputError
from assay.tables.decoding import FENCE, bounded_lines, open_text
from assay.tables.grid import GUESS_ROWS, Row, commonest, extent, grid_table, known_names
from assay.tables.limits import MAX_CELL_LENGTH
from assay.tables.options import ReadOptions, Separator
from assay.tables.table import CHUNK_CHARACTERS, Table

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH + 2))

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
# A tie goes to the earlier: texts and decimals are likelier to hold commas than tabs.
_SEPARATORS: tuple[Separator, ...] = ("\t", ";", ",", "|")


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False

    def parse(self, lines: Iterable[str], strict: bool = True) -> Iterator[Row]:
        return csv.reader(
            lines,
            delimiter="\0" if self.separator == "none" else self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )

    def sample(self, lines: list[str]) -> list[Row]:
        rows: list[Row] = []
        with suppress(csv.Error):  # The real reading reports it, with its row.
            rows.extend(islice(filter(extent, self.parse(lines, strict=False)), GUESS_ROWS))
        return rows

    def misquotes(self, lines: list[str]) -> bool:
        """Whether something follows a closing quotation mark."""
        try:
            for _ in self.parse(lines):
                pass
        except csv.Error as error:
            return "expected after" in str(error)
        return False


def read_delimited(path: Path, options: ReadOptions, name: str) -> Table:
    encoding = options.encoding or "utf-8"
    with open_text(path, encoding, name) as file:
        lines, size = [], 0
        for line in islice(bounded_lines(file), 2000):
            lines.append("\n" if FENCE.fullmatch(line) else line)
            if (size := size + len(line)) > CHUNK_CHARACTERS // 4:
                break
    if any("\0" in line for line in lines[:1]):
        raise InputError(f"{name} is not {encoding} text. Name its format or its encoding.")
    declared = _SEP_LINE.fullmatch(lines[0]) if lines else None
    if declared and declared[1] not in get_args(Separator):
        raise InputError(f"{name} is separated by “{declared[1]}”. Save it with commas, semicolons or tabs.")
    skipped = int(bool(declared))
    dialect = _guess(lines[skipped:], options.separator or (declared[1] if declared else None), options)

    def rows() -> Iterator[Row]:
        with open_text(path, encoding, name) as file:
            number = 0
            try:
                for number, row in enumerate(dialect.parse(islice(bounded_lines(file), skipped, None)), 1):  # noqa: B007
                    yield [] if len(row) == 1 and FENCE.fullmatch(row[0]) else row
            except csv.Error as error:
                raise InputError(f"{name}, row {number + 1}: {_cause(error)}") from None

    resolved = options.model_copy(update={"separator": dialect.separator, "quoted": dialect.quoted})
    return grid_table(name, resolved, rows)


def _cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return (
            f"A cell has more than {MAX_CELL_LENGTH:,} characters, which is the limit, "
            "or a quotation mark is never closed."
        )
    return (
        "A cell opens with a quotation mark that does not close at its end. "
        'Inside a quoted cell, write "" for a quotation mark.'
    )


def _guess(lines: list[str], separator: str | None, options: ReadOptions) -> _Dialect:
    if separator is None:
        below_title = lines[(options.first_row or 1) - 1 :]
        fits = {mark: _fit(_Dialect(mark).sample(below_title)) for mark in _SEPARATORS}
        separator = max(fits, key=fits.__getitem__) if any(fits.values()) else "none"
    dialect = _Dialect(separator)
    if _is_spaced(dialect.sample(lines)):
        dialect = replace(dialect, spaced=True)
    if options.quoted is not None:
        return replace(dialect, quoted=options.quoted)
    # Tab-separated files and lists of texts are often written with no quoting at all.
    plain = replace(dialect, quoted=False)
    if separator in ("\t", "none") and dialect.misquotes(lines):
        widths = {len(row) for row in plain.sample(lines)}
        return plain if len(widths) == 1 else dialect
    return dialect


def _is_spaced(rows: list[Row]) -> bool:
    """Whether a space follows each separator, as the header shows."""
    if not rows or (width := commonest([len(row) for row in rows])) == 1:
        return False
    cells = next(row for row in rows if len(row) == width)[1:]
    return all(cell.startswith(" ") and not cell.endswith(" ") for cell in cells)


def _fit(rows: list[Row]) -> float:
    """The share of rows that a separator cuts into the usual number of cells; 0 if it makes no table."""
    widths = [len(row) for row in rows]
    if max(widths, default=1) == 1:
        return 0
    usual = commonest([width for width in widths if width > 1])
    start = widths.index(usual)
    if known_names(rows[start]) > 1:
        return 1 + widths.count(usual) / len(widths)
    if widths[0] == 1:
        # Either a title, or the header of one column whose texts hold this separator.
        is_prose = all(cell.startswith(" ") for cell in rows[start][1:])
        is_regular = widths.count(usual) >= max(2, 0.9 * (len(widths) - start))
        if known_names(rows[0]) or is_prose or not is_regular:
            return 0
    return widths.count(usual) / len(widths)
