"""Telling apart the failures that an operator can fix."""

import errno
import sqlite3

DISK_FULL = "The server's disk is full. Free some space, then try again."
POSTGRES_DISK_FULL = "53100"


def disk_is_full(error: BaseException) -> bool:
    driver_error = error.__cause__ or error
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(driver_error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(driver_error, "sqlstate", None) == POSTGRES_DISK_FULL
    )
