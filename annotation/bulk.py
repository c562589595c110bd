"""Many rows at once. The ORM takes seven times as long as the database's own bulk paths."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from typing import Any

from django.db import connection, models, transaction
from django.db.backends.utils import CursorWrapper

from annotation.batches import among_pks, pk_batches
from assay_jobs.faults import require_room

# SQLite has one write lock. A chunk holds it for some tens of milliseconds, so coders keep saving.
CHUNK_ROWS = 5000
_ROWS_A_STATEMENT = 50
_PAUSE_SECONDS = 0.02


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], **fixed: object
) -> None:
    """Insert `rows`, whose values are as the database takes them: JSON as text, a UUID as hex.

    Every other field gets its value from `fixed`, or else its default. Each chunk is a transaction.
    """
    constants = _constants(model, columns, fixed)
    table = model._meta.db_table
    names = ", ".join(map(connection.ops.quote_name, [*columns, *constants]))
    tail = tuple(constants.values())
    remaining, written = iter(rows), 0
    while chunk := [(*row, *tail) for row in islice(remaining, CHUNK_ROWS)]:
        require_room()
        written += len(chunk)
        with transaction.atomic(savepoint=False), connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                _insert_together(cursor, f"INSERT INTO {table} ({names}) VALUES ", chunk)
                continue
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in chunk:
                    copy.write_row(row)
    if written > CHUNK_ROWS and connection.vendor == "postgresql":
        # Until it has counted them, PostgreSQL takes a new round for one row, and a save sorts all of it.
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table}")


def _insert_together(cursor: CursorWrapper, insert: str, rows: Sequence[Sequence[Any]]) -> None:
    """A statement for each row takes SQLite 60% longer."""
    marks = f"({', '.join(['%s'] * len(rows[0]))})"
    groups = [rows[start : start + _ROWS_A_STATEMENT] for start in range(0, len(rows), _ROWS_A_STATEMENT)]
    for size, alike in groupby(groups, len):
        values = [tuple(chain.from_iterable(group)) for group in alike]
        cursor.executemany(insert + ", ".join([marks] * size), values)


def delete_in_chunks(rows: models.QuerySet[models.Model]) -> None:
    """The ORM would load every row, and delete them all in one transaction."""
    with connection.cursor() as cursor:
        for at, pks in enumerate(pk_batches(rows.order_by("pk"), CHUNK_ROWS)):
            if at:
                _give_way()
            cursor.execute(f"DELETE FROM {rows.model._meta.db_table} WHERE {among_pks(rows.model, pks)}")


def paced[Row](rows: Iterable[Row]) -> Iterator[Row]:
    """Room for coders' saves between chunks that follow each other with no other work in between."""
    remaining = iter(rows)
    while len(chunk := list(islice(remaining, CHUNK_ROWS))) == CHUNK_ROWS:
        yield from chunk
        _give_way()
    yield from chunk


def _give_way() -> None:
    """SQLite keeps no queue for its write lock. A writer gets it only by looking while it is free."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_PAUSE_SECONDS)


def fetch_rows(values: models.QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """The rows of a `values_list`, as the database gives them: JSON stays text."""
    with connection.cursor() as cursor:
        cursor.execute(*values.query.sql_with_params())
        return list(cursor.fetchall())


def _constants(
    model: type[models.Model], columns: Sequence[str], fixed: Mapping[str, object]
) -> dict[str, Any]:
    blank = model(**fixed)
    return {
        field.attname: field.get_db_prep_save(field.pre_save(blank, add=True), connection)
        for field in model._meta.concrete_fields
        if not field.primary_key and field.attname not in columns
    }
