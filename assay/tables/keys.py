"""Which unit a row is about, and which rows are read."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import reduce

import pandas as pd

from assay.codebook import fold
from assay.errors import InputError
from assay.tables.limits import MAX_ID_LENGTH
from assay.tables.names import listing
from assay.tables.options import Layout
from assay.tables.table import Table

_ROUNDED = r"[0-9](?:[.,][0-9]*)?[eE]\+0*[1-9][0-9]|[1-9][0-9]{14}0{3,}"


def text_key(text: str) -> str:
    """The id of a unit whose key is its text: the text, or the start of a long one with a digest."""
    text = text.strip().replace("\r\n", "\n")
    if len(text) <= MAX_ID_LENGTH:
        return text
    return f"{text[:60]}… {hashlib.sha256(text.encode()).hexdigest()[:24]}"


def keyed_chunks(
    table: Table, layout: Layout, answers: Sequence[str] = ()
) -> Iterator[tuple[pd.Series[str], pd.DataFrame]]:
    """The rows that the layout selects, with their units' ids."""
    key = [table.column(name) for name in layout.unit or []]
    count = 0
    for whole in table.chunks():
        chunk = selected(table, layout, whole)
        if key and answers and (chunk[key[0]] == "").any():
            # Coding sheets have the coder's name filled in below their last unit.
            chunk = chunk[~is_blank(chunk[list(dict.fromkeys([*key, *answers]))])]
        if chunk.empty:
            continue
        if key:
            yield unit_ids(table, chunk, key), chunk
        else:
            yield pd.Series(range(count + 1, count + len(chunk) + 1), chunk.index).astype("str"), chunk
        count += len(chunk)
    if not count:
        wanted = " and ".join(f"“{value}” in “{name}”" for name, value in layout.where.items())
        found = table.sample[table.column(next(iter(layout.where), table.columns[0]))].unique().tolist()
        raise InputError(f"No row of {table.title} has {wanted or 'data'}. It has {listing(found)}.")


def selected(table: Table, layout: Layout, chunk: pd.DataFrame) -> pd.DataFrame:
    for name, value in layout.where.items():
        cells = chunk[table.column(name)]
        chunk = chunk[cells.isin([cell for cell in cells.unique() if fold(cell) == fold(value)])]
    first = table.columns[0]
    if table.options.header and len(table.columns) > 1 and (chunk[first] == first).any():
        # Files that were pasted together repeat their header.
        chunk = chunk[~(chunk == table.columns).all(axis="columns")]
    return chunk


def unit_ids(table: Table, chunk: pd.DataFrame, key: Sequence[str]) -> pd.Series[str]:
    parts = [_filled(table, chunk, column) for column in key]
    if len(parts) > 1:
        # Escaped, so that ("a|b", "c") and ("a", "b|c") stay two units.
        parts = [part.str.replace("\\", "\\\\").str.replace("|", "\\|") for part in parts]
    ids = reduce(lambda left, right: left + "|" + right, parts)
    is_text = (ids.str.len() > MAX_ID_LENGTH) | ids.str.contains("\r", regex=False)
    return ids.map(text_key) if is_text.any() else ids


def is_blank(rows: pd.DataFrame) -> pd.Series[bool]:
    blank = pd.Series(True, rows.index)
    for _, cells in rows.items():
        blank &= cells.str.strip() == ""
    return blank


def _filled(table: Table, chunk: pd.DataFrame, column: str) -> pd.Series[str]:
    cells = chunk[column].str.strip()
    table.refuse_any(cells == "", column, "The unit's id is empty.")
    return cells


class RoundedIds:
    """Counts ids that look as a spreadsheet leaves long numbers: 2,015E+17, or zeros after 15 digits."""

    def __init__(self) -> None:
        self._exponents = self._zeros = self._long = 0
        self._examples: dict[bool, str] = {}

    def add(self, ids: pd.Series[str]) -> None:
        suspects = ids[ids.str.fullmatch(_ROUNDED)]
        has_exponent = suspects.str.contains("+", regex=False)
        self._exponents += int(has_exponent.sum())
        self._zeros += int((~has_exponent).sum())
        self._long += int(ids.str.fullmatch("[0-9]{18,}").sum())
        for kind, found in suspects.groupby(has_exponent):
            self._examples.setdefault(bool(kind), f"“{found.iloc[0]}” in row {found.index[0]}")

    @property
    def notes(self) -> list[str]:
        # One real id in a thousand ends in zeros too.
        count = self._exponents + (self._zeros if self._zeros > self._long / 2 else 0)
        if not count:
            return []
        return [
            f"A spreadsheet seems to have rounded the ids of {count:,} row{'s' * (count > 1)}, such as "
            f"{self._examples[self._exponents > 0]}. They are kept as written, but different units may now "
            "share an id, or not match other files. Store long ids as text."
        ]
