"""Opens any file, or rows in memory, as a table."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from assay.errors import InputError
from assay.tables.cells import cell_text
from assay.tables.decoding import file_encoding
from assay.tables.delimited import read_delimited
from assay.tables.limits import MAX_FILE_BYTES, check_limit
from assay.tables.options import ReadOptions
from assay.tables.records import json_records, records_table
from assay.tables.table import Table, distinct_names, string_frame


def open_table(path: Path | str, options: ReadOptions | None = None, *, name: str | None = None) -> Table:
    """`name` is what the user calls the file. The file must stay in place while the table is read."""
    path, options = Path(path), options or ReadOptions()
    name = name or path.name
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
    suffix = Path(name).suffix.lower()[1:]
    found = options.format or (suffix if suffix in ("json", "jsonl") else "csv")
    options = options.model_copy(
        update={"format": found, "encoding": options.encoding or file_encoding(path)}
    )
    if found == "csv":
        return read_delimited(path, options, name)
    return records_table(name, options, partial(json_records, path, options, name))


def table_from_rows(
    rows: Iterable[Mapping[str, object]], options: ReadOptions | None = None, *, name: str = "The request"
) -> Table:
    records = [dict(row) if isinstance(row, Mapping) else row for row in rows]
    return records_table(name, options or ReadOptions(), lambda: enumerate(records, 1))


def table_from_frame(
    frame: pd.DataFrame, options: ReadOptions | None = None, *, name: str = "The DataFrame"
) -> Table:
    """Named index levels become columns. Rows count from 1."""
    if levels := [level for level in frame.index.names if level is not None and level not in frame.columns]:
        frame = frame.reset_index(level=levels)
    columns = distinct_names(map(str, frame.columns))

    def read() -> Iterator[pd.DataFrame]:
        if frame.size:
            cells = (list(map(cell_text, values.tolist())) for _, values in frame.items())
            yield string_frame(cells, columns, range(1, len(frame) + 1))

    return Table(name, columns, options or ReadOptions(), read)
