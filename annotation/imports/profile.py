"""Empty texts, duplicates and lengths by group, gathered a chunk at a time."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from annotation.imports.reports import Finding, Group, Grouping, Lengths
from assay.tables.units import UnitChunk

MOST_GROUPS = 30
MOST_GROUPINGS = 8
_EXAMPLES = 5
_COMBINED = {"count": "sum", "sum": "sum", "min": "min", "max": "max"}


class TextProfile:
    def __init__(self, columns: list[str]) -> None:
        # For each chunk.
        self._files: list[str] = []
        self._words: list[np.ndarray] = []
        self._hashes: list[np.ndarray] = []
        self._rows: list[np.ndarray] = []
        # A column drops out once it has too many values to be a grouping.
        self._groups: dict[str, pd.DataFrame | None] = dict.fromkeys(columns)

    def add(self, chunk: UnitChunk, file: str) -> np.ndarray:
        """Returns which of the chunk's texts are empty."""
        self._files.append(file)
        texts = pc.utf8_trim_whitespace(pa.array(chunk.texts, pa.large_string()))
        is_empty = np.asarray(pc.equal(texts, ""))
        words = np.where(is_empty, 0, pc.list_value_length(pc.utf8_split_whitespace(texts)))
        self._words.append(words.astype(np.int32))
        self._hashes.append(np.fromiter(map(hash, map(str.strip, chunk.texts)), np.int64, len(words)))
        self._rows.append(np.array(chunk.rows, np.int32))
        lengths = pd.Series(words, chunk.metadata.index)[~is_empty]
        for column, earlier in list(self._groups.items()):
            if (
                column in chunk.metadata
                and (values := chunk.metadata[column][~is_empty]).nunique() <= MOST_GROUPS
            ):
                found = lengths.groupby(values.str.slice(0, 200)).agg(list(_COMBINED))
                merged = self._groups[column] = pd.concat([earlier, found]).groupby(level=0).agg(_COMBINED)
                if len(merged) <= MOST_GROUPS:
                    continue
            del self._groups[column]
        return is_empty

    def empty(self) -> Finding:
        places = np.flatnonzero(np.concatenate(self._words) == 0)
        return Finding(count=len(places), examples=list(map(self._row, places[:_EXAMPLES].tolist())))

    def duplicates(self) -> Finding:
        hashes = np.concatenate(self._hashes)
        later = np.flatnonzero(pd.Index(hashes).duplicated() & (np.concatenate(self._words) > 0))
        examples = [
            f"{self._row(place)} repeats {self._row(int(np.argmax(hashes == hashes[place])))}"
            for place in later[:_EXAMPLES].tolist()
        ]
        return Finding(count=len(later), examples=examples)

    def _row(self, place: int) -> str:
        ends = np.cumsum(list(map(len, self._rows)))
        chunk = int(np.searchsorted(ends, place, side="right"))
        row = f"row {self._rows[chunk][place - ends[chunk]]}"
        return f"{row} of {self._files[chunk]}" if len(set(self._files)) > 1 else row

    def lengths(self) -> Lengths | None:
        words = np.concatenate(self._words)
        words = words[words > 0]
        return _lengths(len(words), words.sum(), words.min(), words.max()) if len(words) else None

    def groupings(self) -> list[Grouping]:
        """Columns with a value for nearly every text say nothing about groups."""
        groupings = [
            (column, groups.sort_values("count", ascending=False, kind="stable"))
            for column, groups in self._groups.items()
            if groups is not None and 1 < len(groups) <= groups["count"].sum() / 2
        ]
        return [
            Grouping(column=column, groups=[_group(*row) for row in groups.itertuples(name=None)])
            for column, groups in groupings[:MOST_GROUPINGS]
        ]


def _group(value: str, *totals: int) -> Group:
    return Group(value=value, **dict(_lengths(*totals)))


def _lengths(texts: int, words: int, fewest: int, most: int) -> Lengths:
    return Lengths(texts=texts, mean_words=words / texts, fewest_words=fewest, most_words=most)
