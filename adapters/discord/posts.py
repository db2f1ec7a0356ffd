"""Turns message events into the bot's posts, edits and deletions."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable
from datetime import timedelta
from typing import TypeVar
from weakref import WeakValueDictionary

import discord

from adapters.discord.errors import log_failure, platform_errors
from adapters.discord.translate import parent_id_of, text_of, to_message, to_ref
from core.errors import PlatformError
from core.message import Message
from core.platform import Inbound

POST_TYPES = {
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
}
_REMEMBERED = 10_000
# Generous, for events replayed after a dropped connection and for a clock that is off.
_FRESH_EDIT = timedelta(minutes=15)

_Value = TypeVar("_Value")


class Posts:
    def __init__(self, client: discord.Client, inbound: Inbound) -> None:
        self._client = client
        self._inbound = inbound
        self._text_hashes: OrderedDict[int, int] = OrderedDict()
        self._parent_ids: OrderedDict[int, str | None] = OrderedDict()
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def created(self, message: discord.Message) -> None:
        if message.guild and message.type in POST_TYPES:
            _remember(self._text_hashes, message.id, hash(text_of(message)))
            await self._inbound.on_message(await self._translate(message, message.guild.id))

    async def updated(self, message: discord.Message) -> None:
        if message.guild and message.type in POST_TYPES and self._note_change(message):
            await self._inbound.on_edit(await self._translate(message, message.guild.id))

    async def deleted(self, guild_id: int | None, channel_id: int, ids: Iterable[int]) -> None:
        if guild_id is None:
            return
        async with self._turn(channel_id):
            refs = [to_ref(guild_id, channel_id, message_id) for message_id in sorted(ids)]
        for ref in refs:
            try:
                await self._inbound.on_delete(ref)
            except Exception as error:
                # One failure must not hide the rest of a bulk deletion.
                log_failure("deletion handler", error)

    def _note_change(self, message: discord.Message) -> bool:
        """Whether the text changed. Pins and link previews raise the same event as edits."""
        before, now = self._text_hashes.get(message.id), hash(text_of(message))
        _remember(self._text_hashes, message.id, now)
        if before is not None:
            return before != now
        edited_at = message.edited_at
        return edited_at is not None and discord.utils.utcnow() - edited_at < _FRESH_EDIT

    async def _translate(self, message: discord.Message, guild_id: int) -> Message:
        async with self._turn(message.channel.id):
            return to_message(message, guild_id, await self._parent_id(message))

    def _turn(self, channel_id: int) -> asyncio.Lock:
        """Keeps an edit or a deletion from overtaking a post whose thread is being looked up."""
        return self._turns.setdefault(channel_id, asyncio.Lock())

    async def _parent_id(self, message: discord.Message) -> str | None:
        channel = message.channel
        if not isinstance(channel, discord.PartialMessageable):
            return parent_id_of(channel)
        # The gateway's cache lacks archived threads, among others.
        if channel.id not in self._parent_ids:
            try:
                with platform_errors():
                    fetched = await self._client.fetch_channel(channel.id)
            except PlatformError as error:
                log_failure("thread lookup", error)
                return None
            _remember(self._parent_ids, channel.id, parent_id_of(fetched))
        return self._parent_ids[channel.id]


def _remember(recent: OrderedDict[int, _Value], key: int, value: _Value) -> None:
    recent[key] = value
    if len(recent) > _REMEMBERED:
        recent.popitem(last=False)
