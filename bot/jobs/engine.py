"""Starts, asks and stops DBOS. Every call here blocks, and a process runs one engine at a time."""

import logging
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from math import ceil
from pathlib import Path
from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, WorkflowStatus
from dbos import error as dbos_error
from sqlalchemy.engine import ExceptionContext

from bot.jobs.lanes import Lane, Layout
from bot.jobs.lease import Lease
from bot.jobs.tasks import Job, Stage
from storage.db.database import Database
from storage.db.outage import UnavailableError, failure, our_errors
from storage.db.postgres import postgres_engine

FILENAME = "jobs.db"
# Queues are woken whenever this process adds or ends a job, so polling is for the others' jobs.
POLL_SECONDS = 1.0
# A stop waits out this sleep of DBOS's listener, which has nothing to ask the database for us.
_LISTENER_SLEEP_SECONDS = 0.05
_APPLICATION, _WORKFLOW = "polquad", "job"
_CLAIMED = "PENDING"
_UNFINISHED = ["ENQUEUED", _CLAIMED]
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_JOBS_AT_ONCE = 500


class Engine:
    """Its state is a file beside a SQLite database, or the schema `dbos` in a PostgreSQL one."""

    def __init__(self, database: Database, home: Path, layout: Layout, lease: Lease) -> None:
        self._layout = layout
        self._lease = lease
        self._outage = database.outage
        self._queues = {
            layout.queue(stage, platform): stage for stage in Stage for platform in lease.platforms
        }
        self._is_running = False
        try:
            if database.is_shared:
                # Each queue polls on a thread of its own, and a smaller pool keeps reconnecting.
                self._store = postgres_engine(database.url, pool_size=14, max_overflow=4)
            else:
                self._store = _afresh(home / FILENAME)
        except (OSError, sqlite3.Error) as error:
            raise failure(error) from error
        sa.event.listen(self._store, "handle_error", self._notice_outage)
        # Unlike DBOS's own calls, a client's can be told not to retry for ever.
        self._client = DBOSClient(
            system_database_engine=self._store,
            application_name=_APPLICATION,
            retry_connection_errors=False,
            lazy=True,
        )

    def launch(self, perform: Callable[[str, Job], None]) -> None:
        """`perform` is given each job with its id, on a thread of DBOS's."""
        library_log = logging.getLogger("dbos")
        # With a handler present, DBOS adds none of its own and logs through ours.
        library_log.handlers = [logging.NullHandler()]
        library_log.filters = [self._is_worth_logging]
        self._is_running = True
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_engine": self._store,
                "application_version": self._lease.release,
                "executor_id": self._lease.name,
                "use_listen_notify": False,
                "notification_listener_polling_interval_sec": _LISTENER_SLEEP_SECONDS,
                "log_level": "WARNING",
            }
        )

        @DBOS.workflow(name=_WORKFLOW)
        def workflow(job: Job) -> None:
            perform(DBOS.workflow_id or "", job)

        DBOS.listen_queues(list(self._queues))
        with our_errors():
            if self._store.dialect.name == "sqlite":
                # The file is new, and DBOS takes a second to notice a queue that comes after it.
                DBOS.migrate(str(self._store.url))
                self._register_queues()
                DBOS.launch()
            else:
                DBOS.launch()
                self._register_queues()

    def stop(self, wait_seconds: float) -> None:
        """Claim no more jobs, and wait this long at most for those that are running."""
        self._is_running = False
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=ceil(wait_seconds))
        self._client.destroy()
        self._store.dispose()

    def add(self, job: Job) -> None:
        lane = Lane.of(job)
        options: Any = {
            "workflow_name": _WORKFLOW,
            "workflow_id": f"{lane.name}/{uuid4()}",
            "app_version": self._lease.release,
            "queue_name": self._queue_of(lane),
            "queue_partition_key": lane.partition,
            "deduplication_id": job.key,
            "duplication_policy": "return-existing",
            # DBOS counts from 1.
            "priority": job.priority + 1,
        }
        with our_errors():
            self._client.enqueue(options, job)
        self.wake(lane)

    def wake(self, lane: Lane) -> None:
        """Have this lane's queue look for work now. This one does not block."""
        if self._is_running:
            DBOS.wake_queue(self._queue_of(lane))

    def keys_in(self, lane: Lane) -> set[str | None]:
        """Of the jobs that wait or run."""
        found = self._list(status=_UNFINISHED, workflow_id_prefix=f"{lane.name}/")
        return {job.deduplication_id for job in found}

    def claimed(self, job_id: str | None = None) -> set[str]:
        """Which of all jobs, or of this one, DBOS takes this process to be doing."""
        among = [job_id] if job_id else None
        found = self._list(status=_CLAIMED, executor_id=self._lease.name, workflow_ids=among)
        return {job.workflow_id for job in found}

    def unfinished(self) -> list[WorkflowStatus]:
        return self._list(status=_UNFINISHED)

    def forget(self, job_ids: Collection[str]) -> None:
        with our_errors():
            self._client.delete_workflows(sorted(job_ids))

    def forget_finished(self) -> None:
        while found := self._list(status=_FINISHED, limit=_JOBS_AT_ONCE):
            self.forget([job.workflow_id for job in found])
            if len(found) < _JOBS_AT_ONCE:
                return

    def _register_queues(self) -> None:
        for name, stage in self._queues.items():
            in_all, per_community = self._layout.concurrency(stage)
            # One delivery at a time among all processes, or two could send the same card.
            is_exclusive = stage is Stage.DELIVERY
            self._client.register_queue(
                name,
                worker_concurrency=in_all,
                partition_concurrency=per_community if is_exclusive else None,
                partition_worker_concurrency=None if is_exclusive else per_community,
                polling_interval_sec=POLL_SECONDS,
            )

    def _list(self, **filters: Any) -> list[WorkflowStatus]:
        with our_errors():
            return self._client.list_workflows(load_input=False, load_output=False, **filters)

    def _queue_of(self, lane: Lane) -> str:
        return self._layout.queue(lane.stage, lane.community.platform)

    def _notice_outage(self, context: ExceptionContext) -> None:
        """DBOS's threads may be the first to meet one."""
        fault = failure(context.original_exception)
        # DBOS asks for locks without waiting, and expects to be refused.
        is_contention = getattr(context.original_exception, "sqlstate", None) == "55P03"
        is_ours = self._is_running and not (context.is_pre_ping or is_contention)
        if isinstance(fault, UnavailableError) and is_ours:
            self._outage.report(fault)

    def _is_worth_logging(self, record: logging.LogRecord) -> bool:
        """An outage has its one line, and so have jobs that a stop or another process took."""
        error = record.exc_info[1] if record.exc_info else None
        was_taken = isinstance(error, dbos_error.DBOSNonExistentWorkflowError)
        is_expected = any(
            words in str(record.msg) for words in ("no longer owned", "latest version")
        )
        return self._is_running and not (self._outage.error or was_taken or is_expected)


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
