"""This process's gateway sessions, one for each of its shards."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

import discord

from adapters.discord.translate import to_community
from core.chat.message import Community

# Discord lets a bot start one session in five seconds.
IDENTIFY_SECONDS = 5.0


class Sessions:
    def __init__(self, shard_count: int | None = None, shard_ids: Sequence[int] = ()) -> None:
        self.shard_count = shard_count or 1
        self.shard_ids = tuple(shard_ids or range(self.shard_count))
        self.listening: dict[Community, datetime] = {}
        self._open: set[int] = set()
        # For each shard that has had a session, the servers that Discord says the bot is in.
        self._guild_ids: dict[int, set[int]] = {}
        self._identifying = asyncio.Lock()
        self._has_identified = False

    @property
    def are_open(self) -> bool:
        return self._open.issuperset(self.shard_ids)

    def lack(self, guild_id: int) -> bool:
        """Whether the server's shard is ours, and Discord did not list it, even as unavailable."""
        shard_id = self._shard_of(guild_id)
        return shard_id in self._open and guild_id not in self._guild_ids[shard_id]

    async def wait_to_identify(self) -> None:
        async with self._identifying:
            if self._has_identified:
                await asyncio.sleep(IDENTIFY_SECONDS)
            self._has_identified = True

    def started(self, shard_id: int, guild_ids: set[int]) -> None:
        """A new session, unlike a resumed one, replays nothing."""
        for guild_id in self._guild_ids.get(shard_id, ()):
            self.lost(guild_id)
        self._guild_ids[shard_id] = guild_ids
        self._open.add(shard_id)

    def resumed(self, shard_id: int) -> None:
        if shard_id in self._guild_ids:
            self._open.add(shard_id)

    def dropped(self, shard_id: int) -> None:
        self._open.discard(shard_id)

    def found(self, guild_id: int) -> None:
        self._guild_ids.get(self._shard_of(guild_id), set()).add(guild_id)
        self.listening[to_community(guild_id)] = discord.utils.utcnow()

    def lost(self, guild_id: int) -> None:
        self.listening.pop(to_community(guild_id), None)

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> 22) % self.shard_count
