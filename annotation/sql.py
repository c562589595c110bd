"""Plain SQL for the queries of a save, which the ORM takes several times longer to build than to run."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Literal

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.utils import CursorWrapper

Lock = Literal["SHARE", "NO KEY UPDATE"]
Values = Sequence[Any] | Mapping[str, Any]


def find[Row: models.Model](
    model: type[Row], condition: str, *values: Any, lock: Lock | None = None, along: str | None = None
) -> Row | None:
    """The first row that meets the condition, with the row that its key `along` points to.

    Give a UUID as its hex.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    select, converters = _reading(model, along)
    locking = f" FOR {lock}" if lock and connection.features.has_select_for_update else ""
    if not (rows := run(f"{select} WHERE {condition} LIMIT 1{locking}", values)):
        return None
    cells = list(rows[0])
    for place, (steps, column) in converters.items():
        for convert in steps:
            cells[place] = convert(cells[place], column, connection)
    width = len(_names(model))
    row = model.from_db(DEFAULT_DB_ALIAS, _names(model), cells[:width])
    if along:
        other = getattr(model, along).field.related_model
        setattr(row, along, other.from_db(DEFAULT_DB_ALIAS, _names(other), cells[width:]))
    return row


@cache
def _reading(model: type[models.Model], along: str | None) -> tuple[str, dict[int, Any]]:
    """How the ORM selects a model's rows, and converts their cells."""
    compiler = model._base_manager.select_related(along).query.get_compiler(DEFAULT_DB_ALIAS)
    select, _ = compiler.as_sql()
    return select, compiler.get_converters([column for column, *_ in compiler.select])


@cache
def _names(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


def insert(row: models.Model) -> None:
    """The row does not learn its primary key."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields = [field for field in row._meta.concrete_fields if not field.primary_key]
    names = ", ".join(connection.ops.quote_name(field.attname) for field in fields)
    execute(
        f"INSERT INTO {row._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})",
        [field.get_db_prep_save(field.pre_save(row, add=True), connection) for field in fields],
    )


def run(sql: str, values: Values) -> list[tuple[Any, ...]]:
    return list(execute(sql, values).fetchall())


def execute(sql: str, values: Values) -> CursorWrapper:
    """Read the cursor at once: this thread's next run of the same statement may use it again."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "sqlite":
        cursor = connection.cursor()
    else:
        connection.close_if_health_check_failed()
        connection.ensure_connection()
        kept, sql = _preparing_cursor(connection.connection, sql)
        cursor = connection._prepare_cursor(kept)  # type: ignore[attr-defined]
    cursor.execute(sql, values)
    return cursor


@lru_cache(maxsize=256)
def _preparing_cursor(connection: Any, sql: str) -> tuple[Any, str]:
    """Unlike Django's cursors, psycopg's own lets PostgreSQL keep a plan, which halves the work there.

    It keeps its converters too, a fifth of the work here, if it gets the very same string again.
    """
    from psycopg import Cursor

    return Cursor(connection), sql
