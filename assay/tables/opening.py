"""Opens any file, or rows in memory, as a table."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from assay.errors import InputError
from assay.tables.archives import opened_zip, read_zip, unpacked_size
from assay.tables.cells import column_text, with_index
from assay.tables.decoding import file_encoding, open_text
from assay.tables.delimited import read_delimited
from assay.tables.limits import MAX_FILE_BYTES, check_limit
from assay.tables.native import read_statistics_file, read_workbook
from assay.tables.options import Format, ReadOptions
from assay.tables.records import json_records, records_table
from assay.tables.table import CHUNK_CHARACTERS, Table, distinct_names, string_frame
from assay.tables.tools import exporting_tool, from_tools_csv, tool_table

_SIGNATURES: dict[bytes, Format] = {
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\xd0\xcf\x11\xe0": "excel",
    b"PAR1\x15": "parquet",
    b"$FL2@": "spss",
    b"$FL3@": "spss",
    b"<stata_dta>": "stata",
}
# Older Stata files have no signature, and a damaged file is best refused as what it was meant to be.
_SUFFIXES: dict[str, Format] = {".dta": "stata", ".sav": "spss", ".parquet": "parquet"}
# Many web applications name an HTML or XML table .xls.
_DOCUMENT = re.compile(r"\s*(?:%PDF-|\{\\rtf|<\?xml |<!doctype html|<(?:html|table)[\s>])", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_JSON_LINES = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")


def open_table(path: Path | str, options: ReadOptions | None = None, name: str | None = None) -> Table:
    """`name` is what the user calls the file. The file must stay in place while the table is read."""
    path, options = Path(path), options or ReadOptions()
    name = name or path.name
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    size = path.stat().st_size
    check_limit(size, MAX_FILE_BYTES, "bytes")
    with path.open("rb") as file:
        start = file.read(16)
    found = options.format or _binary_format(path, start, name)
    if found not in ("excel", "spss", "stata", "parquet", "zip"):
        return _text_table(path, options, name)
    options = options.model_copy(update={"format": found})
    if found == "zip":
        return read_zip(path, options, name, _open_member)
    if found == "excel":
        return read_workbook(path, options, name, unpacked_size(path, name) if start[:2] == b"PK" else size)
    if found == "parquet":
        from assay.tables.parquet import read_parquet  # Spares other formats its import.

        return read_parquet(path, options, name)
    return read_statistics_file(path, options, name)


def _open_member(path: Path, options: ReadOptions, name: str) -> Table:
    with path.open("rb") as file:
        if _binary_format(path, file.read(16), name) == "zip":
            raise InputError(f"{name} is a zip inside a zip. Unpack it first.")
    return open_table(path, options, name)


def _binary_format(path: Path, start: bytes, name: str) -> Format | None:
    found = next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), None)
    if found == "zip":
        with opened_zip(path, name) as archive:
            members = set(archive.namelist())
        if "[Content_Types].xml" in members or members >= {"mimetype", "content.xml"}:
            return "excel"
    return found or _SUFFIXES.get(PurePath(name).suffix.lower())


def _text_table(path: Path, options: ReadOptions, name: str) -> Table:
    encoding = options.encoding or file_encoding(path)
    with open_text(path, encoding, name) as file:
        start = file.read(CHUNK_CHARACTERS // 4)
    suffix = PurePath(name).suffix.lower()
    is_json = suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(start)
    is_lines = _JSON_LINES.match(start) or (suffix in (".jsonl", ".ndjson") and start.lstrip()[:1] != "[")
    syntax: Format = "jsonl" if is_lines else "json"
    found = options.format or (syntax if is_json else "csv")
    if found == "csv":
        if options.format is None and _DOCUMENT.match(start):
            raise InputError(
                f"{name} is a PDF, RTF, HTML or XML document. Save its table as CSV or Excel, "
                "or its texts as .txt files in a zip."
            )
        table = read_delimited(path, options.model_copy(update={"format": found, "encoding": encoding}), name)
        return table if options.format else from_tools_csv(table)
    records = partial(json_records, path, encoding, name, (found if found in ("json", "jsonl") else syntax))
    if options.format is None:
        found = exporting_tool(next(records(), (0, None))[1]) or syntax
    resolved = options.model_copy(update={"format": found, "encoding": encoding})
    if found in ("json", "jsonl"):
        return records_table(name, resolved, records)
    return tool_table(name, resolved, records, found)


def table_from_frame(
    frame: pd.DataFrame, options: ReadOptions | None = None, *, name: str = "The DataFrame"
) -> Table:
    """Named index levels become columns. Rows count from 1."""
    frame = with_index(frame)
    columns = distinct_names(map(str, frame.columns))

    def read() -> Iterator[pd.DataFrame]:
        if frame.size:
            yield string_frame(
                (column_text(cells) for _, cells in frame.items()), columns, np.arange(1, len(frame) + 1)
            )

    return Table(name, columns, options or ReadOptions(), read)
