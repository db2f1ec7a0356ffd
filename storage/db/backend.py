"""What differs between SQLite and PostgreSQL."""

from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Engine

from core.errors import InputError
from storage.migrations import known_revision

# Values of the execution option `begin`. None starts a transaction that promises nothing.
WRITE = "IMMEDIATE"
READ = "DEFERRED"
LOCK_TIMEOUT_SECONDS = 30


class InUseError(InputError):
    def __init__(self, need: str) -> None:
        super().__init__(
            f"{need}, but the database is in use. Stop the other polquad commands, then try again."
        )


class Backend(Protocol):
    engine: Engine

    def revision(self) -> str | None:
        with self.engine.execution_options(begin=READ).connect() as connection:
            return known_revision(connection)

    def close(self) -> None:
        self.engine.dispose()

    def opening(self) -> AbstractContextManager[None]:
        """Take turns with other starts, and refuse a newer release's database untouched."""

    def explaining(self) -> AbstractContextManager[None]:
        """Turn a failure to open into an error that says what to do."""

    def require_sole_use(self, need: str) -> None:
        """Call while opening. Raises `InUseError` if another process has the database open."""

    def rebuild(self) -> None:
        """Drop the copies of deleted rows."""

    def flush_log(self) -> None:
        """Empty the write-ahead log, where that is ours to do."""
