"""Many rows at once. The ORM takes seven times as long as the database's own bulk paths."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, groupby, islice
from typing import Any

from django.db import connection, models, transaction
from django.db.backends.utils import CursorWrapper

from assay_jobs.faults import require_room

# SQLite has one write lock. A chunk holds it for some tens of milliseconds, so coders keep saving.
CHUNK_ROWS = 5000
_ROWS_A_STATEMENT = 50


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
    remaining = iter(rows)
    while chunk := [(*row, *tail) for row in islice(remaining, CHUNK_ROWS)]:
        require_room()
        with transaction.atomic(savepoint=False), connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                _insert_together(cursor, f"INSERT INTO {table} ({names}) VALUES ", chunk)
                continue
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in chunk:
                    copy.write_row(row)


def _insert_together(cursor: CursorWrapper, insert: str, rows: Sequence[Sequence[Any]]) -> None:
    """A statement for each row takes SQLite 60% longer."""
    marks = f"({', '.join(['%s'] * len(rows[0]))})"
    groups = [rows[start : start + _ROWS_A_STATEMENT] for start in range(0, len(rows), _ROWS_A_STATEMENT)]
    for size, alike in groupby(groups, len):
        values = [tuple(chain.from_iterable(group)) for group in alike]
        cursor.executemany(insert + ", ".join([marks] * size), values)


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
