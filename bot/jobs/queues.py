"""The DBOS queues. DBOS stays on threads of its own, and hands each job to our event loop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

from bot.background import cancel_all
from bot.jobs.engine import Engine
from bot.jobs.lanes import Lane, Layout
from bot.jobs.lease import Lease
from bot.jobs.tasks import URGENT, Job, Stage
from storage.db import workers
from storage.db.database import Database
from storage.db.outage import SupersededError, UnavailableError

log = logging.getLogger(__name__)

T = TypeVar("T")
Perform = Callable[[Job], Awaitable[None]]

_LOOK_AGAIN_SECONDS = 0.1
# DBOS has usually recorded a job's end, and so has room for the next, by the first of these.
_WAKE_AFTER_SECONDS = (0.02, 0.1, 0.3)


class JobQueues:
    """On SQLite, the process must hold its home's lock."""

    def __init__(self, database: Database, home: Path, lease: Lease, *, model_width: int) -> None:
        self.layout = Layout(model_width, database.is_shared)
        self.platforms = lease.platforms
        self._database = database
        self._lease = lease
        self._engine = Engine(database, home, self.layout, lease)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="jobs")
        self._is_taking_jobs = True
        # All of these go by DBOS's id for a job.
        self._running: dict[str, asyncio.Task[None]] = {}
        self._suspects: set[str] = set()
        self._stranded: set[str] = set()
        self._members: set[int] = set()
        self._has_dropped_jobs = False

    @asynccontextmanager
    async def running(self, perform: Perform, *, drain_seconds: float = 0) -> AsyncIterator[None]:
        loop, context = asyncio.get_running_loop(), copy_context()

        def start(job_id: str, job: Job) -> Future[None]:
            return asyncio.run_coroutine_threadsafe(self._perform(perform, job_id, job), loop)

        def hand_over(job_id: str, job: Job) -> None:
            # While stopping, the loop may close before it could answer.
            if self._is_taking_jobs:
                with suppress(CancelledError):
                    # A job sees the bot's context variables, as any task would, and not DBOS's.
                    context.copy().run(start, job_id, job).result()

        try:
            await self._off_loop(lambda: self._engine.launch(hand_over))
            yield
        finally:
            self._is_taking_jobs = False
            stopping = self._off_loop(lambda: self._engine.stop(drain_seconds))
            await asyncio.gather(stopping, self._drain(drain_seconds))
            self._thread.shutdown()

    async def add(self, lane: Lane, jobs: Sequence[Job]) -> list[Job]:
        """Queue the urgent jobs and the first that there is room for, and return the others."""

        def add() -> list[Job]:
            present = self._engine.keys_in(lane)
            new = [job for job in jobs if job.key not in present]
            capacity = self.layout.capacity(lane.stage)
            room = len(new) if capacity is None else max(0, capacity - len(present))
            new.sort(key=lambda job: job.priority != URGENT)
            room = max(room, sum(job.priority == URGENT for job in new))
            for job in new[:room]:
                self._engine.add(job)
            return new[room:]

        return await self._off_loop(add) if self._is_taking_jobs else []

    async def depths(self, lanes: Collection[Lane]) -> dict[Lane, int]:
        return await self._off_loop(lambda: {it: len(self._engine.keys_in(it)) for it in lanes})

    async def tidy(self) -> bool:
        """Clear away finished jobs and those that nobody is doing. True if a sweep is due."""
        if self._database.is_shared:
            await self._take_over()
        await self._release_stranded()
        await self._off_loop(self._engine.forget_finished)
        is_called_for, self._has_dropped_jobs = self._has_dropped_jobs, False
        return is_called_for

    async def _perform(self, perform: Perform, job_id: str, job: Job) -> None:
        task = asyncio.current_task()
        if task is None or job_id in self._stranded:
            return
        self._running[job_id] = task
        try:
            await self._perform_through_outages(perform, job_id, job)
        except Exception:
            # DBOS would store the exception, whose message could hold a member's text.
            log.exception("Job %s failed. The next sweep will try again.", job.key)
        finally:
            del self._running[job_id]
        for seconds in _WAKE_AFTER_SECONDS:
            asyncio.get_running_loop().call_later(seconds, self._engine.wake, Lane.of(job))

    async def _perform_through_outages(self, perform: Perform, job_id: str, job: Job) -> None:
        worker_id = self._lease.worker_id
        while await self._until_able():
            try:
                async with self._lease.held(worker_id):
                    # A process that stalled may have lost the job before it got this far.
                    if worker_id and not await self._off_loop(lambda: self._engine.claimed(job_id)):
                        raise SupersededError
                    await perform(job)
                return
            except UnavailableError as error:
                self._database.outage.report(error)
            except SupersededError:
                # A lease that ran out may be renewed with the job still ours.
                if self._lease.is_held:
                    self._has_dropped_jobs = True
                    return

    async def _until_able(self) -> bool:
        """Nobody should pay for an answer that cannot be stored. False when we are stopping."""
        while self._is_taking_jobs:
            if self._lease.is_held and not self._database.outage.error:
                return True
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)
        return False

    async def _drain(self, seconds: float) -> None:
        if not self._running:
            return
        _, unfinished = await asyncio.wait(self._running.values(), timeout=seconds)
        if unfinished:
            log.info("Jobs left for the next start or another worker: %d.", len(unfinished))
            await cancel_all(unfinished)

    async def _take_over(self) -> None:
        """Drop the jobs that no live process will finish. They would keep their like out."""
        for name in await self._database.write(workers.remove_gone):
            log.warning("%s has gone silent. Its jobs are being taken over.", name)
        # The jobs first, so that those of a process that has just joined are not taken for lost.
        jobs = await self._off_loop(self._engine.unfinished)
        members = await self._database.read(workers.everyone)
        names, releases = {each.name for each in members}, {each.release for each in members}
        served = {platform for each in members for platform in each.platforms}
        queues = {self.layout.queue(stage, platform) for stage in Stage for platform in served}
        lost = [
            job.workflow_id
            for job in jobs
            if (job.status == "PENDING" and job.executor_id not in names)
            or job.app_version not in releases
            or job.queue_name not in queues
        ]
        if lost:
            await self._off_loop(lambda: self._engine.forget(lost))
        ids = {each.id for each in members}
        self._has_dropped_jobs |= bool(lost or self._members - ids)
        self._members, self.layout.processes = ids, max(1, len(ids))

    async def _release_stranded(self) -> None:
        """DBOS keeps its claim for good when it cannot record a job's end, as on a full disk."""
        claimed = await self._off_loop(self._engine.claimed)
        idle = claimed - self._running.keys()
        # At one look, a job may only be about to start or to be recorded.
        stranded, self._suspects = idle & self._suspects, idle
        if stranded:
            self._stranded, self._has_dropped_jobs = stranded, True
            await self._off_loop(lambda: self._engine.forget(stranded))

    async def _off_loop(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)
