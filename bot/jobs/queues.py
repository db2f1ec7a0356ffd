"""The DBOS queues. DBOS stays on threads of its own, and hands each job to our event loop."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

from dbos import DBOS, SetEnqueueOptions
from sqlalchemy import URL, create_engine
from sqlalchemy.event import listen

from bot.jobs.job import Job, Stage
from core.compass import Quadrant

log = logging.getLogger(__name__)
T = TypeVar("T")

FILENAME = "jobs.db"
# Queues are woken whenever a job is added or ends, so polling is only a fallback.
POLL_SECONDS = 0.25
COMMUNITIES_DELIVERED_AT_ONCE = 8
DRAIN_SECONDS = 10


class JobQueues:
    """A `Scheduler`. A process can run one at a time, and it must hold its home's lock."""

    def __init__(self, home: Path, *, model_width: int) -> None:
        self._path = home / FILENAME
        self._model_width = model_width
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="jobs")
        self._workflow: Callable[[Job], None] | None = None
        self._running: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def running(self, perform: Callable[[Job], Awaitable[None]]) -> AsyncIterator[None]:
        loop, context = asyncio.get_running_loop(), copy_context()

        def start(job: Job) -> Future[None]:
            return asyncio.run_coroutine_threadsafe(self._perform(perform, job), loop)

        def workflow(job: Job) -> None:
            # While stopping, the loop may close before it could answer.
            if self._workflow:
                with suppress(CancelledError):
                    # A job sees the bot's context variables, as any task would, and not DBOS's.
                    context.copy().run(start, job).result()

        try:
            await self._off_loop(lambda: self._launch(workflow))
            yield
        finally:
            was_launched = self._workflow is not None
            # Interrupted work is still unfinished in our tables, and the next start finds it.
            await self._off_loop(self._stop_accepting)
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
            if was_launched:
                await self._off_loop(self._drain)
            await self._off_loop(lambda: DBOS.destroy(destroy_registry=True))
            self._thread.shutdown()

    async def enqueue(self, jobs: Iterable[Job]) -> None:
        if batch := list(jobs):
            try:
                await self._off_loop(lambda: self._enqueue(batch))
            except Exception:
                log.exception("Jobs could not be queued. The next sweep will try again.")

    async def forget_finished(self) -> None:
        def forget() -> None:
            while finished := DBOS.list_workflows(
                status=["SUCCESS", "ERROR"], limit=500, load_input=False, load_output=False
            ):
                DBOS.delete_workflows([workflow.workflow_id for workflow in finished])

        await self._off_loop(forget)

    async def _perform(self, perform: Callable[[Job], Awaitable[None]], job: Job) -> None:
        task = asyncio.current_task()
        if task is None or self._workflow is None:
            return
        self._running.add(task)
        try:
            await perform(job)
        except Exception:
            # DBOS would store the exception, whose message could hold a member's text.
            log.exception("Job %s failed. The next sweep will try again.", job.key)
        finally:
            self._running.discard(task)
        # By then DBOS has usually recorded the end, and has room for the next job.
        asyncio.get_running_loop().call_later(0.02, self._wake, job.stage)

    def _launch(self, workflow: Callable[[Job], None]) -> None:
        self._start_afresh()
        # With a handler present, DBOS adds none of its own and logs through ours.
        logging.getLogger("dbos").addHandler(logging.NullHandler())
        url = URL.create("sqlite", database=str(self._path))
        engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"})
        listen(engine, "connect", _configure_connection)
        DBOS(
            config={
                "name": "polquad",
                "system_database_url": url.render_as_string(),
                "system_database_engine": engine,
                "application_version": "1",
                "executor_id": "run",
                "log_level": "WARNING",
            }
        )
        registered = DBOS.workflow(name="job")(workflow)
        DBOS.launch()
        # One job more than the gate admits, so that the model never waits for a job to start.
        width = self._model_width + 1
        # A rewrite asks for its opinions all at once, and more would queue past the gate.
        rewrites = max(1, self._model_width // len(Quadrant))
        for stage, in_all, per_community in (
            (Stage.INTERACTIVE, width, None),
            (Stage.SCORING, 2 * width, width),
            (Stage.REWRITING, rewrites, rewrites),
            # One at a time, or two jobs could each send the same card.
            (Stage.DELIVERY, COMMUNITIES_DELIVERED_AT_ONCE, 1),
        ):
            DBOS.register_queue(
                stage.value,
                worker_concurrency=in_all,
                partition_concurrency=per_community,
                polling_interval_sec=POLL_SECONDS,
            )
        self._workflow = registered

    def _start_afresh(self) -> None:
        """The sweep rebuilds the queues, so no job can be stranded by a crash or an upgrade."""
        for suffix in ("", "-wal", "-shm"):
            self._path.with_name(FILENAME + suffix).unlink(missing_ok=True)
        self._path.touch(mode=0o600)
        with closing(sqlite3.connect(self._path)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")

    def _stop_accepting(self) -> None:
        self._workflow = None

    def _drain(self) -> None:
        """DBOS drops its executor before its queue threads end, so leave them no job to start."""
        deadline = time.monotonic() + DRAIN_SECONDS
        try:
            with closing(sqlite3.connect(self._path, DRAIN_SECONDS, isolation_level=None)) as jobs:
                # DBOS's own cancellation would also take a job that was claimed meanwhile.
                jobs.execute(
                    "UPDATE workflow_status SET status = 'CANCELLED' WHERE status = 'ENQUEUED'"
                )
                claimed = "SELECT 1 FROM workflow_status WHERE status = 'PENDING' LIMIT 1"
                while jobs.execute(claimed).fetchall() and time.monotonic() < deadline:
                    time.sleep(0.01)
        except sqlite3.Error as error:
            log.warning("The queues were not emptied before stopping: %s.", error)

    def _enqueue(self, jobs: Sequence[Job]) -> None:
        if self._workflow is None:
            return
        for job in jobs:
            partition = f"{job.community.platform}:{job.community.id}"
            with SetEnqueueOptions(
                deduplication_id=job.key,
                duplication_policy="return-existing",
                queue_partition_key=None if job.stage is Stage.INTERACTIVE else partition,
            ):
                DBOS.enqueue_workflow(job.stage.value, self._workflow, job)
            self._wake(job.stage)

    def _wake(self, stage: Stage) -> None:
        if self._workflow:
            DBOS.wake_queue(stage.value)

    async def _off_loop(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)


def _configure_connection(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys=ON")
    # The file is thrown away at every start, so it need not survive a power cut.
    connection.execute("PRAGMA synchronous=OFF")
