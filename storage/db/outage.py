"""How a database fails, and the one log line for a failure that lasts."""

import errno
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from core.errors import StorageError

log = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# PostgreSQL's codes: a lost connection, no resources, a lock held too long, a shutdown, and a
# transaction that it ended for standing idle.
_SERVER_AWAY = ("08", "53", "55P03", "57P", "25P03")
_SERVER_DISK_FULL = "53100"


class UnavailableError(StorageError):
    """Nothing can be stored for now, whatever it is: the server is away, or the disk is full."""


class DiskFullError(UnavailableError):
    pass


class DamagedError(StorageError):
    """Part of the database cannot be read. The rest may be well."""


class SupersededError(StorageError):
    """This process was silent for too long, and its work has passed to another."""

    def __init__(self) -> None:
        super().__init__("Another process has taken this work over.")


def failure(cause: BaseException | None) -> StorageError:
    """Our error for a driver's or the file system's. It quotes no row."""
    cause = _unwrapped(cause)
    if isinstance(cause, OSError):
        if cause.errno in _NO_ROOM:
            return DiskFullError(f"The disk is full ({cause.strerror}). Make room on it.")
        return StorageError(f"The database failed: {cause.strerror}")
    reason = reason_for(cause)
    if isinstance(cause, sqlite3.Error):
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            return DiskFullError("The disk is full. Make room on it.")
        if code == sqlite3.SQLITE_CORRUPT:
            return DamagedError(f"The database is damaged ({reason}). Run `polquad doctor`.")
        # SQLite reports a quota, or no room for its shared memory, in this way.
        if code == sqlite3.SQLITE_IOERR:
            return DiskFullError(f"The disk is full or failing ({reason}). Make room on it.")
    elif state := getattr(cause, "sqlstate", None):
        if state == _SERVER_DISK_FULL:
            return DiskFullError("The disk is full on the PostgreSQL server. Make room on it.")
        if state.startswith(_SERVER_AWAY):
            return UnavailableError(f"PostgreSQL is not available ({reason}).")
    elif type(cause).__name__ in ("OperationalError", "ConnectionTimeout"):
        return UnavailableError(f"PostgreSQL is not available ({reason}).")
    return StorageError(f"The database failed: {reason}")


@contextmanager
def our_errors() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        raise failure(error) from error


def raise_if_disk_full(error: BaseException) -> None:
    """For a caller that has its own words for every other failure."""
    if isinstance(fault := failure(error), DiskFullError):
        raise fault from None


def reason_for(cause: BaseException | None) -> str:
    # PostgreSQL's later lines quote the row.
    return " ".join(str(_unwrapped(cause)).partition("\n")[0].split())


def _unwrapped(error: BaseException | None) -> BaseException | None:
    return error.orig if isinstance(error, DBAPIError) else error


class Outage:
    """Whether the database is unavailable. Whoever notices reports it, and the sweep ends it."""

    def __init__(self) -> None:
        self.error: UnavailableError | None = None

    def report(self, error: UnavailableError) -> None:
        is_news, self.error = self.error is None, error
        if is_news:
            log.error("%s Work waits, and carries on by itself.", error)

    def end(self) -> None:
        if self.error:
            self.error = None
            log.info("The database can be written again.")
