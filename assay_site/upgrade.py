"""Migrating the database safely."""

import gc
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from assay.errors import InputError
from assay_site import data_folder
from assay_site.snapshots import snapshot_database

ADVISORY_LOCK = int.from_bytes(b"assay")


def upgrade_database() -> None:
    """Apply missing migrations, after copying an SQLite database. Refuse a database from a newer Assay."""
    with _one_process_at_a_time():
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        refuse_newer(applied, "This database")
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if applied and connection.vendor == "sqlite":
            copy = data_folder.backup_path(settings.DATA_DIR, "before-upgrade", ".sqlite3")
            snapshot_database(copy)
            print(f"Upgrading the database. The old one is kept as {copy}", file=sys.stderr)
        # One transaction, so a crash cannot leave new tables without their guards.
        with connection.constraint_checks_disabled(), transaction.atomic():
            call_command("migrate", verbosity=0)
        gc.collect()  # migrating leaves megabytes of model classes, which only a full collection frees


def refuse_newer(applied: Iterable[tuple[str, str]], subject: str) -> None:
    if unknown := set(applied) - set(MigrationLoader(None).disk_migrations):
        raise InputError(
            f"{subject} comes from a newer version of Assay (it has migration {'.'.join(max(unknown))}). "
            "Upgrade Assay to open it. Nothing was changed."
        )


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    """Web processes and workers may start together. Both locks end with the process that holds them."""
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(settings.DATA_DIR / "upgrade.lock", timeout=3600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
