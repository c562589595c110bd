"""Tables from records: JSON, JSON Lines and rows that are already in memory."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from assay.errors import InputError
from assay.inputs import HALF_CHARACTER
from assay.tables.cells import cell_text
from assay.tables.decoding import FENCE, bounded_lines, open_text
from assay.tables.grid import known_names
from assay.tables.limits import MAX_COLUMNS, MAX_RECORD_LENGTH, MAX_ROWS, check_limit
from assay.tables.names import listing
from assay.tables.nesting import TooDeepError, check_depth
from assay.tables.options import ReadOptions
from assay.tables.table import (
    CHUNK_CHARACTERS,
    EmptyTableError,
    Table,
    chunk_rows,
    distinct_names,
    string_frame,
)

Records = Iterator[tuple[int, Any]]

# Numbers stay as they are written, so that no id is rounded.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda word: None if word == "NaN" else word
)
_NOT_SPACE = re.compile(r"\S")
_KEPT_CHARACTERS = 64_000_000


def records_table(name: str, options: ReadOptions, records: Callable[[], Records]) -> Table:
    """Any record may bring a new key, so a first pass finds the columns. A small file needs no second."""
    keys: dict[str, None] = {}
    kept: list[pd.DataFrame] = []
    size = 0
    for chunk in _chunks(name, records(), keys):
        size += int(chunk.memory_usage().sum())
        if size <= _KEPT_CHARACTERS:
            kept.append(chunk)
    if not keys:
        raise EmptyTableError(f"{name} has no rows of data.")
    columns = distinct_names(keys)

    def read() -> Iterator[pd.DataFrame]:
        for chunk in kept if size <= _KEPT_CHARACTERS else _chunks(name, records(), dict(keys)):
            yield chunk.reindex(columns=list(keys), fill_value="").set_axis(columns, axis="columns")

    return Table(name, columns, options, read)


def _chunks(name: str, records: Records, keys: dict[str, None]) -> Iterator[pd.DataFrame]:
    batch: list[dict[str, str]] = []
    rows: list[int] = []
    size, most = 0, chunk_rows(len(keys))
    for number, record in records:
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            raise InputError(f'{name}, row {number}: A row must be an object, such as {{"id": "1"}}.')
        cells = _flat(record)
        if not cells.keys() <= keys.keys():
            keys.update(dict.fromkeys(cells))
            check_limit(len(keys), MAX_COLUMNS, "columns")
            most = chunk_rows(len(keys))
        batch.append(cells)
        rows.append(number)
        size += sum(map(len, cells.values()))
        if size >= CHUNK_CHARACTERS or len(batch) >= most:
            check_limit(number, MAX_ROWS, "rows")
            yield _frame(name, batch, rows, list(keys))
            batch, rows, size = [], [], 0
    if batch and keys:
        yield _frame(name, batch, rows, list(keys))


def _frame(name: str, batch: list[dict[str, str]], rows: list[int], keys: list[str]) -> pd.DataFrame:
    try:
        return string_frame(([cells.get(key, "") for cells in batch] for key in keys), keys, rows)
    except UnicodeError:
        row = next(
            row
            for row, cells in zip(rows, batch, strict=True)
            if HALF_CHARACTER.search("".join([*cells, *cells.values()]))
        )
        raise InputError(f"{name}, row {row}: It holds half of a character, such as a cut emoji.") from None


def _flat(record: dict[Any, Any], prefix: str = "", depth: int = 1) -> dict[str, str]:
    """Nested objects become columns such as meta.outlet."""
    check_depth(None, depth)
    cells: dict[str, str] = {}
    for key, value in record.items():
        if type(value) is str:
            cells[f"{prefix}{key}"] = value
        elif isinstance(value, dict):
            cells |= _flat(value, f"{prefix}{key}.", depth + 1)
        else:
            check_depth(value, depth + 1)
            cells[f"{prefix}{key}"] = cell_text(value)
    return cells


def json_records(path: Path, encoding: str, name: str, syntax: str) -> Records:
    """The rows of a JSON or JSON Lines file. JSON Lines are numbered by line."""
    with open_text(path, encoding, name) as file:
        try:
            if syntax == "jsonl":
                yield from _lines(file, name)
            else:
                yield from enumerate(_document(file, name), 1)
        except RecursionError:
            raise TooDeepError from None


def _lines(file: TextIO, name: str) -> Records:
    for number, line in enumerate(bounded_lines(file), 1):
        if not line.isspace() and not FENCE.fullmatch(line):
            try:
                yield number, _DECODER.decode(line)
            except json.JSONDecodeError as error:
                cause = f"It is not valid JSON ({error.msg}: character {error.pos + 1})."
                raise InputError(f"{name}, row {number}: {cause}") from None


def _document(file: TextIO, name: str) -> Iterable[Any]:
    start = file.read(CHUNK_CHARACTERS)
    if start.lstrip().startswith("["):
        return _items(file, start.lstrip()[1:], name)
    content = start + file.read(MAX_RECORD_LENGTH)
    check_limit(len(content), MAX_RECORD_LENGTH, "characters in one JSON object")
    try:
        return _rows_of(_DECODER.decode(content), name)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: It is not valid JSON ({error.msg}).") from None


def _rows_of(document: object, name: str) -> list[Any]:
    """The rows in an object: under its one list of objects, or by column, or by id."""
    if not isinstance(document, dict):
        raise InputError(f"{name} must hold a list of objects, one for each row.")
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    nested = [rows for rows in lists.values() if rows and isinstance(rows[0], dict)]
    if len(nested) > 1:
        raise InputError(f"{name} holds several lists ({listing(list(lists))}). Keep the one with the rows.")
    if nested:
        return nested[0]
    if known_names(list(document)):
        if len(lists) == len(document) and len(set(map(len, lists.values()))) == 1:
            return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        if all(isinstance(cells, dict) for cells in document.values()):
            labels = dict.fromkeys(label for cells in document.values() for label in cells)
            return [{key: cells.get(label) for key, cells in document.items()} for label in labels]
        return [document]
    return [
        {"id": key, **(row if isinstance(row, dict) else {"value": row})} for key, row in document.items()
    ]


def _items(file: TextIO, text: str, name: str) -> Iterator[Any]:
    """The items of an array whose bracket has been read, without holding the file in memory."""
    place, count = 0, 0
    while True:
        try:
            place = _skip(text, place)
            if not count and text.startswith("]", place):
                return
            item, end = _DECODER.raw_decode(text, place)
            end = _skip(text, end)
            if not text.startswith((",", "]"), end):
                raise json.JSONDecodeError("Expecting a comma or a closing bracket", text, end)
        except json.JSONDecodeError as error:
            if len(text) - place > MAX_RECORD_LENGTH or not (more := file.read(CHUNK_CHARACTERS)):
                cause = f"It is not valid JSON ({error.msg}), or is over {MAX_RECORD_LENGTH:,} characters."
                raise InputError(f"{name}, row {count + 1}: {cause}") from None
            text, place = text[place:] + more, 0
            continue
        yield item
        place, count = end + 1, count + 1
        if text[end] == "]":
            if (text[place:] + file.read(CHUNK_CHARACTERS)).strip():
                raise InputError(f"{name} goes on after its list of rows has ended.")
            return


def _skip(text: str, place: int) -> int:
    found = _NOT_SPACE.search(text, place)
    return found.start() if found else len(text)
