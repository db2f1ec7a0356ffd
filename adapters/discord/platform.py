"""What the bot does on Discord, by REST and stored ids alone."""

import asyncio
import hashlib
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

import discord
from discord.http import Route

from adapters.discord import permissions
from adapters.discord.cards import has_reference, pings_of, render_card, render_files
from adapters.discord.errors import platform_errors, unless_unknown
from adapters.discord.history import History, posts_around, posts_between
from adapters.discord.private_threads import open_thread, tell_in
from adapters.discord.responder import edit_reply
from adapters.discord.sessions import Sessions
from adapters.discord.translate import NAME, load_author, snowflake, to_member, to_message
from adapters.download import download
from core.chat.card import Attachment, Card
from core.chat.message import Community, Member, Message, MessageRef, SharedFile
from core.chat.platform import Channel, Platform, Power, ReplyToken
from core.errors import GoneError, RefusedError

FILE_HOSTS = ("https://cdn.discordapp.com", "https://media.discordapp.net")

_CALL_TIMEOUT_SECONDS = 90
_HISTORY_SEARCHED = 200
_FILES_PER_MESSAGE = 10
# Discord keeps a timeout's end less exactly than it was given.
_ROUNDING = timedelta(seconds=1)
_UNKNOWN_CHANNEL, _UNKNOWN_MEMBER, _UNKNOWN_BAN = 10003, 10007, 10026
_NOT_IN_THE_SERVER = {10004, 50001}


