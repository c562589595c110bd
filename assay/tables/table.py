"""A file as rows and columns of strings, whatever its format."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assay.codebook import fold
from assay.errors import InputError
from assay.tables.limits import MAX_CELL_LENGTH, MAX_COLUMNS, MAX_ROWS, check_limit
from assay.tables.names import bare, listing
from assay.tables.options import ReadOptions

CHUNK_CHARACTERS = 6_000_000
SAMPLE_ROWS = 5000


class EmptyTableError(InputError):
    """A file or sheet without rows."""


@dataclass(frozen=True)
class Table:
    """Its frames hold only strings, with "" for an empty cell, under the row numbers of the user's file."""

    name: str
    columns: list[str]
    options: ReadOptions
    read: Callable[[], Iterator[pd.DataFrame]]
    sheets: list[str] = field(default_factory=list)
    open_sheet: Callable[[str], Table] | None = None
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    answer_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_limit(len(self.columns), MAX_COLUMNS, "columns")

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The rows that are not empty, a few megabytes at a time. Each call starts at the top."""
        count = 0
        for chunk in self.read():
            filled = self._checked(chunk)
            count += len(filled)
            check_limit(count, MAX_ROWS, "rows")
            if len(filled):
                yield filled
        if not count:
            raise EmptyTableError(f"{self.title} has no rows of data.")

    def frame(self) -> pd.DataFrame:
        return pd.concat(self.chunks())

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The first rows, on which guesses rest."""
        return next(self.chunks()).head(SAMPLE_ROWS)

    def head(self, count: int = 10) -> pd.DataFrame:
        return self.sample.head(count)

    @property
    def title(self) -> str:
        return f"“{self.options.sheet}” in {self.name}" if len(self.sheets) > 1 else self.name

    def sheet(self, name: str) -> Table:
        """Another sheet of this workbook, or another table of this zip."""
        if self.open_sheet is None:
            raise InputError(f"{self.name} has no sheets.")
        return self if name == self.options.sheet else self.open_sheet(name)

    @property
    def sheet_notes(self) -> list[str]:
        others = [sheet for sheet in self.sheets if sheet != self.options.sheet]
        return [f"Only {self.title} was read, not {listing(others, 10)}."] * bool(others)

    def column(self, name: str) -> str:
        """The column's name as the file spells it."""
        if (found := self.lookup(name)) is None:
            raise InputError(
                f"{self.title} has no column “{name:.80}”. Its columns are: {listing(self.columns)}."
            )
        return found

    def lookup(self, name: str) -> str | None:
        alike = self._folded.get(fold(name), [])
        if self.options.header is False and f"column {name.strip()}" in self.columns:
            return f"column {name.strip()}"
        if name in alike:
            return name
        if len(alike) > 1:
            raise InputError(f"“{name:.80}” could be any of the columns {listing(alike)}. Spell it exactly.")
        return alike[0] if alike else None

    def find(self, names: Iterable[str], without: Sequence[str] = ()) -> str | None:
        """The column with the first of these bare names that the table has."""
        columns = {bare(column): column for column in reversed(self.columns) if column not in without}
        return next((columns[name] for name in names if name in columns), None)

    def error(self, row: object, column: str | None, cause: object) -> InputError:
        if isinstance(row, tuple):  # The label of a cell in a stacked table.
            row, column = row
        place = f"row {row}" + (f", column “{column:.80}”" if column else "")
        return InputError(f"{self.title}, {place}: {cause}")

    def refuse_any(self, wrong: pd.Series[bool], column: str | None, cause: str) -> None:
        if wrong.any():
            raise self.error(wrong.idxmax(), column, cause)

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for column in self.columns:
            folded.setdefault(fold(column), []).append(column)
        return folded

    def _checked(self, chunk: pd.DataFrame) -> pd.DataFrame:
        filled = np.zeros(len(chunk), dtype=bool)
        for column in self.columns:
            cells = pa.array(chunk[column])
            if pc.max(pc.binary_length(cells)).as_py() > MAX_CELL_LENGTH:
                cause = f"The cell has more than {MAX_CELL_LENGTH:,} characters, which is the limit."
                self.refuse_any(chunk[column].str.len() > MAX_CELL_LENGTH, column, cause)
            if pc.any(pc.match_substring_regex(cells, r"\x00")).as_py():
                cause = "The cell holds a NUL character. Check the file's encoding."
                self.refuse_any(chunk[column].str.contains("\0", regex=False), column, cause)
            if not filled.all():
                filled |= np.asarray(pc.not_equal(pc.utf8_trim_whitespace(cells), ""))
        return chunk if filled.all() else chunk[filled]


def chunk_rows(width: int) -> int:
    """Wide tables get more cells a chunk, since each of its columns has a fixed cost."""
    return min(max(200_000 // max(width, 4), 2000), 2_000_000 // max(width, 1))


def string_frame(
    cells: Iterable[Collection[str]], columns: Sequence[str], rows: Sequence[int] | np.ndarray
) -> pd.DataFrame:
    """A chunk from its cells, given a column at a time."""
    arrays = [part if isinstance(part, pa.Array) else pa.array(part, pa.large_string()) for part in cells]
    frame: pd.DataFrame = pa.table(arrays, names=list(columns)).to_pandas(use_threads=False)
    return frame.set_axis(pd.Index(np.asarray(rows, dtype=np.int64), name="row"))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Names for all columns. Namesakes are all renamed, so that asking for one never picks by chance."""
    given = [name.strip() or f"column {place}" for place, name in enumerate(names, 1)]
    while max((counts := Counter(given)).values(), default=1) > 1:
        given = [f"{name} ({place})" if counts[name] > 1 else name for place, name in enumerate(given, 1)]
    return given
