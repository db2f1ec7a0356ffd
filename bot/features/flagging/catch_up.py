"""Reads what was posted while the bot was not listening.

Each watched channel has a time, `read_until`, before which everything was heard. After any gap it
stays where it is until the history has been read and stored. Only then do live posts move it.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.background import cancel_all
from bot.features.flagging.listener import Listener
from bot.settings import Settings
from core.chat.message import Community
from core.chat.platform import Platform
from core.clock import now
from core.errors import PlatformError, RefusedError
from storage import cases, communities
from storage.cases import CaseFilter
from storage.db.database import Database
from storage.db.outage import UnavailableError
from storage.tables import REMOVAL_GRACE, PostState

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
SAVE_SECONDS = 10.0
RETRY_SECONDS = 30.0
# Discord bans an address that is refused too often.
RETRY_REFUSED_SECONDS = 600.0
# For posts that arrive out of order, and for a clock that is off. Receipts drop the repeats.
OVERLAP = timedelta(minutes=1)

# The worst of each channel's open cases. Each costs a call or two.
CASES_REVISITED = 100

REMOVAL_CHECK_SECONDS = 60.0


@asynccontextmanager
async def catching_up(
    database: Database, listener: Listener, platforms: Mapping[str, Platform], settings: Settings
) -> AsyncIterator[None]:
    tasks = [
        asyncio.create_task(work)
        for platform in platforms.values()
        for work in (
            CatchUp(database, listener, platform, settings).run(),
            keep_noticing_removals(database, platform),
        )
    ]
    try:
        yield
    finally:
        await cancel_all(tasks)


@dataclass
class _Progress:
    """How far a community has caught up since its latest gap."""

    # The start of its session, and how many of its events the listener had refused.
    gap: tuple[datetime, int]
    # When to try each channel that is still unread.
    unread: dict[str, float]
    saved: datetime | None = None
    save_at: float = 0


@dataclass
class CatchUp:
    database: Database
    listener: Listener
    platform: Platform
    settings: Settings
    _progress: dict[Community, _Progress] = field(default_factory=dict)

    async def run(self) -> None:
        while True:
            for community in list(self.platform.listening):
                with _carrying_on(self.database, "Catching up"):
                    await self.tend(community)
            await asyncio.sleep(POLL_SECONDS)

    async def tend(self, community: Community) -> None:
        since = self.platform.listening.get(community)
        if since is None or self.listener.is_overrun:
            return
        # Taken together, so that a post heard after a later gap cannot move `read_until`.
        gap, heard = (since, self.listener.refused[community]), self.listener.heard.get(community)
        progress = self._progress.get(community)
        if progress is None or progress.gap != gap:
            watched = await self.database.read(communities.watched_channels, community)
            progress = self._progress[community] = _Progress(gap, dict.fromkeys(watched, 0.0))
        for channel_id in [id_ for id_, at in progress.unread.items() if at <= time.monotonic()]:
            await self._try(community, channel_id, progress.unread)
        if heard and heard != progress.saved and progress.save_at <= time.monotonic():
            progress.save_at = time.monotonic() + SAVE_SECONDS
            await self.database.write(
                communities.mark_read, community, heard, but=list(progress.unread)
            )
            progress.saved = heard

    async def _try(self, community: Community, channel_id: str, unread: dict[str, float]) -> None:
        is_first_try = not unread[channel_id]
        unread[channel_id] = time.monotonic() + RETRY_SECONDS
        try:
            await self._read(community, channel_id)
            del unread[channel_id]
        except PlatformError as error:
            if isinstance(error, RefusedError):
                unread[channel_id] = time.monotonic() + RETRY_REFUSED_SECONDS
            if is_first_try:
                place = _place(community, channel_id)
                log.warning("Catching up on %s has to wait. %s", place, error)

    async def _read(self, community: Community, channel_id: str) -> None:
        started, place = now(), _place(community, channel_id)
        row = await self.database.read(communities.channel, community, channel_id)
        settings = await self.database.read(communities.find, community)
        if not (row and row.watched_since and row.read_until and settings) or settings.removed_at:
            return
        read_until, with_groups = row.read_until, "exempt_groups" in settings.chosen
        if hours := self.settings.catch_up_hours:
            earliest = started - timedelta(hours=hours)
            after = max(row.watched_since, read_until - OVERLAP, earliest)
            is_whole = await self._store(community, channel_id, after, with_groups=with_groups)
            if not is_whole:
                log.warning(
                    "Catching up on %s stopped at POLQUAD_CATCH_UP_MESSAGES (%d). "
                    "Other posts since %s were not read.",
                    *(place, self.settings.catch_up_messages, _shown(read_until)),
                )
            if read_until < earliest:
                log.warning(
                    "Any posts in %s from %s to %s are beyond POLQUAD_CATCH_UP_HOURS, "
                    "and were not read.",
                    *(place, _shown(read_until), _shown(earliest)),
                )
            await self._revisit_cases(community, channel_id)
        await self.database.write(communities.mark_channel_read, community, channel_id, started)

    async def _revisit_cases(self, community: Community, channel_id: str) -> None:
        """History shows neither an edit of an older post nor a deletion."""
        matching = CaseFilter(channel_id=channel_id)
        for case in await self.database.read(cases.queued, community, matching, CASES_REVISITED):
            if case.post_state is PostState.DELETED:
                continue
            post = await self.platform.fetch(case.ref)
            if post and post.edited_at:
                await self.listener.hear_late([post])
            elif post is None:
                # A post that is only out of sight is not deleted.
                channel = await self.platform.channel(community, case.channel_id)
                if channel and channel.bot_can_read:
                    await self.listener.hear_late([case.ref])

    async def _store(
        self, community: Community, channel_id: str, after: datetime, *, with_groups: bool
    ) -> bool:
        """Whether all the posts were within the limit."""
        room = limit = self.settings.catch_up_messages
        history = self.platform.history(community, channel_id, after=after, with_groups=with_groups)
        async with aclosing(history) as pages:
            async for page in pages:
                await self.listener.hear_late(page[:room][::-1])
                if (room := room - len(page)) < 0:
                    return False
        if count := limit - room:
            log.info("Caught up on %s. Posts read: %d.", _place(community, channel_id), count)
        return True


def _place(community: Community, channel_id: str) -> str:
    return f"channel {channel_id} of {community.platform}:{community.id}"


def _shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}"


@contextmanager
def _carrying_on(database: Database, work: str) -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        database.outage.report(error)
    except PlatformError as error:
        log.warning("%s has to wait. %s", work, error)
    except Exception:
        log.exception("%s failed, and will be tried again.", work)


async def keep_noticing_removals(database: Database, platform: Platform) -> None:
    while True:
        await asyncio.sleep(REMOVAL_CHECK_SECONDS)
        with _carrying_on(database, "The check for removals"):
            await notice_removals(database, platform)


async def notice_removals(database: Database, platform: Platform) -> None:
    for known in await database.read(communities.present, [platform.name]):
        if known.community.is_in_chat and await platform.has_left(known.community):
            await database.write(communities.set_presence, known.community, present=False)
            log.warning(
                "The bot is no longer in %s:%s. Its data is erased in %d days unless it is back.",
                *(known.platform, known.community_id, REMOVAL_GRACE.days),
            )
