"""A private thread, in which the bot tells one member something without a direct message."""

from contextlib import suppress

import discord

from adapters.discord import permissions
from adapters.discord.cards import render_card
from adapters.discord.text import label
from core.chat.card import Card
from core.errors import RefusedError

_NAME_LIMIT = 100


async def open_thread(
    channel: permissions.ServerChannel, title: str, bot: discord.Member, member: discord.Member
) -> discord.Thread:
    """The invite does not let the bot delete a thread, so it opens none that would be of no use."""
    channel = await permissions.home_of(channel)
    if not isinstance(channel, discord.TextChannel) or channel.is_news():
        raise RefusedError("Discord has private threads only in text channels.")
    if lacking := permissions.lacking(channel, bot, permissions.IN_A_PRIVATE_THREAD):
        raise RefusedError(f"For a private thread there, the bot lacks {lacking}.")
    if not channel.permissions_for(member).view_channel:
        raise RefusedError("The member can no longer see that channel.")
    # Only a moderator can add somebody to a thread that is closed to invitations.
    return await channel.create_thread(
        name=label(title, _NAME_LIMIT), invitable=True, auto_archive_duration=1440
    )


async def tell_in(thread: discord.Thread, member: discord.Member, card: Card) -> discord.Message:
    sent = await thread.send(**render_card(card))
    await thread.add_user(member)
    # So that they cannot bring others in. Discord promises this only with Manage Threads.
    with suppress(discord.HTTPException):
        await thread.edit(invitable=False)
    return sent
