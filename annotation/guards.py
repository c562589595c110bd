"""Database triggers that keep finished things from changing, whatever code asks.

A model lists them in `guards`. They are dropped before migrations and installed after them, because
SQLite alters a table by rebuilding it, which fails while a trigger refers to it.
"""

from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db import connections

_PREFIX = "assay_guard_"


@dataclass(frozen=True)
class Guard:
    """Refuses `event`, such as "UPDATE OF answers", for rows where the SQL condition `when` holds."""

    event: str
    message: str
    when: str = "TRUE"


def drop_guards(using: str, **_: Any) -> None:
    connection = connections[using]
    if connection.vendor == "sqlite":
        listing, drop = "SELECT name FROM sqlite_master WHERE name LIKE %s", "DROP TRIGGER {}"
    else:
        listing, drop = "SELECT proname FROM pg_proc WHERE proname LIKE %s", "DROP FUNCTION {} CASCADE"
    with connection.cursor() as cursor:
        cursor.execute(listing, [f"{_PREFIX}%"])
        for (name,) in cursor.fetchall():
            cursor.execute(drop.format(name))


def install_guards(using: str, **_: Any) -> None:
    # `flush` sends post_migrate with no pre_migrate.
    drop_guards(using)
    connection = connections[using]
    statements = _sqlite if connection.vendor == "sqlite" else _postgresql
    with connection.cursor() as cursor:
        for model in apps.get_models():
            table = model._meta.db_table
            for number, guard in enumerate(getattr(model, "guards", ())):
                for statement in statements(f"{_PREFIX}{table}_{number}", table, guard):
                    cursor.execute(statement)


def _sqlite(name: str, table: str, guard: Guard) -> list[str]:
    return [
        f"CREATE TRIGGER {name} BEFORE {guard.event} ON {table} WHEN {guard.when} "
        f"BEGIN SELECT RAISE(ABORT, '{guard.message}'); END"
    ]


def _postgresql(name: str, table: str, guard: Guard) -> list[str]:
    return [
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF {guard.when} THEN "
        f"RAISE integrity_constraint_violation USING MESSAGE = '{guard.message}'; END IF; "
        "RETURN COALESCE(NEW, OLD); END $$",
        f"CREATE TRIGGER {name} BEFORE {guard.event} ON {table} FOR EACH ROW EXECUTE FUNCTION {name}()",
    ]
