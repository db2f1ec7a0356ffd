"""The DBOS queues. DBOS stays on threads of its own, and hands each job to our event loop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

from sqlmodel import Session

from bot.jobs.engine import Engine
from bot.jobs.job import Job, Stage
from bot.jobs.lanes import Lane, Layout
from bot.jobs.membership import Membership
from bot.jobs.store import JobStore
from storage import workers
from storage.database import Database
from storage.outage import SupersededError, UnavailableError

log = logging.getLogger(__name__)
T = TypeVar("T")
Perform = Callable[[Job], Awaitable[None]]

_LOOK_AGAIN_SECONDS = 0.1
# DBOS has usually recorded a job's end, and so has room for the next, by the first of these.
_WAKE_AFTER_SECONDS = (0.02, 0.1, 0.3)


class JobQueues:
    """On SQLite, the process must hold its home's lock."""

    def __init__(
        self, database: Database, home: Path, membership: Membership, *, model_width: int
    ) -> None:
        self.layout = Layout(model_width, database.is_shared)
        self._database = database
        self._membership = membership
        self._store = JobStore(database, home)
        self._engine = Engine(self._store, self.layout, membership, database.outage)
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
            await self._drain(drain_seconds)
            await self._off_loop(self._engine.destroy)
            self._thread.shutdown()

    async def stop_taking_jobs(self) -> None:
        if self._is_taking_jobs:
            self._is_taking_jobs = False
            await asyncio.to_thread(self._engine.stop_claiming)

    async def add(self, lane: Lane, jobs: Sequence[Job]) -> list[Job]:
        """Queue the first jobs that there is room for, and return the others."""

        def add() -> list[Job]:
            present = self._store.keys_in(*self._place_of(lane))
            new = [job for job in jobs if job.key not in present]
            capacity = self.layout.capacity(lane.stage)
            room = len(new) if capacity is None else max(0, capacity - len(present))
            for job in new[:room]:
                self._engine.add(job)
            return new[room:]

        return await self._off_loop(add)

    async def depths(self, lanes: Collection[Lane]) -> dict[Lane, int]:
        counted = await self._off_loop(self._store.depths)
        return {lane: counted.get(self._place_of(lane), 0) for lane in lanes}

    async def tidy(self) -> bool:
        """Clear away finished jobs and those that nobody is doing. True if a sweep is due."""
        if self._database.is_shared:
            await self._take_over()
        await self._release_stranded()
        await self._off_loop(self._store.forget_finished)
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
            asyncio.get_running_loop().call_later(seconds, self._wake, job)

    async def _perform_through_outages(self, perform: Perform, job_id: str, job: Job) -> None:
        def is_ours(session: Session) -> None:
            self._store.require_claim(session, job_id, self._membership.name)

        while await self._until_able():
            try:
                async with self._membership.lease(is_ours):
                    await perform(job)
                return
            except UnavailableError as error:
                self._database.outage.report(error)
            except SupersededError:
                # A lease that ran out may be renewed with the job still ours.
                if self._membership.has_lease:
                    self._has_dropped_jobs = True
                    return

    async def _until_able(self) -> bool:
        """Nobody should pay for an answer that cannot be stored. False when we are stopping."""
        while self._is_taking_jobs:
            if self._membership.has_lease and not self._database.outage.error:
                return True
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)
        return False

    async def _drain(self, seconds: float) -> None:
        await self.stop_taking_jobs()
        if not self._running:
            return
        _, unfinished = await asyncio.wait(self._running.values(), timeout=seconds)
        if unfinished:
            log.info("Jobs left for the next start or another worker: %d.", len(unfinished))
            for task in unfinished:
                task.cancel()
            await asyncio.wait(unfinished)

    async def _take_over(self) -> None:
        def remove_gone(session: Session) -> tuple[list[str], set[int], int]:
            silent, members = workers.remove_gone(session), workers.everyone(session)
            served = {platform for member in members for platform in member.platforms}
            orphans = self._store.forget_orphans(
                session,
                executors={member.name for member in members},
                releases={member.release for member in members},
                queues={self.layout.queue(stage, name) for stage in Stage for name in served},
            )
            return silent, {member.id for member in members}, orphans

        silent, members, orphans = await self._database.write(remove_gone)
        for name in silent:
            log.warning("%s has gone silent. Its jobs are being taken over.", name)
        self._has_dropped_jobs |= bool(orphans or self._members - members)
        self._members, self.layout.processes = members, max(1, len(members))

    async def _release_stranded(self) -> None:
        """DBOS keeps its claim for good when it cannot record a job's end, as on a full disk."""
        claimed = await self._off_loop(lambda: self._store.claimed_by(self._membership.name))
        idle = claimed - self._running.keys()
        # At one look, a job may only be about to start or to be recorded.
        stranded, self._suspects = idle & self._suspects, idle
        if stranded:
            self._stranded, self._has_dropped_jobs = stranded, True
            await self._off_loop(lambda: self._store.forget(stranded))

    def _wake(self, job: Job) -> None:
        if self._is_taking_jobs:
            self._engine.wake(job)

    def _place_of(self, lane: Lane) -> tuple[str, str | None]:
        return self.layout.queue(lane.stage, lane.community.platform), lane.partition

    async def _off_loop(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)
