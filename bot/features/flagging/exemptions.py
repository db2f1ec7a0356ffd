"""Which posts a community has asked the bot to leave alone."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

from async_lru import alru_cache
from sqlmodel import Session

from bot.features.flagging.screening import LOOK_UP_SECONDS, Arrival
from core.chat.message import Community, Message
from core.chat.platform import Platform
from core.chat.policy import People
from core.errors import PlatformError
from storage import communities
from storage.db.database import Database
from storage.tables import Outcome

log = logging.getLogger(__name__)

CHANNEL_CACHE_SECONDS = 60.0


class Exemptions:
    """Ask only about posts that passed the screen: on Slack, an answer can cost API calls."""

    def __init__(self, database: Database, platforms: Mapping[str, Platform]) -> None:
        self._database = database
        self._platforms = platforms
        self._is_shared = alru_cache(maxsize=None, ttl=CHANNEL_CACHE_SECONDS)(self._ask_if_shared)
        self._last_seen_shared: dict[tuple[Community, str], bool] = {}

    async def skip(self, batch: Sequence[Arrival]) -> list[Arrival]:
        passed = [each.message for each in batch if each.outcome is Outcome.WAITING]
        rules = await self._database.read(_rules, passed) if passed else {}
        answers = await asyncio.gather(*(self._is_exempt(m, *rules[_place(m)]) for m in passed))
        exempt = set(compress(passed, answers))
        return [
            replace(it, outcome=Outcome.SKIPPED) if it.message in exempt else it for it in batch
        ]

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
                return not shared_allowed and await self._is_shared(*_place(message))
        except (PlatformError, TimeoutError):
            # A failure is never a clean result, so the post goes on to be scored.
            log.warning("Slack did not say whether a post is exempt, so it is treated as not.")
            return False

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
