"""Finds unfinished rows. Restarts, pauses, outages and failed sends all recover through this."""

import asyncio
import logging
from collections.abc import Collection

from sqlmodel import Session

from bot.jobs.feed import Feed
from bot.jobs.job import Job
from bot.jobs.queues import JobQueues
from bot.jobs.tasks import TASKS
from core.message import Community
from storage import communities
from storage.database import Database
from storage.expiry import expire
from storage.outage import UnavailableError

log = logging.getLogger(__name__)

REFILL_SECONDS = 0.2
TIDY_SECONDS = 5.0
WAIT_IN_AN_OUTAGE_SECONDS = 5.0


def unfinished(session: Session, community: Community) -> list[Job]:
    return [job for task in TASKS for job in task.unfinished(session, community)]


class Sweeper:
    def __init__(
        self, database: Database, queues: JobQueues, feed: Feed, platforms: Collection[str]
    ) -> None:
        self._database = database
        self._queues = queues
        self._feed = feed
        self._platforms = platforms

    async def run(self, *, every_seconds: float) -> None:
        clock, outage = asyncio.get_running_loop().time, self._database.outage
        next_sweep = next_tidying = clock()
        while True:
            wait = REFILL_SECONDS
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
            except Exception:
                log.exception("The sweep failed, and will be tried again.")
                wait = every_seconds
            await asyncio.sleep(wait)

    async def _sweep(self) -> None:
        outage = self._database.outage
        was_out = outage.error is not None
        await self._feed.sweep(await self._database.read(self._served))
        if was_out:
            outage.end()
            # What came during that sweep was not queued.
            await self._feed.sweep(await self._database.read(self._served))
        await expire(self._database)

    def _served(self, session: Session) -> list[Community]:
        return [
            settings.community
            for settings in communities.known(session)
            if settings.platform in self._platforms and settings.removed_at is None
        ]
