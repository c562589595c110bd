"""Plain SQL for the queries of a save, which the ORM takes several times longer to build than to run."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

from django.db import connection, models

Row = TypeVar("Row", bound=models.Model)
Lock = Literal["SHARE", "NO KEY UPDATE"]


def find(model: type[Row], condition: str, *values: Any, lock: Lock | None = None) -> Row | None:
    """The first row that meets the condition. Give a UUID as its hex."""
    locking = f" FOR {lock}" if lock and connection.features.has_select_for_update else ""
    sql = f"SELECT * FROM {model._meta.db_table} WHERE {condition} LIMIT 1{locking}"
    return next(iter(model._base_manager.raw(sql, values)), None)


def run(sql: str, values: Sequence[Any] | Mapping[str, Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if cursor.description else []
