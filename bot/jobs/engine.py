"""Starts and stops DBOS. Every call here blocks, and a process can run one engine at a time."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from dbos import DBOS, SetEnqueueOptions
from dbos._error import DBOSNonExistentWorkflowError

from bot.jobs.job import Job, Stage
from bot.jobs.lanes import Lane, Layout
from bot.jobs.membership import Membership
from bot.jobs.store import JobStore
from storage.outage import Outage, StorageError, our_errors

# Queues are woken whenever this process adds or ends a job, so polling is for the others' jobs.
POLL_SECONDS = 1.0
PATIENCE_SECONDS = 5


class Engine:
    def __init__(
        self, store: JobStore, layout: Layout, membership: Membership, outage: Outage
    ) -> None:
        self._store = store
        self._layout = layout
        self._membership = membership
        self._outage = outage
        self._queues = {
            layout.queue(stage, platform): stage
            for stage in Stage
            for platform in membership.platforms
        }
        self._dbos: DBOS | None = None
        self._workflow: Callable[[Job], None] | None = None

    def launch(self, perform: Callable[[str, Job], None]) -> None:
        """`perform` is given each job with its id, on a thread of DBOS's."""
        library_log = logging.getLogger("dbos")
        # With a handler present, DBOS adds none of its own and logs through ours.
        library_log.handlers = [logging.NullHandler()]
        library_log.addFilter(self._is_worth_logging)
        self._dbos = DBOS(
            config={
                "name": "polquad",
                "system_database_engine": self._store.engine,
                "application_version": self._membership.release,
                "executor_id": self._membership.name,
                "use_listen_notify": False,
                "log_level": "WARNING",
            }
        )

        @DBOS.workflow(name="job")
        def workflow(job: Job) -> None:
            perform(DBOS.workflow_id or "", job)

        DBOS.listen_queues(list(self._queues))
        with our_errors():
            DBOS.launch()
            for name, stage in self._queues.items():
                in_all, per_community = self._layout.concurrency(stage)
                # One delivery at a time among all processes, or two could send the same card.
                is_exclusive = stage is Stage.DELIVERY
                DBOS.register_queue(
                    name,
                    worker_concurrency=in_all,
                    partition_concurrency=per_community if is_exclusive else None,
                    partition_worker_concurrency=None if is_exclusive else per_community,
                    polling_interval_sec=POLL_SECONDS,
                    on_conflict="always_update",
                )
        self._workflow = workflow

    def add(self, job: Job) -> None:
        if self._workflow is None:
            return
        options = SetEnqueueOptions(
            deduplication_id=job.key,
            duplication_policy="return-existing",
            queue_partition_key=Lane.of(job).partition,
            priority=job.priority,
        )
        with our_errors(), options:
            DBOS.enqueue_workflow(self._queue_of(job), self._workflow, job)
        self.wake(job)

    def wake(self, job: Job) -> None:
        """Have this job's queue look for work now. This one does not block."""
        if self._workflow:
            DBOS.wake_queue(self._queue_of(job))

    def stop_claiming(self) -> None:
        """DBOS has no call for this: `destroy` would also cut off the jobs that are running."""
        for stop in self._dbos.background_thread_stop_events if self._dbos else ():
            stop.set()
        deadline = time.monotonic() + PATIENCE_SECONDS
        claimers = {f"queue-worker-{name}" for name in self._queues}
        for thread in threading.enumerate():
            if thread.name in claimers:
                thread.join(max(0, deadline - time.monotonic()))

    def destroy(self) -> None:
        was_launched, self._workflow = self._workflow is not None, None
        deadline = time.monotonic() + PATIENCE_SECONDS
        # DBOS records a job's end on its own thread, and fails loudly if it is destroyed first.
        with suppress(StorageError):
            while was_launched and not self._outage.error and time.monotonic() < deadline:
                if not self._store.claimed_by(self._membership.name):
                    break
                time.sleep(0.01)
        DBOS.destroy(destroy_registry=True)
        self._store.engine.dispose()
        logging.getLogger("dbos").removeFilter(self._is_worth_logging)

    def _queue_of(self, job: Job) -> str:
        return self._layout.queue(job.stage, job.community.platform)

    def _is_worth_logging(self, record: logging.LogRecord) -> bool:
        """An outage has its one line, and so has the loss of our jobs to another process."""
        error = record.exc_info[1] if record.exc_info else None
        was_taken = isinstance(error, DBOSNonExistentWorkflowError)
        is_expected = any(
            words in str(record.msg) for words in ("no longer owned", "latest version")
        )
        return not (self._outage.error or was_taken or is_expected)