class DiscordPlatform(Platform):
    """`log_in` is awaited before each call, for a client that may not be logged in yet."""

    name = NAME
    powers = frozenset(Power)

    def __init__(
        self,
        client: discord.Client,
        sessions: Sessions,
        *,
        log_in: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._client = client
        self._sessions = sessions
        self._log_in = log_in
        self.listening = sessions.listening

    async def send(
        self,
        community: Community,
        channel_id: str,
        card: Card,
        *,
        key: str,
        thread_id: str | None = None,
    ) -> str:
        nonce = _nonce(channel_id, key)
        async with self.calling():
            # History does not return nonces, so the footer carries this one for `find`.
            rendered = render_card(card, reference=nonce)
            content, rendered["allowed_mentions"] = pings_of(card)
            sent = await self.messageable(channel_id).send(content, nonce=nonce, **rendered)
        return str(sent.id)

    async def find(self, community: Community, channel_id: str, *, key: str) -> str | None:
        nonce = _nonce(channel_id, key)
        async with self.calling():
            async for message in self.messageable(channel_id).history(limit=_HISTORY_SEARCHED):
                if message.author.id == self.account.id and has_reference(message, nonce):
                    return str(message.id)
        return None

    async def update(self, ref: MessageRef, card: Card) -> None:
        async with self.calling():
            message = self.messageable(ref.channel_id).get_partial_message(snowflake(ref.id))
            try:
                await message.edit(**render_card(card))
            except discord.NotFound as error:
                if error.code == _UNKNOWN_CHANNEL:
                    raise GoneError("The Discord message's channel was deleted.") from None
                raise

    async def withdraw(self, ref: MessageRef) -> None:
        await self.delete(ref)

    async def upload(
        self, community: Community, channel_id: str, files: Sequence[Attachment]
    ) -> None:
        async with self.calling():
            for batch in discord.utils.as_chunks(render_files(files), _FILES_PER_MESSAGE):
                await self.messageable(channel_id).send(
                    files=batch, allowed_mentions=discord.AllowedMentions.none()
                )

    async def send_direct(self, community: Community, member_id: str, card: Card) -> MessageRef:
        async with self.calling():
            channel = await self._client.create_dm(discord.Object(snowflake(member_id)))
            sent = await channel.send(**render_card(card))
        return MessageRef(community, str(channel.id), str(sent.id))

    async def whisper(
        self, post: MessageRef, member_id: str, card: Card, *, thread_id: str | None = None
    ) -> None:
        """In a private thread. Discord's policy allows a direct message only with permission."""
        async with self.calling_in(post.community) as guild:
            channel = await guild.fetch_channel(snowflake(post.channel_id))
            member = await guild.fetch_member(snowflake(member_id))
            bot = await guild.fetch_member(self.account.id)
            await tell_in(await open_thread(channel, card.title, bot, member), member, card)

    async def update_reply(self, token: ReplyToken, card: Card) -> None:
        async with self.calling():
            await edit_reply(self._client, token, card)

    async def channel(self, community: Community, channel_id: str) -> Channel | None:
        with suppress(RefusedError):
            async with self.calling_in(community) as guild:
                channel = await guild.fetch_channel(snowflake(channel_id))
                bot = await guild.fetch_member(self.account.id)
                return await permissions.describe(channel, bot)
        return None

    async def join(self, community: Community, channel_id: str) -> None:
        """A Discord bot is already in every channel that its roles let it see."""

    async def member(self, community: Community, member_id: str) -> Member | None:
        with suppress(RefusedError):
            async with self.calling_in(community) as guild:
                return to_member(await guild.fetch_member(snowflake(member_id)))
        return None

    async def can_post(self, community: Community, channel_id: str, member_id: str) -> bool:
        with suppress(RefusedError):
            async with self.calling_in(community) as guild:
                channel = await guild.fetch_channel(snowflake(channel_id))
                member = await guild.fetch_member(snowflake(member_id))
                return await permissions.may_post(channel, member)
        return False

    async def has_rules_for(
        self, community: Community, channel_id: str, member_id: str
    ) -> bool | None:
        async with self.calling_in(community) as guild:
            return await permissions.has_rules_for(
                await guild.fetch_channel(snowflake(channel_id)),
                await guild.fetch_member(snowflake(member_id)),
                await guild.fetch_member(self.account.id),
            )

    async def community_name(self, community: Community) -> str | None:
        async with self.calling_in(community) as guild:
            return guild.name

    async def group_name(self, community: Community, group_id: str) -> str | None:
        async with self.calling_in(community) as guild:
            role = guild.get_role(snowflake(group_id))
        return role.name if role else None

    async def staff(self, community: Community, review_channel_id: str) -> list[str]:
        """The owner, and those let into the channel by name. More needs a privileged intent."""
        async with self.calling_in(community) as guild:
            channel = await guild.fetch_channel(snowflake(review_channel_id))
        named = channel.overwrites if isinstance(channel, discord.abc.GuildChannel) else {}
        return [str(guild.owner_id), *(str(it.id) for it in named if not guild.get_role(it.id))]

    async def has_power(
        self,
        community: Community,
        channel_id: str,
        power: Power,
        *,
        member_id: str | None = None,
        over_id: str | None = None,
    ) -> bool:
        async with self.calling_in(community) as guild:
            member = await guild.fetch_member(snowflake(member_id or str(self.account.id)))
            if power in (Power.DELETE, Power.SLOW_MODE):
                channel = await guild.fetch_channel(snowflake(channel_id))
                return await permissions.has_power_in(channel, member, power)
            over = None
            with unless_unknown(*([_UNKNOWN_MEMBER] if power is Power.BAN else [])):
                over = await guild.fetch_member(snowflake(over_id)) if over_id else None
            return permissions.has_power_over(over, member, power)

    async def delete(self, ref: MessageRef) -> None:
        with suppress(GoneError):
            async with self.calling():
                channel = self.messageable(ref.channel_id)
                await channel.get_partial_message(snowflake(ref.id)).delete()

    async def time_out(
        self, community: Community, member_id: str, until: datetime, *, reason: str
    ) -> None:
        async with self.calling_in(community) as guild:
            member = await guild.fetch_member(snowflake(member_id))
            if member.timed_out_until is None or member.timed_out_until < until:
                await member.timeout(until, reason=reason)

    async def lift_timeout(
        self,
        community: Community,
        member_id: str,
        until: datetime,
        *,
        reason: str,
        down_to: datetime | None = None,
    ) -> bool:
        async with self.calling_in(community) as guild:
            member = await guild.fetch_member(snowflake(member_id))
            if member.timed_out_until and member.is_timed_out():
                if member.timed_out_until > until + _ROUNDING:
                    return False
                left = down_to and min(down_to, member.timed_out_until)
                await member.timeout(left, reason=reason)
        return True

    async def ban(self, community: Community, member_id: str, *, reason: str) -> None:
        async with self.calling_in(community) as guild:
            user = discord.Object(snowflake(member_id))
            # discord.py's default also deletes a day of their posts.
            await guild.ban(user, reason=reason, delete_message_seconds=0)

    async def lift_ban(self, community: Community, member_id: str, *, reason: str) -> None:
        async with self.calling_in(community) as guild:
            with unless_unknown(_UNKNOWN_BAN):
                await guild.unban(discord.Object(snowflake(member_id)), reason=reason)

    async def slow_mode(self, community: Community, channel_id: str) -> int:
        async with self.calling_in(community) as guild:
            channel = await guild.fetch_channel(snowflake(channel_id))
        return int(getattr(channel, "slowmode_delay", 0))

    async def set_slow_mode(
        self, community: Community, channel_id: str, seconds: int, *, reason: str
    ) -> None:
        async with self.calling_in(community) as guild:
            channel = await guild.fetch_channel(snowflake(channel_id))
            if not isinstance(channel, discord.CategoryChannel):
                await channel.edit(slowmode_delay=seconds, reason=reason)

    async def fetch(self, ref: MessageRef) -> Message | None:
        with suppress(RefusedError):
            async with self.calling_in(ref.community) as guild:
                channel = await guild.fetch_channel(snowflake(ref.channel_id))
                message = await self.messageable(ref.channel_id).fetch_message(snowflake(ref.id))
                await load_author(message, guild)
                return to_message(message, guild.id, channel)
        return None

    async def around(
        self, ref: MessageRef, *, before: int, after: int, thread_id: str | None = None
    ) -> list[Message]:
        async with self.calling_in(ref.community) as guild:
            channel = await guild.fetch_channel(snowflake(ref.channel_id))
            return await posts_around(channel, snowflake(ref.id), before, after)

    async def between(
        self,
        community: Community,
        channel_id: str,
        start: datetime,
        end: datetime,
        *,
        limit: int,
        thread_id: str | None = None,
    ) -> list[Message]:
        async with self.calling_in(community) as guild:
            channel = await guild.fetch_channel(snowflake(channel_id))
            return await posts_between(channel, start, end, limit)

    async def download(self, file: SharedFile, *, limit: int) -> bytes:
        # A proxy that stands in for the API may serve the files too.
        return await download(file.url, origins=(*FILE_HOSTS, Route.BASE), limit=limit)

    async def link(self, ref: MessageRef) -> str | None:
        return f"https://discord.com/channels/{ref.community.id}/{ref.channel_id}/{ref.id}"

    async def history(
        self, community: Community, channel_id: str, *, after: datetime, with_groups: bool = False
    ) -> AsyncGenerator[list[Message]]:
        async with self.calling_in(community) as guild:
            history = History(guild, after, with_groups=with_groups)
            places = await history.places(snowflake(channel_id))
        for place in places:
            before = None
            try:
                while True:
                    async with self.calling():
                        posts, before = await history.page(place, before)
                    yield posts
                    if before is None:
                        break
            except RefusedError:
                # A thread may be private, or deleted since it was listed.
                if str(place.id) == channel_id:
                    raise

    async def has_left(self, community: Community) -> bool:
        """The gateway and REST must agree, since a removal ends in erasure."""
        if not self._sessions.lack(snowflake(community.id)):
            return False
        async with self.calling():
            try:
                await self._guild(community)
            except (discord.NotFound, discord.Forbidden) as error:
                return error.code in _NOT_IN_THE_SERVER
        return False

    @asynccontextmanager
    async def calling(self) -> AsyncIterator[None]:
        """Logged in, with a time limit, and with discord.py's errors as ours."""
        with platform_errors():
            async with asyncio.timeout(_CALL_TIMEOUT_SECONDS):
                if self._log_in:
                    await self._log_in()
                yield

    @asynccontextmanager
    async def calling_in(self, community: Community) -> AsyncIterator[discord.Guild]:
        """As `calling`, with the server fetched afresh."""
        async with self.calling():
            yield await self._guild(community)

    @property
    def account(self) -> discord.ClientUser:
        assert self._client.user, "the client is logged in"
        return self._client.user

    def messageable(self, channel_id: str) -> discord.PartialMessageable:
        return self._client.get_partial_messageable(snowflake(channel_id))

    async def _guild(self, community: Community) -> discord.Guild:
        return await self._client.fetch_guild(snowflake(community.id), with_counts=False)


def _nonce(channel_id: str, key: str) -> str:
    # Discord compares a nonce with the author's recent messages in every channel.
    return hashlib.blake2s(f"{channel_id}:{key}".encode(), digest_size=6).hexdigest()
