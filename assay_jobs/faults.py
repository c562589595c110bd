"""Telling apart the failures that an operator can fix, or that pass."""

import errno
import shutil
import sqlite3

from django.conf import settings
from django.db import InterfaceError, OperationalError

DISK_FULL = "The server's disk is full. Free some space, then try again."
DATABASE_AWAY = "The database is restarting or busy. Try again in a moment."
POSTGRES_DISK_FULL = "53100"
POSTGRES_LIMIT_EXCEEDED = "54"
# Uploads and bulk writes leave this much, or a tenth of a small disk, for codings and for their own undoing.
RESERVE_BYTES = 256 * 1024**2


def has_room(size: int = 0, folder: str = "") -> bool:
    disk = shutil.disk_usage(folder or settings.DATA_DIR)
    return disk.free - size >= min(RESERVE_BYTES, disk.total / 10)


def require_room(size: int = 0) -> None:
    if not has_room(size):
        raise OSError(errno.ENOSPC, DISK_FULL)


def disk_is_full(error: BaseException) -> bool:
    driver_error = error.__cause__ or error
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(driver_error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(driver_error, "sqlstate", None) == POSTGRES_DISK_FULL
    )


def database_is_away(error: BaseException) -> bool:
    """Whether the same work may succeed later. Both drivers also call some faulty queries operational."""
    return (
        isinstance(error, OperationalError | InterfaceError)
        and not disk_is_full(error)
        and getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_ERROR
        and not (getattr(error.__cause__, "sqlstate", None) or "").startswith(POSTGRES_LIMIT_EXCEEDED)
    )
