"""Primary keys for rows that do not exist yet."""

from array import array
from collections.abc import Sequence

from django.db import connection, transaction

from evaluation.archive.layout import Model


def reserve_keys(model: Model, count: int) -> Sequence[int]:
    """In rising order. No other row will get one of them."""
    table = model._meta.db_table
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s) ORDER BY 1",
                [table, count],
            )
            return array("q", (key for (key,) in cursor))
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s RETURNING seq", [table])
        last = max((key for (key,) in cursor.fetchall()), default=0)
        cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last + count])
        return range(last + 1, last + count + 1)
