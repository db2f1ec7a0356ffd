"""What the live path asks of the place that a message came from."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from async_lru import alru_cache
from sqlmodel import Session

from bot.chat.context import replied_to
from core.chat.message import Community, Message
from core.chat.platform import Platform
from core.chat.policy import Policy
from core.errors import PlatformError
from storage import communities
from storage.db.database import Database

log = logging.getLogger(__name__)

# Slack wants its event acknowledged within three seconds, and the look-ups come first.
LOOK_UP_SECONDS = 2.0
CHANNEL_CACHE_SECONDS = 60.0


@dataclass(frozen=True)
class Quote:
    """The post that another one answers."""

    text: str
    author_id: str | None = None


class Source(Protocol):
    async def policies(self, messages: Sequence[Message]) -> list[Policy]: ...

    def home_of(self, message: Message) -> Community:
        """The community whose moderators' choices apply."""

    async def quote(self, message: Message) -> Quote | None: ...

    def quote_in_hand(self, message: Message) -> str | None:
        """The post that it answers, if that came with it."""

    async def is_exempt(self, message: Message, policy: Policy) -> bool: ...


class Answered:
    """A look-up costs an API call, so it is made once, and only for a case or to decide on one."""

    def __init__(self, source: Source, message: Message) -> None:
        self._source, self._message, self._has_looked = source, message, False
        self.found: Quote | None = None

    async def text(self) -> str | None:
        if not self._has_looked:
            self.found, self._has_looked = await self._source.quote(self._message), True
        return self.found.text if self.found else None


class Chat:
    """The `Source` of live posts."""

    def __init__(self, database: Database, platforms: Mapping[str, Platform]) -> None:
        self._database = database
        self._platforms = platforms
        self._is_shared = alru_cache(maxsize=None, ttl=CHANNEL_CACHE_SECONDS)(self._ask_if_shared)
        self._last_seen_shared: dict[tuple[Community, str], bool] = {}

    async def policies(self, messages: Sequence[Message]) -> list[Policy]:
        def read(session: Session) -> list[Policy]:
            found = {it: communities.policy_for(session, *it) for it in set(map(_place, messages))}
            return [found[_place(message)] for message in messages]

        return await self._database.read(read)

    def home_of(self, message: Message) -> Community:
        return message.ref.community

    async def quote(self, message: Message) -> Quote | None:
        platform = self._platforms[message.ref.community.platform]
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_UP_SECONDS):
                if answered := await replied_to(platform, message.ref, message.reply_to_id):
                    return Quote(answered.text, answered.author.id)
        return None

    def quote_in_hand(self, message: Message) -> str | None:
        return None

    async def is_exempt(self, message: Message, policy: Policy) -> bool:
        """Not to be asked of ordinary chat: on Slack, an answer can cost API calls."""
        exempt = policy.exempt
        if message.author in exempt:
            return True
        community = message.ref.community
        # Discord sends an author's roles with the post, and has no shared channels.
        if community.platform != "slack":
            return False
        platform = self._platforms[community.platform]
        try:
            async with asyncio.timeout(LOOK_UP_SECONDS):
                if exempt.group_ids:
                    author = await platform.member(community, message.author.id)
                    if author and author in exempt:
                        return True
                if not await self._is_shared(*_place(message)):
                    return False
        except (PlatformError, TimeoutError):
            # A failure is never a clean result, so the post goes on to be scored.
            log.warning("Slack did not say whether a post is exempt, so it is treated as not.")
            return False
        channel = await self._database.read(communities.channel, *_place(message))
        return not (channel and channel.shared_allowed)

    async def _ask_if_shared(self, community: Community, channel_id: str) -> bool:
        """A channel can be shared with another organisation after it was chosen."""
        try:
            channel = await self._platforms[community.platform].channel(community, channel_id)
            self._last_seen_shared[community, channel_id] = bool(channel and channel.is_external)
        except PlatformError:
            log.warning("Slack did not say whether a channel is shared.")
        return self._last_seen_shared.get((community, channel_id), False)


def _place(message: Message) -> tuple[Community, str]:
    return message.ref.community, message.home_channel_id
