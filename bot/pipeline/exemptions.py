"""Which posts a community has asked the bot to leave alone."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence

from sqlmodel import Session

from core.errors import PlatformError
from core.message import Community, Message
from core.platform import Platform
from core.policy import People
from storage import communities
from storage.database import Database

log = logging.getLogger(__name__)

# Slack wants its event acknowledged within three seconds, and the look-ups come first.
LOOK_UP_SECONDS = 2.0
CHANNEL_CACHE_SECONDS = 60.0


class Exemptions:
    """Ask only about posts that passed the screen: on Slack, an answer can cost API calls."""

    def __init__(self, database: Database, platforms: Mapping[str, Platform]) -> None:
        self._database = database
        self._platforms = platforms
        self._shared: dict[tuple[Community, str], tuple[float, asyncio.Task[bool]]] = {}

    async def among(self, messages: Sequence[Message]) -> set[Message]:
        rules = await self._database.read(_rules, messages)
        answers = await asyncio.gather(*(self._is_exempt(m, *rules[_place(m)]) for m in messages))
        return {message for message, exempt in zip(messages, answers, strict=True) if exempt}

    async def _is_exempt(self, message: Message, exempt: People, shared_allowed: bool) -> bool:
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
                return not shared_allowed and await self._is_shared(platform, *_place(message))
        except (PlatformError, TimeoutError):
            # A failure is never a clean result, so the post goes on to be scored.
            log.warning("Slack did not say whether a post is exempt, so it is treated as not.")
            return False

    async def _is_shared(self, platform: Platform, community: Community, channel_id: str) -> bool:
        """A channel can be shared with another organisation after it was chosen."""

        async def look_up() -> bool:
            try:
                channel = await platform.channel(community, channel_id)
            except PlatformError:
                log.warning("Slack did not say whether a channel is shared.")
                return bool(earlier and await earlier[1])
            return channel is not None and channel.is_external

        latest = earlier = self._shared.get((community, channel_id))
        if latest is None or time.monotonic() - latest[0] > CHANNEL_CACHE_SECONDS:
            latest = (time.monotonic(), asyncio.create_task(look_up()))
            self._shared[community, channel_id] = latest
        return await asyncio.shield(latest[1])


def _place(message: Message) -> tuple[Community, str]:
    return message.ref.community, message.home_channel_id


def _rules(
    session: Session, messages: Sequence[Message]
) -> dict[tuple[Community, str], tuple[People, bool]]:
    """For each channel: who is exempt, and whether it may be watched while shared."""
    rules = {}
    for place in set(map(_place, messages)):
        row = communities.channel(session, *place)
        exempt = communities.policy_for(session, *place).exempt
        rules[place] = (exempt, bool(row and row.shared_allowed))
    return rules
