"""Gathers messages, edits and deletions into short batches for the intake."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlmodel import Session

from bot.chat.context import with_pasted_text
from bot.features.flagging.recording import Admission
from bot.jobs.tasks import Scheduler
from bot.jobs.worker import ScoringBacklog
from bot.logs import describe
from core.chat.message import MAX_MESSAGE_CHARACTERS, ChannelRef, Community, Message, MessageRef
from core.chat.platform import NotStoredError, Platform
from core.chat.recent_posts import RecentPosts
from storage import cases, communities
from storage.cases import changes
from storage.db.database import Database
from storage.db.outage import UnavailableError
from storage.intake import pending, receipts
from storage.tables import Outcome

log = logging.getLogger(__name__)

BATCH_SIZE = 64
# Each event that waits holds its payload in memory.
MOST_WAITING = 5000
RETRY_SECONDS = 2.0

# A bare reference is a deletion, of a post or of all that a channel or a thread held.
Event = Message | MessageRef | ChannelRef


@dataclass(frozen=True)
class _Waiting:
    event: Event
    # Is given None, or why the event was not stored.
    stored: asyncio.Future[str | None]


@dataclass
class Listener:
    database: Database
    platforms: Mapping[str, Platform]
    admit: Callable[[Sequence[Message]], Awaitable[list[Admission]]]
    scheduler: Scheduler
    backlog: ScoringBacklog
    recent: RecentPosts

    def __post_init__(self) -> None:
        self._queue: asyncio.Queue[_Waiting] = asyncio.Queue()
        # When the newest live post that is stored was sent.
        self.heard: dict[Community, datetime] = {}
        # Live events that were turned away, and so are left to the catch-up.
        self.refused: Counter[Community] = Counter()
        self.is_overrun = False

    async def hear(self, event: Event) -> None:
        """Return once a live event is committed, and so safe to acknowledge."""
        community = _community_of(event)
        if self._queue.qsize() >= MOST_WAITING:
            self._refuse(community)
        if failure := await self._submit(event):
            raise NotStoredError(f"An event could not be stored. {failure}")
        if isinstance(event, Message):
            self.heard[community] = max(event.sent_at, self.heard.get(community, event.sent_at))

    async def hear_late(self, messages: Sequence[Event]) -> None:
        """Store posts from a channel's history. One that cannot be stored is logged and left."""
        await asyncio.gather(*map(self._submit, messages))

    async def drain(self) -> None:
        await self._queue.join()

    async def run(self) -> None:
        """A batch is whatever arrived during the one before, so a quiet channel never waits."""
        while True:
            batch = [await self._queue.get()]
            while len(batch) < BATCH_SIZE and not self._queue.empty():
                batch.append(self._queue.get_nowait())
            if len(batch) == BATCH_SIZE:
                [(busiest, _)] = Counter(_community_of(each.event) for each in batch).most_common(1)
                self.backlog.note(busiest)
            await self._settle(batch)
            if self._queue.qsize() < MOST_WAITING / 2:
                self.is_overrun = False
            for _ in batch:
                self._queue.task_done()

    def _submit(self, event: Event) -> asyncio.Future[str | None]:
        if isinstance(event, Message) and len(event.text) > MAX_MESSAGE_CHARACTERS:
            event = replace(event, text=event.text[:MAX_MESSAGE_CHARACTERS])
        waiting = _Waiting(event, asyncio.get_running_loop().create_future())
        self._queue.put_nowait(waiting)
        return waiting.stored

    def _refuse(self, community: Community) -> None:
        if not self.is_overrun:
            log.error("%d events wait to be stored. More are left to the catch-up.", MOST_WAITING)
        self.is_overrun = True
        self.refused[community] += 1
        raise NotStoredError("Too many events wait to be stored.")

    async def _settle(self, batch: Sequence[_Waiting]) -> None:
        failure = None
        try:
            await self._store_patiently([waiting.event for waiting in batch])
        except Exception as error:
            if len(batch) > 1:
                # One bad event must not take the others with it.
                for waiting in batch:
                    await self._settle([waiting])
                return
            log.exception("An event could not be stored.")
            failure = describe(error)
        for waiting in batch:
            if not waiting.stored.done():
                waiting.stored.set_result(failure)

    async def _store_patiently(self, events: Sequence[Event]) -> None:
        """Discord never sends an event again, so they wait here for a full disk to have room."""
        while True:
            try:
                return await self._store(events)
            except UnavailableError as error:
                self.database.outage.report(error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _store(self, events: Sequence[Event]) -> None:
        messages = [event for event in events if isinstance(event, Message)]
        for run in _runs(await self.database.read(_in_watched_channels, messages)):
            if copies := [message for message in run if message.copy_of_id]:
                await self.database.write(record_copies, copies)
            whole = await asyncio.gather(*map(self._with_pasted_text, run))
            self.recent.note(whole)
            admitted = await self.admit(whole)
            self.scheduler.schedule(row for it in admitted for row in (it.post, it.pointer))
        if deleted := [event for event in events if isinstance(event, MessageRef)]:
            for ref in deleted:
                self.recent.forget(ref)
            await self.database.write(record_deletions, deleted)
        for channel in (event for event in events if isinstance(event, ChannelRef)):
            await self.database.write(_record_channel_deletion, channel)

    async def _with_pasted_text(self, message: Message) -> Message:
        if not message.files:
            return message
        return await with_pasted_text(self.platforms[message.ref.community.platform], message)


def _runs(messages: Sequence[Message]) -> Iterator[list[Message]]:
    """A post is recorded before its edit or its copy, or a quick edit would hide a threat."""
    run: dict[MessageRef, Message] = {}
    for message in messages:
        if message.ref in run or replace(message.ref, id=message.copy_of_id or "") in run:
            yield list(run.values())
            run = {}
        run[message.ref] = message
    if run:
        yield list(run.values())


def _community_of(event: Event) -> Community:
    return (event.ref if isinstance(event, Message) else event).community


def _in_watched_channels(session: Session, messages: Sequence[Message]) -> list[Message]:
    watched = {
        community: set(communities.watched_channels(session, community))
        for community in {message.ref.community for message in messages}
    }
    return [m for m in messages if m.home_channel_id in watched[m.ref.community]]


def record_deletions(session: Session, refs: Sequence[MessageRef]) -> None:
    """Drop text that still waits for a score, and mark each message's case."""
    for ref in refs:
        if pending.discard(session, ref):
            receipts.settle(session, ref, Outcome.SKIPPED)
        changes.mark_deleted(session, ref)


def _record_channel_deletion(session: Session, channel: ChannelRef) -> None:
    record_deletions(session, cases.posts_in(session, channel.community, channel.channel_id))


def record_copies(session: Session, copies: Sequence[Message]) -> None:
    """A proxy's copy takes over its original's case, and its place in the counts."""
    for copy in copies:
        original = replace(copy.ref, id=copy.copy_of_id or "")
        pending.discard(session, original)
        receipts.settle(session, original, Outcome.SKIPPED)
        changes.move_to_copy(session, original, copy)
