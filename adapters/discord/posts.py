"""The half of the client that turns message events into the bot's posts, edits and deletions."""

import asyncio
from collections import OrderedDict, deque
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import discord

from adapters.discord.errors import log, platform_errors
from adapters.discord.translate import text_of, to_community, to_message, to_ref
from core.chat.message import ChannelRef, Member, Message
from core.chat.platform import Inbound
from core.errors import PlatformError

POST_TYPES = {
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
    # These carry a thread's name, which a member wrote.
    discord.MessageType.thread_created,
    discord.MessageType.thread_starter_message,
    discord.MessageType.channel_name_change,
}
_REMEMBERED = 10_000
# Generous, for events replayed after a dropped connection and for a clock that is off.
_FRESH_EDIT = timedelta(minutes=15)
# A proxy sends its copy within a second or two.
_PROXY_DELAY = timedelta(seconds=10)
_POSTS_AWAITING_A_PROXY = 500

_Value = TypeVar("_Value")


class PostsClient(discord.Client):
    def __init__(self, inbound: Inbound, **options: Any) -> None:
        super().__init__(**options)
        self._inbound = inbound
        self._text_hashes: OrderedDict[int, int] = OrderedDict()
        self._channels: OrderedDict[int, object] = OrderedDict()
        self._latest: deque[Message] = deque(maxlen=_POSTS_AWAITING_A_PROXY)
        # By the id of a proxy's copy.
        self._real_authors: OrderedDict[int, Member] = OrderedDict()
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def on_message(self, message: discord.Message) -> None:
        if message.guild and message.type in POST_TYPES:
            _remember(self._text_hashes, message.id, hash(text_of(message)))
            post = await self._translate(message, message.guild.id)
            await self._inbound.on_message(self._traced(post, by_webhook=bool(message.webhook_id)))

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        if message.guild and message.type in POST_TYPES and self._note_change(message):
            await self._inbound.on_edit(await self._translate(message, message.guild.id))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._posts_deleted(event.guild_id, event.channel_id, {event.message_id})

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._posts_deleted(event.guild_id, event.channel_id, event.message_ids)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._channel_deleted(event.guild_id, event.thread_id)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._channel_deleted(channel.guild.id, channel.id)

    async def _posts_deleted(self, guild_id: int | None, channel_id: int, ids: set[int]) -> None:
        if guild_id is None:
            return
        async with self._turn(channel_id):
            refs = [to_ref(guild_id, channel_id, message_id) for message_id in sorted(ids)]
        for ref in refs:
            # One failure must not hide the rest of a bulk deletion.
            with log.failures("deletion handler", Exception):
                await self._inbound.on_delete(ref)

    async def _channel_deleted(self, guild_id: int, channel_id: int) -> None:
        """Discord says nothing of the posts that go with a channel or a thread."""
        async with self._turn(channel_id):
            ref = ChannelRef(to_community(guild_id), str(channel_id))
        await self._inbound.on_delete(ref)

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
            post = to_message(message, guild_id, await self._channel_of(message))
        return replace(post, author=self._real_authors.get(message.id, post.author))

    def _traced(self, post: Message, *, by_webhook: bool) -> Message:
        """A webhook's post that repeats what a member has just written is that member's."""
        while self._latest and post.sent_at - self._latest[0].sent_at > _PROXY_DELAY:
            self._latest.popleft()
        if not post.author.is_bot:
            self._latest.append(post)
        elif by_webhook and post.text:
            for original in reversed(self._latest):
                # The proxy takes off the few characters that called it.
                is_copy = post.text in original.text and len(original.text) - len(post.text) < 100
                if is_copy and original.ref.channel_id == post.ref.channel_id:
                    self._latest.remove(original)
                    _remember(self._real_authors, int(post.ref.id), original.author)
                    return replace(post, author=original.author, copy_of_id=original.ref.id)
        return post

    def _turn(self, channel_id: int) -> asyncio.Lock:
        """Keeps an edit or a deletion from overtaking a post whose thread is being looked up."""
        return self._turns.setdefault(channel_id, asyncio.Lock())

    async def _channel_of(self, message: discord.Message) -> object:
        channel = message.channel
        if not isinstance(channel, discord.PartialMessageable):
            return channel
        # The gateway's cache lacks archived threads, among others.
        if channel.id not in self._channels:
            with log.failures("thread lookup", PlatformError), platform_errors():
                _remember(self._channels, channel.id, await self.fetch_channel(channel.id))
        return self._channels.get(channel.id)


def _remember(recent: OrderedDict[int, _Value], key: int, value: _Value) -> None:
    recent[key] = value
    if len(recent) > _REMEMBERED:
        recent.popitem(last=False)
