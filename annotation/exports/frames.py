"""Rows from the database as frames of a bounded size."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

_CELLS = 100_000
_CHARACTERS = 8_000_000


def in_frames(rows: Iterable[Sequence[object]], columns: list[str]) -> Iterator[pd.DataFrame]:
    """At least one frame, so that an empty export still has its header."""
    batch: list[Sequence[object]] = []
    characters = 0
    for row in rows:
        if len(batch) * len(columns) >= _CELLS or characters >= _CHARACTERS:
            yield pd.DataFrame(batch, columns=columns, dtype=object)
            batch, characters = [], 0
        batch.append(row)
        characters += sum([len(cell) for cell in row if type(cell) is str])
    yield pd.DataFrame(batch, columns=columns, dtype=object)
