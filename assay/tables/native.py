"""Excel, ODS, SPSS and Stata files, which unpack.py parses."""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from assay.errors import InputError
from assay.tables import unpack
from assay.tables.cells import cell_text
from assay.tables.grid import Row, grid_table, row_chunks
from assay.tables.limits import BASE_MEMORY, MEMORY_PER_BYTE
from assay.tables.names import TEXT, UNIT, listing
from assay.tables.options import ReadOptions
from assay.tables.table import Table, distinct_names

# In an SPSS file with this label, the variables' labels are the columns' real names.
OWN_FILE_LABEL = "Exported from Assay"
_SHEETS_TRIED = 3
_KINDS = {"excel": "a workbook", "spss": "an SPSS file", "stata": "a Stata file"}


class _Unpacked:
    """What the script wrote. It stays on disk for as long as a table refers to it."""

    def __init__(self, path: Path, options: ReadOptions, name: str, size: int) -> None:
        self._folder = TemporaryDirectory(prefix="assay-")
        self._path = Path(self._folder.name) / "rows"
        job = options.model_dump() | {"path": str(path), "memory": BASE_MEMORY + MEMORY_PER_BYTE * size}
        with self._path.open("wb") as output:
            done = subprocess.run(
                [sys.executable, "-P", unpack.__file__],
                input=json.dumps(job).encode(),
                stdout=output,
                stderr=subprocess.PIPE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"},
                check=False,
            )
        if done.returncode == unpack.UNREADABLE:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200].rstrip(".")
            raise InputError(f"{name} cannot be read as {_KINDS[options.format or '']}: {cause}.")
        if done.returncode:
            raise InputError(
                f"{name} is damaged, or unpacks to far more than its size. A stray cell far outside the "
                "table can cause that. Save the table as CSV."
            )
        self.facts: dict[str, Any] = next(self._parts())

    def rows(self) -> Iterator[Row]:
        for row in chain.from_iterable(islice(self._parts(), 1, None)):
            yield [cell if type(cell) is str else cell_text(cell) for cell in row]

    def _parts(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            while file.peek(1):
                yield pickle.load(file)


def read_workbook(path: Path, options: ReadOptions, name: str, size: int) -> Table:
    unpacked = _Unpacked(path, options, name, size)
    sheets, sheet = unpacked.facts["sheets"], unpacked.facts["sheet"]
    if sheet is None:
        raise InputError(f"{name} has no sheet “{options.sheet:.80}”. Its sheets are: {listing(sheets)}.")
    table = grid_table(name, options.model_copy(update={"sheet": sheet}), unpacked.rows)

    @cache
    def open_sheet(other: str) -> Table:
        return read_workbook(path, options.model_copy(update={"sheet": other}), name, size)

    if options.sheet is None and len(table.columns) == 1 and not _names_units(table):
        # A cover sheet, if a later one has the table.
        for other in sheets[sheets.index(sheet) + 1 :][:_SHEETS_TRIED]:
            with suppress(InputError):
                if _names_units(open_sheet(other)):
                    return open_sheet(other)
    return replace(table, sheets=sheets, open_sheet=open_sheet)


def _names_units(table: Table) -> bool:
    return table.find([*UNIT, *TEXT]) is not None


def read_statistics_file(path: Path, options: ReadOptions, name: str) -> Table:
    unpacked = _Unpacked(path, options, name, 3 * path.stat().st_size)
    facts = unpacked.facts
    titles = facts["titles"] if facts["file_label"] == OWN_FILE_LABEL else facts["names"]
    columns = distinct_names(
        title or short or "" for title, short in zip(titles, facts["names"], strict=True)
    )
    renamed = dict(zip(facts["names"], columns, strict=True))
    labels = {
        renamed[short]: {cell_text(value): label for value, label in named.items()}
        for short, named in facts["value_labels"].items()
    }

    def read() -> Iterator[pd.DataFrame]:
        for chunk in row_chunks(table, unpacked.rows(), columns, 1):
            for short, ranges in facts["missing"].items():
                column = renamed[short]
                chunk[column] = _without_missing(chunk[column], ranges, labels.get(column, {}))
            yield chunk

    table = Table(name, columns, options, read, value_labels=labels)
    return table


def _without_missing(
    cells: pd.Series[str], ranges: list[dict[str, Any]], labels: dict[str, str]
) -> pd.Series[str]:
    """SPSS's declared missing values are not coded, unless their label names one of the other two states."""
    states = {value: label for value, label in labels.items() if label in (NOT_APPLICABLE, CANNOT_CODE)}
    for bounds in ranges:
        values = cells if isinstance(bounds["lo"], str) else pd.to_numeric(cells, errors="coerce")
        cells = cells.mask(values.between(bounds["lo"], bounds["hi"]) & ~cells.isin(states), "")
    return cells.replace(states) if states else cells
