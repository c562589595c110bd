"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from assay.errors import InputError
from assay.tables.cells import cell_text
from assay.tables.limits import MAX_ROWS, check_limit, check_unpacked
from assay.tables.options import ReadOptions
from assay.tables.table import CHUNK_CHARACTERS, Table, chunk_rows, distinct_names, string_frame

# Small, because a dictionary can repeat one huge text in every row at no cost to the file.
_BATCH_ROWS = 256
_PANDAS_ROW_NUMBERS = "__index_level_0__"


def read_parquet(path: Path, options: ReadOptions, name: str) -> Table:
    size = path.stat().st_size
    with _opened(path, name) as file:
        check_limit(file.metadata.num_rows, MAX_ROWS, "rows")
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        check_unpacked(sum(group.total_byte_size for group in groups), size)
        names = file.schema_arrow.empty_table().flatten().column_names
    columns = distinct_names("" if column == _PANDAS_ROW_NUMBERS else column for column in names)

    def read() -> Iterator[pd.DataFrame]:
        start = 1
        with _opened(path, name) as file:
            for part in _parts(file, size):
                yield string_frame(map(_strings, part.columns), columns, np.arange(start, start + len(part)))
                start += len(part)

    return Table(name, columns, options, read)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error!s:.200}") from None


def _parts(file: pq.ParquetFile, packed: int) -> Iterator[pa.Table]:
    waiting: list[pa.RecordBatch] = []
    size = total = 0
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        batch.validate(full=True)
        waiting.append(batch)
        size += batch.nbytes
        check_unpacked(total + size, 10 * packed)
        if size >= CHUNK_CHARACTERS or len(waiting) * _BATCH_ROWS >= chunk_rows(batch.num_columns):
            yield pa.Table.from_batches(waiting).flatten()
            waiting, size, total = [], 0, total + size
    if waiting:
        yield pa.Table.from_batches(waiting).flatten()


def _strings(column: pa.ChunkedArray) -> pa.Array | list[str]:
    kind = column.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_integer(kind):
        return column.cast(pa.large_string()).fill_null("").combine_chunks()
    return list(map(cell_text, column.to_pylist()))
