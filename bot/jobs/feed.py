"""Keeps the queues short, and fills them from our tables as they run low."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from sqlmodel import Session

from bot.jobs.job import Job
from bot.jobs.lanes import Lane
from bot.jobs.queues import JobQueues
from core.message import Community
from storage.database import Database
from storage.outage import UnavailableError

log = logging.getLogger(__name__)

Finder = Callable[[Session, Community], Sequence[Job]]


class Feed:
    """A `Scheduler`. A job that it turns away is found again by `unfinished`."""

    def __init__(self, database: Database, queues: JobQueues, unfinished: Finder) -> None:
        self._database = database
        self._queues = queues
        self._unfinished = unfinished
        # Lanes that have turned jobs away. A new job takes its turn among those.
        self._full: set[Lane] = set()
        # Lanes that took all that they were offered, which may have been one page of more.
        self._to_recheck: set[Lane] = set()
        # Since the last sweep. Without this, a job that keeps failing would run in a tight loop.
        self._offered: dict[Lane, set[str]] = {}

    async def enqueue(self, jobs: Iterable[Job]) -> None:
        # The sweep that ends an outage finds them.
        if self._database.outage.error:
            return
        try:
            for lane, new in _by_lane(jobs).items():
                left = new if lane in self._full else await self._add(lane, new)
                self._offered.get(lane, set()).difference_update(job.key for job in left)
        except UnavailableError as error:
            self._database.outage.report(error)
        except Exception:
            log.exception("Jobs could not be queued. The next sweep will try again.")

    async def sweep(self, communities: Iterable[Community]) -> None:
        """Offer everything that is unfinished, whatever came of it before."""
        self._offered.clear()
        for community in communities:
            for lane, jobs in (await self._page(community)).items():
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
            page = await self._page(community)
            for lane in lanes:
                await self._offer(lane, page.get(lane, []))

    async def _page(self, community: Community) -> dict[Lane, list[Job]]:
        return _by_lane(await self._database.read(self._unfinished, community))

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


def _by_lane(jobs: Iterable[Job]) -> dict[Lane, list[Job]]:
    lanes = defaultdict(list)
    for job in jobs:
        lanes[Lane.of(job)].append(job)
    return lanes
