"""Discord's part of `polquad doctor --live`."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

import discord

from adapters.discord import permissions, wording
from adapters.discord.cards import render_files
from adapters.discord.platform import DiscordPlatform
from adapters.discord.private_threads import open_thread, tell_in
from adapters.discord.translate import snowflake, to_file
from core.chat.card import Attachment, Card
from core.chat.message import Community, MessageRef
from core.chat.platform import Finding


class DiscordRehearsal:
    def __init__(self, platform: DiscordPlatform) -> None:
        self._platform = platform

    async def rights(
        self, community: Community, channel_id: str, *, is_review: bool, with_actions: bool
    ) -> Finding:
        needed = permissions.REQUIRED if is_review else permissions.IN_A_WATCHED_CHANNEL
        if with_actions:
            needed = needed | permissions.FOR_ACTIONS
        async with self._calling_in(community, channel_id) as (channel, bot):
            lacking = permissions.lacking(await permissions.home_of(channel), bot, needed)
        if lacking:
            return Finding(channel_id, f"The bot lacks {lacking}.", wording.PERMISSIONS_FIX)
        return Finding(channel_id, "The bot has every permission that it needs.")

    async def cautions(
        self,
        community: Community,
        review_channel_id: str,
        *,
        pinged: Collection[str],
        with_actions: bool,
    ) -> list[Finding]:
        async with self._calling_in(community, review_channel_id) as (channel, bot):
            home = await permissions.home_of(channel)
        guild, found = channel.guild, []
        pings_any_role = home.permissions_for(bot).mention_everyone
        for role_id in sorted(pinged):
            if (role := guild.get_role(snowflake(role_id))) is None:
                found.append(Finding("Pings", f"The role {role_id} is deleted.", wording.ROLE_FIX))
            elif not (role.mentionable or pings_any_role):
                detail = f"A threat would not ping the role {role.name}."
                found.append(Finding("Pings", detail, wording.PING_FIX))
        if not with_actions:
            return found
        # A bot's account says whether its owner's has it.
        is_secured = self._platform.account.mfa_enabled
        if guild.mfa_level is discord.MFALevel.require_2fa and not is_secured:
            found.append(Finding("Actions", wording.NEEDS_TWO_FACTORS, wording.TWO_FACTORS_FIX))
        others = [role for role in guild.roles if not role.is_default() and not role.managed]
        if others and all(role > bot.top_role for role in others):
            found.append(Finding("Actions", wording.LOWEST_ROLE, wording.RANK_FIX))
        return found

    async def thread(self, beside: MessageRef, card: Card) -> str:
        """The bot is the member that it tells, so that nobody is disturbed."""
        async with self._calling_in(beside.community, beside.channel_id) as (channel, bot):
            thread = await open_thread(channel, card.title, bot, bot)
            try:
                sent = await tell_in(thread, bot, card)
                await sent.delete()
            finally:
                remark = await _put_away(thread)
        return remark

    async def file(self, community: Community, channel_id: str, file: Attachment) -> bytes:
        async with self._platform.calling():
            sent = await self._platform.messageable(channel_id).send(
                files=render_files([file]), allowed_mentions=discord.AllowedMentions.none()
            )
            try:
                shared = to_file(sent.attachments[0])
                return await self._platform.download(shared, limit=len(file.content))
            finally:
                await sent.delete()

    @asynccontextmanager
    async def _calling_in(
        self, community: Community, channel_id: str
    ) -> AsyncIterator[tuple[permissions.ServerChannel, discord.Member]]:
        async with self._platform.calling_in(community) as guild:
            channel = await guild.fetch_channel(snowflake(channel_id))
            yield channel, await guild.fetch_member(self._platform.account.id)


async def _put_away(thread: discord.Thread) -> str:
    try:
        await thread.delete()
    except discord.Forbidden:
        await thread.edit(archived=True)
        return wording.THREAD_STAYS
    return ""
