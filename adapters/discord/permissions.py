"""Who may do what in a channel, worked out from fresh REST data."""

import discord

from core.chat.platform import Channel, Power

ServerChannel = discord.abc.GuildChannel | discord.Thread

# What the invite link asks for.
REQUIRED = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    create_private_threads=True,
)
# What a second link adds, for a server that turns actions on.
FOR_ACTIONS = discord.Permissions(
    manage_messages=True,
    moderate_members=True,
    ban_members=True,
    manage_channels=True,
    manage_threads=True,
)
IN_A_PRIVATE_THREAD = discord.Permissions(
    view_channel=True, create_private_threads=True, send_messages_in_threads=True, embed_links=True
)
IN_A_WATCHED_CHANNEL = REQUIRED & ~discord.Permissions(attach_files=True)
# Where the server's settings and discord.py differ.
_NAMES = {
    "read_messages": "View Channels",
    "send_messages_in_threads": "Send Messages in Threads",
    "moderate_members": "Timeout Members",
}


def lacking(
    channel: discord.abc.GuildChannel, member: discord.Member, needed: discord.Permissions
) -> str:
    """Those that the member lacks there, by the names in the server's settings."""
    missing = needed & ~_granted(channel, member)
    names = (_NAMES.get(name, name.replace("_", " ").title()) for name, is_set in missing if is_set)
    return ", ".join(names)


async def describe(channel: ServerChannel, bot: discord.Member) -> Channel | None:
    """None when the bot cannot see the channel."""
    home = await home_of(channel)
    granted = _granted(home, bot)
    if not granted.view_channel:
        return None
    # A voice channel's chat is read only by those who may enter it.
    may_enter = granted.connect or not isinstance(home, discord.channel.VocalGuildChannel)
    is_hidden = not _granted(home, channel.guild.default_role).view_channel
    return Channel(
        id=str(channel.id),
        name=channel.name,
        is_private=is_hidden or channel.type is discord.ChannelType.private_thread,
        is_external=False,
        bot_can_read=granted.read_message_history and may_enter,
        bot_can_post=granted.embed_links and await _may_write(channel, bot, granted),
    )


async def may_post(channel: ServerChannel, member: discord.Member) -> bool:
    # A pending member has not yet accepted the server's rules.
    if member.pending:
        return False
    return await _may_write(channel, member, _granted(await home_of(channel), member))


async def has_power_in(channel: ServerChannel, member: discord.Member, power: Power) -> bool:
    granted = _granted(await home_of(channel), member)
    if power is Power.DELETE:
        return granted.manage_messages
    is_thread = isinstance(channel, discord.Thread)
    return granted.manage_threads if is_thread else granted.manage_channels


def has_power_over(over: discord.Member | None, member: discord.Member, power: Power) -> bool:
    granted = member.guild_permissions
    has_permission = granted.ban_members if power is Power.BAN else granted.moderate_members
    outranks = over is None or (
        not over.guild_permissions.administrator
        and (member.id == member.guild.owner_id or member.top_role > over.top_role)
    )
    return outranks and has_permission and not member.is_timed_out()


async def has_rules_for(
    channel: ServerChannel, member: discord.Member, bot: discord.Member
) -> bool | None:
    home = await home_of(channel)
    if getattr(channel, "slowmode_delay", 0) and not _granted(home, member).bypass_slowmode:
        return True
    if member.guild_permissions.manage_guild:
        return False
    if not bot.guild_permissions.manage_guild:
        # The rules themselves are shown only to those who can change them.
        return True if "AUTO_MODERATION" in channel.guild.features else None
    roles = {role.id for role in member.roles}
    return any(
        rule.enabled
        and rule.event_type is discord.AutoModRuleEventType.message_send
        and rule.exempt_channel_ids.isdisjoint({channel.id, home.id})
        and rule.exempt_role_ids.isdisjoint(roles)
        for rule in await channel.guild.fetch_automod_rules()
    )


async def home_of(channel: ServerChannel) -> discord.abc.GuildChannel:
    """The channel whose permissions apply: a thread has none of its own."""
    if isinstance(channel, discord.Thread):
        return await home_of(await channel.guild.fetch_channel(channel.parent_id))
    return channel


def _granted(
    home: discord.abc.GuildChannel, who: discord.Member | discord.Role
) -> discord.Permissions:
    # The base method covers timeouts. The subclasses' also drop Embed Links wherever Send
    # Messages is missing, which is wrong for the channel's threads.
    return discord.abc.GuildChannel.permissions_for(home, who)


async def _may_write(
    channel: ServerChannel, member: discord.Member, granted: discord.Permissions
) -> bool:
    if not granted.view_channel:
        return False
    if not isinstance(channel, discord.Thread):
        return granted.send_messages and isinstance(channel, discord.abc.Messageable)
    if not granted.send_messages_in_threads:
        return False
    if granted.manage_threads:
        return True
    return not channel.locked and (not channel.is_private() or await _is_in(channel, member))


async def _is_in(thread: discord.Thread, member: discord.Member) -> bool:
    try:
        await thread.fetch_member(member.id)
    except discord.NotFound:
        return False
    return True
