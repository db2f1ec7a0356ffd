"""Keeps the queues short, and fills them from our tables.

Restarts, pauses, outages and failed sends all recover through the sweep.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

from sqlmodel import Session

from bot.background import Background
from bot.jobs.lanes import Lane
from bot.jobs.queues import JobQueues
from bot.jobs.tasks import JOBS_PER_SWEEP, URGENT, Job, Stage, Task
from core.chat.message import Community
from storage import communities
from storage.cases import decisions
from storage.communities import notices
from storage.db.database import Database
from storage.db.outage import DamagedError, UnavailableError
from storage.privacy.expiry import expire
from storage.tables import Numbered, Topic

log = logging.getLogger(__name__)


REFILL_SECONDS = 0.2
TIDY_SECONDS = 5.0
WAIT_IN_AN_OUTAGE_SECONDS = 5.0


class Feed:
    """A `Scheduler`. A job that it turns away is found again in the tables."""

    def __init__(self, database: Database, queues: JobQueues, tasks: Sequence[Task[Any]]) -> None:
        self._database = database
        self._queues = queues
        self._tasks = tasks
        self.background = Background()
        self.wants_refill = asyncio.Event()
        self._in_order = asyncio.Lock()
        # Lanes that have turned jobs away. A new job takes its turn among those.
        self._full: set[Lane] = set()
        # Lanes that took all that they were offered, which may have been one page of more.
        self._to_recheck: set[Lane] = set()
        # Since the last sweep. Without this, a job that keeps failing would run in a tight loop.
        self._offered: dict[Lane, set[str]] = {}

    def schedule(self, rows: Iterable[Numbered | None]) -> None:
        jobs = [
            task.job_for(row)
            for row in filter(None, rows)
            for task in self._tasks
            if isinstance(row, task.table) and task.is_due(row)
            if row.platform in self._queues.platforms
        ]
        if jobs:
            self.background.start(self.enqueue(dict.fromkeys(jobs)))

    async def enqueue(self, jobs: Iterable[Job]) -> None:
        # The sweep that ends an outage finds them.
        if self._database.outage.error:
            return
        try:
            async with self._in_order:
                for lane, new in _by_lane(jobs).items():
                    if lane.stage is Stage.REWRITING:
                        # Only the tables know whether a worse case is waiting.
                        self._full.add(lane)
                        self.wants_refill.set()
                    may_go = [j for j in new if j.priority == URGENT or lane not in self._full]
                    left = [job for job in new if job not in may_go]
                    left += await self._add(lane, may_go) if may_go else []
                    self._offered.get(lane, set()).difference_update(job.key for job in left)
        except UnavailableError as error:
            self._database.outage.report(error)
        except Exception:
            log.exception("Jobs could not be queued. The next sweep will try again.")

    async def sweep(self, communities: Iterable[Community]) -> None:
        self._offered.clear()
        for community in communities:
            for lane, jobs in (await self._page(community, list(Stage))).items():
                await self._offer(lane, jobs)

    async def refill(self) -> None:
        if not (watched := self._full | self._to_recheck):
            return
        low: defaultdict[Community, list[Lane]] = defaultdict(list)
        for lane, depth in (await self._queues.depths(watched)).items():
            if depth <= (self._queues.layout.low_mark(lane.stage) if lane in self._full else 0):
                low[lane.community].append(lane)
        for community, lanes in low.items():
            # First, so that a job that comes after the page was read is not turned away.
            self._full.difference_update(lanes)
            self._to_recheck.difference_update(lanes)
            page = await self._page(community, [lane.stage for lane in lanes])
            for lane in lanes:
                await self._offer(lane, page.get(lane, []))

    async def _page(self, community: Community, stages: Collection[Stage]) -> dict[Lane, list[Job]]:
        tasks = [task for task in self._tasks if task.stage in stages]
        try:
            return _by_lane(await self._database.read(unfinished, community, tasks))
        except DamagedError as error:
            log.error("%s Work that does not need the damaged part goes on.", error)
        jobs = []
        for task in tasks:
            with suppress(DamagedError):
                jobs += await self._database.read(unfinished, community, [task])
        return _by_lane(jobs)

    async def _offer(self, lane: Lane, jobs: Sequence[Job]) -> None:
        offered = self._offered.get(lane, set())
        fresh = [job for job in jobs if job.key not in offered]
        # Only keys that are on the page, which bounds the set.
        offered = self._offered[lane] = {job.key for job in jobs}
        if fresh:
            offered.difference_update(job.key for job in await self._add(lane, fresh))
            self._to_recheck.add(lane)

    async def _add(self, lane: Lane, jobs: Sequence[Job]) -> list[Job]:
        if left := await self._queues.add(lane, jobs):
            self._full.add(lane)
        return left


def unfinished(session: Session, community: Community, tasks: Iterable[Task[Any]]) -> list[Job]:
    if notices.is_open(session, community, Topic.BUDGET):
        # A capped community's rows are left alone, so that they take no place in the queues.
        tasks = (task for task in tasks if task.stage not in (Stage.SCORING, Stage.REWRITING))
    return [job for task in tasks for job in task.unfinished(session, community)]


def _by_lane(jobs: Iterable[Job]) -> dict[Lane, list[Job]]:
    lanes = defaultdict(list)
    for job in jobs:
        lanes[Lane.of(job)].append(job)
    return lanes


class Sweeper:
    def __init__(self, database: Database, queues: JobQueues, feed: Feed) -> None:
        self._database = database
        self._queues = queues
        self._feed = feed

    async def run(self, *, every_seconds: float) -> None:
        clock, outage = asyncio.get_running_loop().time, self._database.outage
        next_sweep = next_tidying = clock()
        while True:
            try:
                if fault := outage.error:
                    await asyncio.sleep(min(every_seconds, WAIT_IN_AN_OUTAGE_SECONDS))
                    await self._database.probe()
                is_due = fault is not None or clock() >= next_sweep
                if is_due or clock() >= next_tidying:
                    is_due |= await self._queues.tidy()
                    next_tidying = clock() + TIDY_SECONDS
                if is_due:
                    await self._sweep()
                    next_sweep = clock() + every_seconds
                else:
                    await self._feed.refill()
            except UnavailableError as error:
                outage.report(error)
            except DamagedError as error:
                log.error("%s What has expired may not all be removed.", error)
                next_sweep = clock() + every_seconds
            except Exception:
                log.exception("The sweep failed, and will be tried again.")
                await asyncio.sleep(every_seconds)
            with suppress(TimeoutError):
                async with asyncio.timeout(REFILL_SECONDS):
                    await self._feed.wants_refill.wait()
            self._feed.wants_refill.clear()

    async def _sweep(self) -> None:
        outage = self._database.outage
        was_out = outage.error is not None
        rows = await self._database.read(communities.present, self._queues.platforms)
        served = [row.community for row in rows]
        await self._feed.sweep(served)
        if was_out:
            outage.end()
            # What came during that sweep was not queued.
            await self._feed.sweep(served)
        for community in served:
            await self._database.write(decisions.lapse_overdue, community, JOBS_PER_SWEEP)
        await expire(self._database)
