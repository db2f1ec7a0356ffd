"""Reads what was posted in a channel and its threads. discord.py keeps to the rate limits."""

from datetime import datetime
from typing import Any

import discord

from adapters.discord.permissions import ServerChannel
from adapters.discord.posts import POST_TYPES
from adapters.discord.translate import load_author, to_message
from adapters.neighbours import neighbours
from core.chat.message import Message

PAGE_SIZE = 100
_ARCHIVED_THREADS_SEARCHED = 200

Place = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


class History:
    def __init__(self, guild: discord.Guild, after: datetime, *, with_groups: bool) -> None:
        self._guild = guild
        self._after = after
        self._after_id = discord.utils.time_snowflake(after)
        self._with_groups = with_groups
        self._authors: dict[int, discord.User | discord.Member] = {}

    async def places(self, channel_id: int) -> list[Place]:
        """The channel, then its threads with news, the latest first. A forum has only threads."""
        channel = await self._guild.fetch_channel(channel_id)
        places: list[Place] = [channel] if isinstance(channel, Place) else []
        if isinstance(channel, discord.TextChannel | discord.ForumChannel):
            threads = {t.id: t for t in await self._threads(channel) if self._has_news(t)}
            places += sorted(threads.values(), key=_latest_id, reverse=True)
        return places

    async def page(self, place: Place, before: int | None) -> tuple[list[Message], int | None]:
        """Posts, newest first, and what to ask for next if there may be more."""
        start = discord.Object(before) if before else None
        found = [message async for message in place.history(limit=PAGE_SIZE, before=start)]
        new = [message for message in found if message.id >= self._after_id]
        posts = [await self._translate(m, place) for m in new if m.type in POST_TYPES]
        return posts, new[-1].id if len(new) == PAGE_SIZE else None

    async def _threads(
        self, channel: discord.TextChannel | discord.ForumChannel
    ) -> list[discord.Thread]:
        threads = [t for t in await self._guild.active_threads() if t.parent_id == channel.id]
        # The most recently archived come first.
        async for thread in channel.archived_threads(limit=_ARCHIVED_THREADS_SEARCHED):
            if thread.archive_timestamp < self._after:
                break
            threads.append(thread)
        if isinstance(channel, discord.TextChannel) and not channel.is_news():
            joined = channel.archived_threads(private=True, joined=True, limit=PAGE_SIZE)
            threads += [thread async for thread in joined]
        return threads

    def _has_news(self, thread: discord.Thread) -> bool:
        return _latest_id(thread) >= self._after_id

    async def _translate(self, message: discord.Message, place: Place) -> Message:
        if self._with_groups and not message.author.bot:
            if message.author.id not in self._authors:
                await load_author(message, self._guild)
            message.author = self._authors.setdefault(message.author.id, message.author)
        return to_message(message, self._guild.id, place)


async def posts_around(
    channel: ServerChannel, post_id: int, before: int, after: int
) -> list[Message]:
    # Discord's own `around` does not say what it makes of a deleted post.
    earlier = await _posts(channel, PAGE_SIZE, before=discord.Object(post_id + 1))
    later = await _posts(channel, PAGE_SIZE, after=discord.Object(post_id))
    return neighbours(earlier[::-1] + later, str(post_id), before, after)


async def posts_between(
    channel: ServerChannel, start: datetime, end: datetime, limit: int
) -> list[Message]:
    first = discord.Object(discord.utils.time_snowflake(start) - 1)
    last = discord.Object(discord.utils.time_snowflake(end, high=True) + 1)
    return await _posts(channel, limit, after=first, before=last)


async def _posts(channel: ServerChannel, limit: int, **bounds: Any) -> list[Message]:
    if not isinstance(channel, Place):
        return []
    found = channel.history(limit=limit, **bounds)
    return [to_message(m, channel.guild.id, channel) async for m in found if m.type in POST_TYPES]


def _latest_id(thread: discord.Thread) -> int:
    return thread.last_message_id or thread.id
