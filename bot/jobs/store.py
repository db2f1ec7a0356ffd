"""DBOS's tables, read directly: its own calls retry for ever, and cannot join our transactions."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext
from sqlmodel import Session

from storage.database import Database
from storage.outage import SupersededError, UnavailableError, failure, our_errors
from storage.postgres import postgres_engine

FILENAME = "jobs.db"
_ROWS_AT_ONCE = 500
# Spelled as in DBOS's partial indexes, which a bound parameter would not match.
_IS_UNFINISHED = sa.literal_column("status IN ('ENQUEUED', 'PENDING')", sa.Boolean)
_IS_CLAIMED = sa.literal_column("status = 'PENDING'", sa.Boolean)
_ID, _EXECUTOR, _RELEASE, _QUEUE, _PARTITION, _KEY = (
    sa.column(name, sa.Text)
    for name in (
        "workflow_uuid",
        "executor_id",
        "application_version",
        "queue_name",
        "queue_partition_key",
        "deduplication_id",
    )
)


def _is(column: sa.ColumnClause[str], value: str | None) -> sa.ColumnElement[bool]:
    """None matches NULL."""
    return column == value


class JobStore:
    """A file beside a SQLite database, or the schema `dbos` in a PostgreSQL one."""

    def __init__(self, database: Database, home: Path) -> None:
        self._outage = database.outage
        self._schema = "dbos" if database.is_shared else None
        self._jobs = sa.table("workflow_status", schema=self._schema)
        try:
            if database.is_shared:
                # Each queue polls on a thread of its own, and a smaller pool keeps reconnecting.
                self.engine = postgres_engine(database.url, pool_size=12, max_overflow=4)
            else:
                self.engine = _afresh(home / FILENAME)
        except (OSError, sqlite3.Error) as error:
            raise failure(error) from error
        sa.event.listen(self.engine, "handle_error", self._notice_outage)

    def keys_in(self, queue: str, partition: str | None) -> set[str]:
        """Of the jobs that wait or run."""
        lane = _is(_QUEUE, queue), _is(_PARTITION, partition)
        with self._transaction() as connection:
            return set(connection.scalars(self._select(_KEY).where(_IS_UNFINISHED, *lane)))

    def depths(self) -> dict[tuple[str, str | None], int]:
        counted = self._select(_QUEUE, _PARTITION, sa.func.count()).where(_IS_UNFINISHED)
        with self._transaction() as connection:
            rows = connection.execute(counted.group_by(_QUEUE, _PARTITION))
            return {(queue, partition): jobs for queue, partition, jobs in rows}

    def claimed_by(self, executor: str) -> set[str]:
        own = self._select(_ID).where(_IS_CLAIMED, _is(_EXECUTOR, executor))
        with self._transaction() as connection:
            return set(connection.scalars(own))

    def require_claim(self, session: Session, job_id: str, executor: str) -> None:
        own = self._select(_ID).where(_is(_ID, job_id), _IS_CLAIMED, _is(_EXECUTOR, executor))
        if session.scalar(own) is None:
            raise SupersededError

    def forget(self, job_ids: Collection[str]) -> None:
        with self._transaction() as connection:
            self._delete(connection, _ID.in_(job_ids))

    def forget_finished(self) -> None:
        deleted = _ROWS_AT_ONCE
        while deleted == _ROWS_AT_ONCE:
            with self._transaction() as connection:
                deleted = self._delete(connection, ~sa.Grouping(_IS_UNFINISHED))

    def forget_orphans(
        self,
        session: Session,
        *,
        executors: Collection[str],
        releases: Collection[str],
        queues: Collection[str],
    ) -> int:
        """Jobs that none of these will ever finish. They would keep their like out of the queue."""
        is_orphan = sa.or_(
            sa.and_(_IS_CLAIMED, _EXECUTOR.not_in(executors)),
            _RELEASE.not_in(releases),
            _QUEUE.not_in(queues),
        )
        total = 0
        while deleted := self._delete(session.connection(), sa.and_(_IS_UNFINISHED, is_orphan)):
            total += deleted
        return total

    def _delete(self, connection: sa.Connection, condition: sa.ColumnElement[bool]) -> int:
        found = self._select(_ID).where(condition).limit(_ROWS_AT_ONCE)
        if job_ids := connection.scalars(found.with_for_update(skip_locked=True)).all():
            for name in ("workflow_status", "workflow_input", "workflow_output"):
                table = sa.table(name, schema=self._schema)
                connection.execute(sa.delete(table).where(_ID.in_(job_ids)))
        return len(job_ids)

    def _select(self, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
        return sa.select(*columns).select_from(self._jobs)

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with our_errors(), self.engine.begin() as connection:
            yield connection

    def _notice_outage(self, context: ExceptionContext) -> None:
        """DBOS's threads may be the first to meet one."""
        fault = failure(context.original_exception)
        # DBOS asks for locks without waiting, and expects to be refused.
        is_contention = getattr(context.original_exception, "sqlstate", None) == "55P03"
        if isinstance(fault, UnavailableError) and not (context.is_pre_ping or is_contention):
            self._outage.report(fault)


def _afresh(path: Path) -> sa.Engine:
    """The sweep rebuilds the queues, so no job can be stranded by a crash or an upgrade."""
    for suffix in ("", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"},
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys=ON")
        # The file is thrown away at every start, so it need not survive a power cut.
        connection.execute("PRAGMA synchronous=OFF")

    return engine
