"""Opens the database and runs transactions off the event loop."""

import asyncio
import hmac
import json
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from core.errors import InputError, PolquadError
from core.policy import DEFAULT_THRESHOLD
from storage.encryption import NO_KEYS, Keys, unlock
from storage.migrations import migrate

FILENAME = "polquad.db"
BUSY_TIMEOUT_SECONDS = 30
CHECKPOINT_PATIENCE_SECONDS = 1

P = ParamSpec("P")
T = TypeVar("T")


class StorageError(PolquadError):
    """The database failed while in use: a full disk, damage, a lock held too long."""


class Database:
    def __init__(self, engine: Engine, threshold: float, hash_key: bytes) -> None:
        self._engine = engine
        self._threshold = threshold
        self._hash_key = hash_key
        # SQLite has one writer, so more threads would only wait for each other.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")

    @classmethod
    def open(
        cls, home: Path, *, threshold: float = DEFAULT_THRESHOLD, keys: Keys = NO_KEYS
    ) -> Self:
        """Create or upgrade the database in `home`. Communities inherit `threshold`."""
        path = home / FILENAME
        engine = sqlite_engine(path)
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its WAL file the same permissions.
            if not path.exists():
                path.touch(mode=0o600)
            # Switching a new file to WAL ignores the busy timeout, so starts take turns.
            with FileLock(home / "migrate.lock"):
                migrate(engine)
                return cls(engine, threshold, unlock(engine, keys))
        except InputError:
            engine.dispose()
            raise
        except OSError as error:
            raise InputError(
                f"Cannot write to {home}: {error.strerror}. Set POLQUAD_HOME to another folder."
            ) from None
        except DBAPIError as error:
            engine.dispose()
            raise InputError(
                f"Cannot open {path} ({error.orig}). "
                "Restore it, or set POLQUAD_HOME to another folder."
            ) from None

    async def read(
        self, work: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run("DEFERRED", lambda session: work(session, *args, **kwargs))

    async def write(
        self, work: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` in one transaction that holds the write lock from its start."""
        return await self._run("IMMEDIATE", lambda session: work(session, *args, **kwargs))

    def digest(self, *texts: str | None) -> str:
        """A keyed hash, which cannot be matched against another installation's."""
        return hmac.digest(self._hash_key, json.dumps(texts).encode(), "sha256")[:16].hex()

    async def flush_log(self) -> None:
        """Empty the WAL file, where deleted text would otherwise linger."""
        # Writers queue behind a checkpoint, so it yields to a long reader until the next sweep.
        await self._maintain(
            f"PRAGMA busy_timeout={CHECKPOINT_PATIENCE_SECONDS * 1000}",
            "PRAGMA wal_checkpoint(TRUNCATE)",
        )

    async def rebuild(self) -> None:
        """Rewrite the file. `secure_delete` misses the copies left when rows move between pages."""
        await self._maintain("VACUUM")

    def close(self) -> None:
        self._thread.shutdown()
        self._engine.dispose()

    async def _maintain(self, *statements: str) -> None:
        """Run statements that a transaction does not allow."""

        def execute(session: Session) -> None:
            connection = session.connection()
            try:
                for statement in statements:
                    connection.exec_driver_sql(statement)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_TIMEOUT_SECONDS * 1000}")

        await self._run(None, execute)

    async def _run(self, begin: str | None, work: Callable[[Session], T]) -> T:
        def transact() -> T:
            with self._transaction(begin) as session:
                return work(session)

        return await asyncio.get_running_loop().run_in_executor(self._thread, transact)

    @contextmanager
    def _transaction(self, begin: str | None) -> Iterator[Session]:
        engine = self._engine.execution_options(begin=begin)
        info = {"threshold": self._threshold}
        try:
            with Session(engine, expire_on_commit=False, info=info) as session, session.begin():
                yield session
        except DBAPIError as error:
            raise StorageError(f"The database failed: {error.orig}") from error


def operator_threshold(session: Session) -> float:
    return float(session.info["threshold"])


def sqlite_engine(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_TIMEOUT_SECONDS},
        # Otherwise an error's message quotes the text being stored.
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # Stops the driver from beginning transactions by its own rules.
        connection.isolation_level = None
        for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if mode := connection.get_execution_options().get("begin", "IMMEDIATE"):
            connection.exec_driver_sql(f"BEGIN {mode}")

    return engine
