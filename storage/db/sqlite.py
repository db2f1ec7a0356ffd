"""A database in one file, for one machine."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event
from sqlalchemy.exc import DBAPIError, OperationalError

from core.errors import InputError
from storage.db.backend import LOCK_TIMEOUT_SECONDS, READ, WRITE, Backend, InUseError
from storage.db.outage import raise_if_disk_full, reason_for
from storage.migrations import known_revision

CHECKPOINT_PATIENCE_SECONDS = 1


class Sqlite(Backend):
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        if read_only:
            _refuse_if_emptied(path)
        self.path = path
        self.engine = reading_engine(path) if read_only else sqlite_engine(path)

    @contextmanager
    def opening(self) -> Iterator[None]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Switching a new file to WAL ignores the busy timeout, so starts take turns.
        with FileLock(self.path.with_name("migrate.lock")):
            _refuse_if_emptied(self.path)
            # SQLite gives its WAL file the same permissions.
            if not self.path.exists():
                self.path.touch(mode=0o600)
            try:
                # Any other connection may change the file. One to recover is checked later.
                with suppress(OperationalError), reading_engine(self.path).connect() as connection:
                    known_revision(connection)
                yield
            finally:
                # A first start that failed must not leave what looks like a lost database.
                if not self.path.stat().st_size:
                    self.path.unlink()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, DBAPIError, sqlite3.Error) as error:
            raise_if_disk_full(error)
            if isinstance(error, OSError):
                raise InputError(
                    f"Cannot write to {self.path.parent}: {error.strerror}. "
                    "Set POLQUAD_HOME to another folder."
                ) from None
            if not os.access(self.path.parent, os.W_OK):
                raise InputError(
                    f"Cannot open {self.path}, because its folder is read-only. "
                    "Make it writable, or copy all of it to one that is."
                ) from None
            raise InputError(
                f"Cannot open {self.path} ({reason_for(error)}). "
                "Restore it, or set POLQUAD_HOME to another folder."
            ) from None

    def require_sole_use(self, need: str) -> None:
        self.engine.dispose()
        with sole_use(self.path, need):
            pass

    def rebuild(self) -> None:
        """`secure_delete` misses the copies that are left when rows move between pages."""
        self._maintain("VACUUM")

    def flush_log(self) -> None:
        # Writers queue behind a checkpoint, so it yields to a long reader until the next sweep.
        self._maintain(
            f"PRAGMA busy_timeout={CHECKPOINT_PATIENCE_SECONDS * 1000}",
            "PRAGMA wal_checkpoint(TRUNCATE)",
        )

    def _maintain(self, *statements: str) -> None:
        """Run statements that a transaction does not allow."""
        with self.engine.execution_options(begin=None).connect() as connection:
            try:
                for statement in statements:
                    connection.exec_driver_sql(statement)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={LOCK_TIMEOUT_SECONDS * 1000}")


def _refuse_if_emptied(path: Path) -> None:
    """SQLite would take it for a new database, and everything in the old one would seem gone."""
    if path.is_file() and not path.stat().st_size:
        raise InputError(
            f"{path} is empty (0 bytes), as after a failed copy or a full disk. "
            "Restore it from a backup, or delete it to start afresh."
        )


@contextmanager
def sole_use(path: Path, need: str) -> Iterator[Connection]:
    """A connection that has the file to itself. Even an idle bot stands in its way."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as driver:
        try:
            driver.execute("PRAGMA locking_mode=EXCLUSIVE")
            driver.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise InUseError(need) from None
        with create_engine("sqlite://", creator=lambda: driver, poolclass=NullPool).connect() as c:
            yield c


def sqlite_engine(path: Path, *, journal: str = "WAL") -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": LOCK_TIMEOUT_SECONDS},
        # Otherwise an error's message quotes the text being stored.
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # Stops the driver from beginning transactions by its own rules.
        connection.isolation_level = None
        connection.text_factory = _leniently
        for pragma in (f"journal_mode={journal}", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    event.listen(engine, "begin", _begin)
    return engine


def reading_engine(path: Path) -> Engine:
    """It can change nothing, not even by a checkpoint."""

    def connect() -> sqlite3.Connection:
        # Even a reader writes a file beside the database, unless it is told that nothing changes.
        is_frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        uri = f"{path.resolve().as_uri()}?mode=ro&immutable={is_frozen:d}"
        connection = sqlite3.connect(uri, LOCK_TIMEOUT_SECONDS, isolation_level=None, uri=True)
        connection.text_factory = _leniently
        return connection

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True)
    event.listen(engine, "begin", _begin)
    return engine.execution_options(begin=READ)


def _leniently(stored: bytes) -> str:
    """A damaged byte spoils one text, and not the query."""
    return stored.decode(errors="replace")


def _begin(connection: Connection) -> None:
    if mode := connection.get_execution_options().get("begin", WRITE):
        connection.exec_driver_sql(f"BEGIN {mode}")
