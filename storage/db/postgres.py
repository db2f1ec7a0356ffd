"""A database on a PostgreSQL server, which several machines can share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from core.errors import InputError
from storage.columns import storable
from storage.db.backend import LOCK_TIMEOUT_SECONDS, READ, WRITE, Backend, InUseError
from storage.db.outage import raise_if_disk_full, reason_for
from storage.migrations import known_revision
from storage.tables import Table

# The server ends a stalled process's transaction before the others give up waiting for it.
STALL_SECONDS = 20
_SCHEMES = ("postgresql://", "postgres://", "postgresql+psycopg://")
_LOCK_NOT_AVAILABLE = "55P03"
# A server that vanishes without a word is noticed in about half a minute. The URL overrides these.
_CONNECTION_DEFAULTS = {
    "application_name": "polquad",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
# What a process relies on from the moment that it opens the database.
_BASIS = "SELECT version_num, value FROM alembic_version, secrets WHERE name = 'hash_key'"


class Lock(IntEnum):
    """Advisory locks. Every release must use the same numbers."""

    WRITE = 0x504F4C5155414401
    OPENING = 0x504F4C5155414402
    # Shared by every connection of a process that has the database open.
    IN_USE = 0x504F4C5155414403


class Postgres(Backend):
    def __init__(self, url: str) -> None:
        self.engine = postgres_engine(url)
        event.listen(self.engine, "begin", _begin)
        event.listen(self.engine, "before_cursor_execute", _without_nul, retval=True)
        self._turn: Connection | None = None
        self._has_sole_use = False

    @property
    def place(self) -> str:
        url = self.engine.url
        port = f":{url.port}" if url.port else ""
        return f"{url.host or url.query.get('host', 'localhost')}{port}/{url.database or ''}"

    @contextmanager
    def taking_turn(self) -> Iterator[None]:
        with self.engine.execution_options(begin=None).connect() as turn:
            # Closing it then ends the session, and with that its locks.
            turn.execution_options(isolation_level="AUTOCOMMIT").detach()
            turn.exec_driver_sql("SET lock_timeout = 0")
            turn.exec_driver_sql(f"SELECT pg_advisory_lock({Lock.OPENING})")
            if turn.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
                raise InputError(f"The database at {self.place} needs the encoding UTF8.")
            known_revision(turn)
            self._turn = turn
            try:
                yield
            finally:
                self._turn, self._has_sole_use = None, False

    @contextmanager
    def opening(self) -> Iterator[None]:
        with self.taking_turn():
            yield
            assert self._turn
            basis = tuple(self._turn.exec_driver_sql(_BASIS).one())
            if self._has_sole_use:
                self._turn.exec_driver_sql(f"SELECT pg_advisory_unlock({Lock.IN_USE})")
            self._mark_in_use(basis)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise_if_disk_full(error)
            raise InputError(
                f"Cannot use PostgreSQL at {self.place} ({reason_for(error)}). "
                "Check that the server is running, and check POLQUAD_DATABASE_URL."
            ) from None

    def require_sole_use(self, need: str) -> None:
        assert self._turn, "only while opening"
        if self._has_sole_use:
            return
        # The sessions of a process that has just ended take a moment to go.
        self._turn.exec_driver_sql("SET lock_timeout = '2s'")
        try:
            self._turn.exec_driver_sql(f"SELECT pg_advisory_lock({Lock.IN_USE})")
        except DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
            raise InUseError(need) from None
        self._has_sole_use = True

    def rebuild(self) -> None:
        """Not VACUUM FULL, which would stop every machine."""
        tables = ", ".join(f'"{name}"' for name in Table.metadata.tables)
        engine = self.engine.execution_options(begin=None, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {tables}")

    def flush_log(self) -> None:
        """The server's log is its administrator's."""

    def _mark_in_use(self, basis: tuple[object, ...]) -> None:
        @event.listens_for(self.engine, "connect")
        def mark(connection: Any, _: object) -> None:
            connection.execute(f"SELECT pg_advisory_lock_shared({Lock.IN_USE})")
            if connection.execute(_BASIS).fetchone() != basis:
                raise InputError(
                    "The database was upgraded, replaced or given a new key while this process "
                    "was cut off from it. Start it again, with the current release and key."
                )
            connection.commit()

        self.engine.dispose()
        self.engine.connect().close()


def postgres_engine(url: str | URL, **options: Any) -> Engine:
    address = _parsed(url) if isinstance(url, str) else url
    try:
        engine = create_engine(
            address.set(query={**_CONNECTION_DEFAULTS, **address.query}),
            # A connection that was dropped while idle is replaced unnoticed.
            pool_pre_ping=True,
            hide_parameters=True,
            **options,
        )
    except ImportError:
        raise InputError(
            "PostgreSQL needs its driver. Install polquad-bot with the `postgres` extra, "
            "or run: pip install 'psycopg[binary]'"
        ) from None

    # Ahead of SQLAlchemy's own listener, which notes the isolation level to go back to.
    @event.listens_for(engine, "connect", insert=True)
    def configure(connection: Any, _: object) -> None:
        connection.execute(
            # A write must see what was committed while it waited for the lock.
            "SET default_transaction_isolation = 'read committed'; "
            f"SET timezone = 'UTC'; SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'; "
            f"SET idle_in_transaction_session_timeout = '{STALL_SECONDS}s'"
        )
        connection.commit()

    return engine


def allow_pauses(connection: Connection) -> None:
    """For a transaction that waits on another database between its statements."""
    connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")


def _parsed(url: str) -> URL:
    # With a second @, part of the password would be taken for the host, and shown in errors.
    if url.startswith(_SCHEMES) and url.count("@") <= 1:
        with suppress(ArgumentError, ValueError):
            return make_url(url).set(drivername="postgresql+psycopg")
    raise InputError(
        "The database URL should look like postgresql://user:password@host:5432/name. "
        "Write an @ in the user or the password as %40."
    )


def _begin(connection: Connection) -> None:
    mode = connection.get_execution_options().get("begin", WRITE)
    if mode == WRITE:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({Lock.WRITE})")
    elif mode == READ:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def _without_nul(
    _connection: object, _cursor: object, statement: str, parameters: Any, *_: object
) -> tuple[str, Any]:
    """SQLite takes a NUL in an imported id or a provider's message, and PostgreSQL does not."""

    def cleaned(row: Any) -> Any:
        if not isinstance(row, dict):
            return [cleaned(each) for each in row] if row else row
        return {name: storable(v) if type(v) is str else v for name, v in row.items()}

    return statement, cleaned(parameters)
