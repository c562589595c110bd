"""Copying the whole database to a file and back, with each database's own tool."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.db import DatabaseError, OperationalError, connection

from assay.errors import InputError


def snapshot_database(target: Path) -> None:
    """Write the database as it is at one moment. Writers are not held up."""
    if connection.vendor == "sqlite":
        try:
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(target)])
        except DatabaseError as error:
            raise InputError(f"Cannot copy the database ({error}). Nothing was changed.") from error
    else:
        _run_postgres_tool("pg_dump", "--format=custom", f"--file={target}")


def load_snapshot(source: Path) -> None:
    """Replace everything in the database, or nothing."""
    if connection.vendor == "sqlite":
        try:
            with closing(sqlite3.connect(source)) as snapshot:
                snapshot.backup(connection.connection)
        except sqlite3.Error as error:
            raise InputError(f"SQLite failed, and nothing was changed: {error}") from error
        return
    script = source.with_suffix(".sql")
    options = ["--clean", "--if-exists", "--no-owner", "--no-privileges"]
    _run_postgres_tool("pg_restore", *options, f"--file={script}", str(source), connect=False)
    # --clean alone would leave the tables that the snapshot does not know. Only psql can drop those in the
    # transaction that loads it.
    drops = [
        f"--command=DROP TABLE {connection.ops.quote_name(table)} CASCADE"
        for table in connection.introspection.table_names()
    ]
    options = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
    _run_postgres_tool("psql", *options, *drops, f"--file={script}")


def others_connected() -> bool:
    """Whether another process has the database open. On SQLite, this one then keeps it to itself."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT count(*) > 1 FROM pg_stat_activity WHERE datname = current_database() "
                "AND usename = current_user AND backend_type IS NOT DISTINCT FROM 'client backend'"
            )
            return bool(cursor.fetchone()[0])
        try:
            for statement in ("PRAGMA busy_timeout=500", "PRAGMA locking_mode=EXCLUSIVE", "BEGIN EXCLUSIVE"):
                cursor.execute(statement)
        except OperationalError:
            return True
        cursor.execute("COMMIT")
        return False


def _run_postgres_tool(tool: str, *arguments: str, connect: bool = True) -> None:
    # What Django would give psql. The password goes in the environment, which other users cannot read.
    (_, *login, name), secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [tool, *([*login, f"--dbname={name}"] if connect else []), *arguments]
    try:
        subprocess.run(command, env=os.environ | (secrets or {}), check=True, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise InputError(f"{tool} is not installed. It comes with PostgreSQL's client tools.") from error
    except subprocess.CalledProcessError as error:
        raise InputError(f"{tool} failed, and nothing was changed: {error.stderr.strip()}") from error
