"""Reading many rows in batches. The ORM takes longer over each value than the database to find its row."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection, models
from django.db.models.sql.compiler import SQLCompiler
from pydantic_core import from_json

# Few, since a text may have a million characters.
BATCH_ROWS = 250


def pk_batches(rows: models.QuerySet[Any], size: int) -> Iterator[Sequence[int]]:
    """No cursor stays open meanwhile. On SQLite, one would make its connection's next write fail."""
    pks = array("q", rows.values_list("pk", flat=True).iterator())
    return (pks[start : start + size] for start in range(0, len(pks), size))


def among_pks(model: type[models.Model], pks: Sequence[int]) -> str:
    """An SQL condition."""
    return f"{model._meta.db_table}.id IN ({', '.join(map(str, pks))})"


def fetch_in_batches(rows: models.QuerySet[Any], fields: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """What `values_list` gives, with no more than a batch in memory."""
    compiler = rows.model._base_manager.values_list("pk", *fields).query.get_compiler(connection=connection)
    select, _ = compiler.as_sql()
    for pks in pk_batches(rows, BATCH_ROWS):
        with connection.cursor() as cursor:
            cursor.execute(f"{select} WHERE {among_pks(rows.model, pks)}")
            found = {row[0]: row for row in cursor.fetchall()}
        yield from zip(*as_columns([found[pk] for pk in pks], compiler)[1:], strict=True)


def as_columns(rows: Sequence[Sequence[Any]], compiler: SQLCompiler) -> list[Sequence[Any]]:
    """The rows that the compiler's query gave, as columns of Python values."""
    columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
    for place, (steps, column) in compiler.get_converters([each for each, *_ in compiler.select]).items():
        cells = columns[place]
        if isinstance(column.output_field, models.JSONField):
            columns[place] = from_json(f"[{','.join([cell or 'null' for cell in cells])}]")
            continue
        values = {cell: cell for cell in cells}
        for convert in steps:
            values = {cell: convert(value, column, compiler.connection) for cell, value in values.items()}
        columns[place] = [values[cell] for cell in cells]
    return columns
