"""Reads texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from assay.tables.guessing import guess_units
from assay.tables.keys import RoundedIds, keyed_chunks
from assay.tables.limits import MAX_UNITS, check_limit
from assay.tables.options import UnitsLayout
from assay.tables.table import Table


@dataclass(frozen=True)
class UnitChunk:
    """A text is "" where its cell is empty or the file has none."""

    ids: list[str]
    texts: list[str]
    rows: list[int]
    metadata: pd.DataFrame


class Units:
    """Iterate for the units, each once. `count` and `notes` are complete after the last chunk."""

    def __init__(self, table: Table, layout: UnitsLayout) -> None:
        self.table, self.layout = table, layout
        self.count = 0
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[UnitChunk]:
        table, text = self.table, self.layout.text
        seen, rounded = _Seen(), RoundedIds()
        self.count = total = 0
        for all_ids, rows in keyed_chunks(table, self.layout):
            rounded.add(all_ids)
            ids, texts = all_ids.tolist(), rows[text].tolist() if text else [""] * len(rows)
            is_new = self._first_sightings(seen, ids, texts, rows.index)
            total += len(rows)
            if not is_new.all():
                rows = rows[is_new]
                ids, texts = list(compress(ids, is_new)), list(compress(texts, is_new))
            self.count += len(ids)
            check_limit(self.count, MAX_UNITS, "units")
            if ids:
                yield UnitChunk(ids, texts, rows.index.tolist(), self._metadata(rows))
        self.notes = [*table.notes, *table.sheet_notes, *rounded.notes]
        if total > self.count:
            self.notes.append(
                f"Rows that repeat an earlier unit and its text: {total - self.count:,}. "
                "Each unit was read once, with the metadata of its first row."
            )

    def _metadata(self, rows: pd.DataFrame) -> pd.DataFrame:
        metadata = rows[self.layout.metadata or []]
        labels = {name: labels for name, labels in self.table.value_labels.items() if name in metadata}
        return metadata.replace(labels) if labels else metadata

    def _first_sightings(self, seen: _Seen, ids: list[str], texts: list[str], rows: pd.Index) -> np.ndarray:
        prints = _hashes([text.strip() for text in texts])
        is_new, first_rows, first_prints = seen.add(_hashes(ids), rows.to_numpy(), prints)
        if self.layout.unit != [self.layout.text] and (differs := first_prints != prints).any():
            place = int(differs.argmax())
            cause = f"The unit “{ids[place]:.80}” has another text in row {first_rows[place]}."
            raise self.table.error(rows[place], self.layout.text, f"{cause} Each text needs its own id.")
        return is_new


class _Seen:
    """The first row and text of each id, as hashes: 24 bytes a unit, where a dict would take 200."""

    def __init__(self) -> None:
        self._known = np.empty((3, 0), dtype=np.int64)

    def add(self, ids: np.ndarray, rows: np.ndarray, texts: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each id: whether it is new, and its first row and text."""
        distinct, first = np.unique(ids, return_index=True)
        places = np.searchsorted(self._known[0], distinct)
        is_new = places == np.searchsorted(self._known[0], distinct, side="right")
        new = np.stack([ids, rows, texts])[:, first[is_new]]
        self._known = np.insert(self._known, places[is_new], new, axis=1)
        found = self._known[:, np.searchsorted(self._known[0], ids)]
        is_first = np.zeros(len(ids), dtype=bool)
        is_first[first[is_new]] = True
        return is_first, found[1], found[2]


def _hashes(strings: list[str]) -> np.ndarray:
    return np.fromiter(map(hash, strings), dtype=np.int64, count=len(strings))


def read_units(table: Table, layout: UnitsLayout | None = None) -> Units:
    return Units(table, guess_units(table, layout))
