"""Rows from the database as frames of a bounded size."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

# Few, since a text may have a million characters.
_FETCH_ROWS = 250
_CELLS = 100_000
_CHARACTERS = 8_000_000


def fetch_in_batches(rows: QuerySet[Any], fields: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """No cursor stays open meanwhile. On SQLite, one would make its connection's next write fail."""
    pks = array("q", rows.values_list("pk", flat=True).iterator())
    values = rows.model._base_manager.values_list("pk", *fields)
    for start in range(0, len(pks), _FETCH_ROWS):
        batch = pks[start : start + _FETCH_ROWS].tolist()
        # The ORM takes longer to prepare each number than the database to find its row.
        wanted = RawSQL(", ".join(map(str, batch)), [])
        found = {row[0]: row[1:] for row in values.filter(pk__in=wanted)}
        yield from map(found.__getitem__, batch)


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
