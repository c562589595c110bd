"""Room for coders' saves between chunks that follow each other with no other work in between."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import connection

from annotation.bulk import CHUNK_ROWS

Row = TypeVar("Row")
_PAUSE_SECONDS = 0.02


def give_way() -> None:
    """SQLite keeps no queue for its write lock. A writer gets it only by looking while it is free."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_PAUSE_SECONDS)


def paced(rows: Iterable[Row]) -> Iterator[Row]:
    remaining = iter(rows)
    while len(chunk := list(islice(remaining, CHUNK_ROWS))) == CHUNK_ROWS:
        yield from chunk
        give_way()
    yield from chunk
