"""The discord.py client that passes gateway events to the bot."""

import asyncio
import sys
from collections.abc import Mapping
from typing import Any

import discord
from discord.http import Route

from adapters.discord.commands import Commands
from adapters.discord.errors import log, platform_errors
from adapters.discord.forms import read_answers
from adapters.discord.posts import PostsClient
from adapters.discord.responder import answer
from adapters.discord.sessions import Sessions
from adapters.discord.translate import to_community
from adapters.proxy import proxy_for
from core.chat.platform import Inbound
from core.errors import PlatformError

# One drop is routine, and a session that cannot be resumed makes a second.
_DROPS_OF_AN_OUTAGE = 3


class DiscordClient(PostsClient):
    """One shard's client."""

    def __init__(
        self, inbound: Inbound, sessions: Sessions, shard_id: int = 0, *, user_install: bool = False
    ) -> None:
        super().__init__(
            inbound,
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=True),
            allowed_mentions=discord.AllowedMentions.none(),
            # The raw events need no cache, and one would hold members' text.
            max_messages=None,
            shard_id=shard_id,
            shard_count=sessions.shard_count,
            proxy=proxy_for(Route.BASE),
        )
        self._sessions = sessions
        self._shard_id = shard_id
        self._drops_in_a_row = 0
        self.tree = Commands(self, inbound, user_install=user_install)

    async def setup_hook(self) -> None:
        # Commands belong to the application, so one shard registers them for all.
        if self._shard_id != 0:
            return
        # After a failure the commands registered last time still work, and so does watching.
        with log.failures("command registration", PlatformError), platform_errors():
            # One bulk overwrite: only commands that are new count towards the daily creation cap.
            await self.tree.sync()

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        await self._sessions.wait_to_identify()

    async def close(self) -> None:
        self._sessions.dropped(self._shard_id)
        # A close that is cancelled halfway leaks the session and fails every later close.
        await asyncio.shield(super().close())

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        # discord.py's start-up task outlives an early close, and would fail on the missing loop.
        if not self.is_closed():
            super().dispatch(event, *args, **kwargs)

    async def on_connect(self) -> None:
        self._sessions.started(self._shard_id, {guild.id for guild in self.guilds})
        self._note_recovery()

    async def on_resumed(self) -> None:
        self._sessions.resumed(self._shard_id)
        self._note_recovery()

    async def on_disconnect(self) -> None:
        self._sessions.dropped(self._shard_id)
        self._drops_in_a_row += 1
        if self._drops_in_a_row == _DROPS_OF_AN_OUTAGE:
            log.warning("The connection to Discord was lost. The bot keeps trying.")

    def _note_recovery(self) -> None:
        if self._drops_in_a_row >= _DROPS_OF_AN_OUTAGE:
            log.info("The connection to Discord is back.")
        self._drops_in_a_row = 0

    async def on_interaction(self, source: discord.Interaction) -> None:
        """Route clicks and forms by their id alone, so that they outlive a restart."""
        inbound = self._inbound
        data: Mapping[str, Any] = source.data or {}
        if source.type is discord.InteractionType.component:
            await answer(source, lambda heard: inbound.on_button(heard, data["custom_id"]))
        elif source.type is discord.InteractionType.modal_submit:
            await answer(
                source, lambda heard: inbound.on_form(heard, data["custom_id"], read_answers(data))
            )

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        # At start-up discord.py reports servers late, even one that has removed the bot since.
        if self.get_guild(guild.id):
            self._sessions.found(guild.id)
            await self._inbound.on_presence(to_community(guild.id), present=True)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        """An outage, which is no removal."""
        self._sessions.lost(guild.id)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._sessions.lost(guild.id)
        await self._inbound.on_presence(to_community(guild.id), present=False)

    async def on_error(self, event_method: str, /, *args: Any, **kwargs: Any) -> None:
        if error := sys.exception():
            log.failure(event_method, error)
