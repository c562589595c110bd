"""Plain SQL for the queries of a save, which the ORM takes several times longer to build than to run."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal

from django.db import DEFAULT_DB_ALIAS, connections, models

Lock = Literal["SHARE", "NO KEY UPDATE"]


def find[Row: models.Model](
    model: type[Row], condition: str, *values: Any, lock: Lock | None = None
) -> Row | None:
    """The first row that meets the condition. Give a UUID as its hex."""
    connection = connections[DEFAULT_DB_ALIAS]
    select, names, converters = _reading(model)
    locking = f" FOR {lock}" if lock and connection.features.has_select_for_update else ""
    if not (rows := run(f"{select} WHERE {condition} LIMIT 1{locking}", values)):
        return None
    cells = list(rows[0])
    for place, (steps, column) in converters.items():
        for convert in steps:
            cells[place] = convert(cells[place], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, names, cells)


@cache
def _reading(model: type[models.Model]) -> tuple[str, list[str], dict[int, Any]]:
    """How the ORM selects a model's rows, and converts their cells."""
    compiler = model._base_manager.all().query.get_compiler(DEFAULT_DB_ALIAS)
    select, _ = compiler.as_sql()
    names = [field.attname for field in model._meta.concrete_fields]
    return select, names, compiler.get_converters([column for column, *_ in compiler.select])


def insert(row: models.Model) -> None:
    """The row does not learn its primary key."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields = [field for field in row._meta.concrete_fields if not field.primary_key]
    names = ", ".join(connection.ops.quote_name(field.attname) for field in fields)
    change(
        f"INSERT INTO {row._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})",
        [field.get_db_prep_save(field.pre_save(row, add=True), connection) for field in fields],
    )


def run(sql: str, values: Sequence[Any] | Mapping[str, Any]) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def change(sql: str, values: Sequence[Any]) -> None:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
