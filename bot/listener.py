"""Gathers live messages, edits and deletions into short batches for the intake."""

import asyncio
import logging
from collections.abc import Sequence

from sqlmodel import Session

from bot.jobs.job import Job, Scheduler, due_for, scoring
from bot.logs import describe
from bot.pipeline.deletion import record_deletion
from bot.pipeline.intake import Intake
from core.errors import PolquadError
from core.message import Message, MessageRef
from storage import communities
from storage.database import Database

log = logging.getLogger(__name__)

BATCH_SIZE = 64
QUEUE_SIZE = 1024

# A bare reference is a deletion.
Event = Message | MessageRef


class Listener:
    def __init__(self, database: Database, intake: Intake, scheduler: Scheduler) -> None:
        self._database = database
        self._intake = intake
        self._scheduler = scheduler
        # Each event comes with a future that is given None, or why it was not stored.
        self._queue: asyncio.Queue[tuple[Event, asyncio.Future[str | None]]]
        self._queue = asyncio.Queue(QUEUE_SIZE)

    async def hear(self, event: Event) -> None:
        """Return once the event is committed, and so safe to acknowledge."""
        stored: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        await self._queue.put((event, stored))
        if failure := await stored:
            raise PolquadError(f"An event could not be stored. {failure}")

    async def run(self) -> None:
        """A batch is whatever arrived during the one before, so a quiet channel never waits."""
        while True:
            batch = [await self._queue.get()]
            while len(batch) < BATCH_SIZE and not self._queue.empty():
                batch.append(self._queue.get_nowait())
            jobs, failure = [], None
            try:
                jobs = await self._store([event for event, _ in batch])
            except Exception as error:
                log.exception("A batch of %d events could not be stored.", len(batch))
                failure = describe(error)
            for _, stored in batch:
                if not stored.done():
                    stored.set_result(failure)
            await self._scheduler.enqueue(jobs)

    async def _store(self, events: Sequence[Event]) -> list[Job]:
        jobs = []
        messages = [event for event in events if isinstance(event, Message)]
        if watched := await self._database.read(_in_watched_channels, messages):
            admissions = await self._intake.admit(watched)
            jobs += [scoring(admission.post) for admission in admissions if admission.post]
        if deleted := [event for event in events if isinstance(event, MessageRef)]:
            jobs += await self._database.write(_record_deletions, deleted)
        return jobs


def _in_watched_channels(session: Session, messages: Sequence[Message]) -> list[Message]:
    watched = {
        community: set(communities.watched_channels(session, community))
        for community in {message.ref.community for message in messages}
    }
    return [m for m in messages if m.home_channel_id in watched[m.ref.community]]


def _record_deletions(session: Session, refs: Sequence[MessageRef]) -> list[Job]:
    changed = [record_deletion(session, ref) for ref in refs]
    return [job for case in changed if case for job in due_for(case)]
