"""Writes tables, a chunk at a time.

Not coded is an empty cell, and the other two kinds of missing are spelt out.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assay.codebook import Variable
from assay.errors import InputError
from assay.tables.cells import cell_text, column_text, number_kind, with_index
from assay.tables.escaping import escape
from assay.tables.options import MEDIA_TYPES, ExportFormat
from assay.tables.table import chunk_rows

Chunks = pd.DataFrame | Iterable[pd.DataFrame]

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_CELL_LENGTH = 32_767
_EXCEL_DIGITS = 10**15
_BLOCK = 2**20


def write_table(
    chunks: Chunks, file: IO[bytes], format: ExportFormat, variables: Sequence[Variable] = ()
) -> None:
    """All chunks have the same columns, and named index levels count as columns.

    `variables` give the columns of their names value labels and missing values in SPSS.
    """
    frames = _frames(chunks)
    if format == "csv":
        file.writelines(_csv(frames))
    elif format == "jsonl":
        file.writelines(_json_lines(frames))
    elif format == "xlsx":
        _excel(frames, file)
    elif format == "parquet":
        _parquet(frames, file)
    else:
        from assay.tables.spss import write_spss

        write_spss(pd.concat(frames, ignore_index=True), file, variables)


def stream_table(chunks: Chunks, format: ExportFormat, variables: Sequence[Variable] = ()) -> Iterator[bytes]:
    """CSV and JSON Lines flow at once. The others are complete, or refused, before the first block."""
    if format in ("csv", "jsonl"):
        yield from (_csv if format == "csv" else _json_lines)(_frames(chunks))
        return
    with TemporaryFile() as file:
        write_table(chunks, file, format, variables)
        file.seek(0)
        yield from iter(partial(file.read, _BLOCK), b"")


def export_format(name: str) -> ExportFormat:
    """The format that a file name's extension asks for."""
    suffix = Path(name).suffix.lower().removeprefix(".")
    if found := next((known for known in MEDIA_TYPES if known == suffix), None):
        return found
    raise InputError(f"End the name “{name}” in one of .{', .'.join(MEDIA_TYPES)}.")


def _frames(chunks: Chunks) -> Iterator[pd.DataFrame]:
    """At least one frame, none of them large."""
    columns = None
    for chunk in [chunks] if isinstance(chunks, pd.DataFrame) else chunks:
        frame = with_index(chunk).rename(columns=str)
        if frame.columns.has_duplicates:
            raise InputError(f"Two columns are called “{frame.columns[frame.columns.duplicated()][0]}”.")
        if columns is not None and list(frame.columns) != columns:
            raise ValueError("All chunks must have the same columns.")
        step = chunk_rows(len(frame.columns))
        for start in range(0, len(frame) or int(columns is None), step):
            yield frame.iloc[start : start + step]
        columns = list(frame.columns)
    if columns is None:
        yield pd.DataFrame()


def _csv(frames: Iterator[pd.DataFrame]) -> Iterator[bytes]:
    for place, frame in enumerate(frames):
        if not place:
            # Without the byte order mark, Excel reads UTF-8 as the system's encoding.
            yield (",".join(_csv_cells(pd.Series(frame.columns))) + "\r\n").encode("utf-8-sig")
        if frame.size:
            yield "\r\n".join([*_csv_lines(frame), ""]).encode()


def _csv_lines(frame: pd.DataFrame) -> list[str]:
    """A table has few distinct cells, and each is examined once."""
    texts = pd.concat([column_text(values) for _, values in frame.items()], ignore_index=True)
    places, distinct = pd.factorize(texts)
    cells = pa.array(_csv_cells(pd.Series(distinct)), pa.large_string())
    columns = map(cells.take, places.reshape(-1, len(frame)))
    lines: list[str] = pc.binary_join_element_wise(*columns, pa.scalar(",", pa.large_string())).to_pylist()
    return lines


def _csv_cells(values: pd.Series[Any]) -> pd.Series[str]:
    cells = escape(column_text(values))
    # Any program's separator is quoted, so that none guesses another one.
    needs_quotes = cells.str.contains('[",;|\t\r\n]|^ ')
    return cells.mask(needs_quotes, '"' + cells.str.replace('"', '""') + '"') if needs_quotes.any() else cells


def _typed_rows(frame: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    columns = ([x if type(x) is str else _typed(x) for x in values.tolist()] for _, values in frame.items())
    return zip(*columns, strict=True)


def _typed(value: object) -> object:
    """The value as JSON holds it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < _EXCEL_DIGITS else value
    if isinstance(value, list | tuple | np.ndarray):
        return [_typed(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _typed(item) for key, item in value.items()}
    return _typed(value.item()) if isinstance(value, np.number | np.bool_) else cell_text(value) or None


def _json_lines(frames: Iterator[pd.DataFrame]) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    for frame in frames:
        names = list(frame.columns)
        yield "".join(
            encode(dict(zip(names, row, strict=True))) + "\n" for row in _typed_rows(frame)
        ).encode()


def _excel(frames: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with (
        TemporaryDirectory(prefix="assay-") as folder,
        Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet("Data")
        sheet.freeze_panes(1, 0)
        # Formatted as text, a cell stays text when somebody edits it.
        as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        row = 0
        for frame in frames:
            if row + len(frame) >= EXCEL_ROWS or len(frame.columns) > EXCEL_COLUMNS:
                raise InputError(
                    f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. Export as CSV."
                )
            for place, name in enumerate(frame.columns if not row else []):
                width = (
                    60 if column_text(frame[name]).str.len().mean() > 30 else min(max(len(name) + 2, 14), 40)
                )
                sheet.set_column(place, place, width)
                sheet.write_string(0, place, name, bold)
            for values in _typed_rows(frame):
                row += 1
                for place, value in enumerate(values):
                    if _fits_excel_number(value):
                        sheet.write_number(row, place, value)
                    elif (text := cell_text(value)) and sheet.write_string(row, place, text, as_text):
                        raise InputError(
                            f"Row {row + 1}, column “{frame.columns[place]}”: An Excel cell holds "
                            f"{EXCEL_CELL_LENGTH:,} characters, and this has {len(text):,}. Export as CSV."
                        )


def _fits_excel_number(value: object) -> bool:
    return isinstance(value, float) or (type(value) is int and abs(value) < _EXCEL_DIGITS)


def _parquet(frames: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    """A column is numeric if it is so in every chunk, so the chunks wait on disk as text until the last."""
    import pyarrow.parquet as pq

    first = next(frames)
    as_text = pa.schema([(name, pa.large_string()) for name in first.columns])
    kinds: dict[str, set[str]] = {name: set() for name in first.columns}
    with TemporaryFile() as spool:
        with pa.ipc.new_stream(spool, as_text) as waiting:
            for frame in chain([first], frames):
                texts = [column_text(values).replace("", None) for _, values in frame.items()]
                waiting.write_table(
                    pa.table([pa.array(cells, pa.large_string()) for cells in texts], as_text.names)
                )
                for name in kinds:
                    kinds[name].add(number_kind(frame[name]))
        schema = pa.schema([(name, _arrow_type(found - {"empty"})) for name, found in kinds.items()])
        spool.seek(0)
        with pq.ParquetWriter(file, schema) as writer:
            for batch in pa.ipc.open_stream(spool):
                writer.write_batch(batch.cast(schema))


def _arrow_type(kinds: set[str]) -> pa.DataType:
    if kinds == {"integer"}:
        return pa.int64()
    if kinds == {"boolean"}:
        return pa.bool_()
    return pa.float64() if kinds and kinds <= {"integer", "float"} else pa.string()
