"""discord.py's objects as the core's values."""

from contextlib import suppress

import discord

from adapters.post_text import discord_text
from core.chat.message import Community, Member, Message, MessageRef, SharedFile
from core.errors import RefusedError

NAME = "discord"

_Post = discord.Message | discord.MessageSnapshot


def snowflake(stored_id: str) -> int:
    if not (stored_id.isascii() and stored_id.isdigit()):
        raise RefusedError("That is not a Discord id.")
    return int(stored_id)


def to_community(guild_id: int) -> Community:
    return Community(NAME, str(guild_id))


def to_ref(guild_id: int, channel_id: int, message_id: int) -> MessageRef:
    return MessageRef(to_community(guild_id), str(channel_id), str(message_id))


def to_member(user: discord.User | discord.Member, *, is_webhook: bool = False) -> Member:
    if not isinstance(user, discord.Member):
        return Member(str(user.id), user.display_name, is_bot=user.bot or is_webhook)
    # An interaction states the member's permissions; elsewhere they follow from the roles.
    permissions = user.resolved_permissions or user.guild_permissions
    roles = [role for role in reversed(user.roles) if not role.is_default()]
    return Member(
        str(user.id),
        user.display_name,
        group_ids=frozenset(str(role.id) for role in roles),
        is_admin=permissions.manage_guild or permissions.administrator,
        is_bot=user.bot,
        group_names=tuple(role.name for role in roles),
        joined_at=user.joined_at,
    )


def text_of(message: discord.Message, channel: object = None) -> str:
    """A thread's name counts as part of the post that opens it."""
    is_opening = isinstance(channel, discord.Thread) and (
        message.id == channel.id or message.type is discord.MessageType.thread_starter_message
    )
    payload = _payload(message) | {
        "poll": message.poll and _poll(message.poll),
        "message_snapshots": [{"message": _payload(it)} for it in message.message_snapshots],
    }
    return discord_text(payload, getattr(channel, "name", "") if is_opening else "")


def _payload(post: _Post) -> dict[str, object]:
    """discord.py does not keep the JSON that it was sent."""
    return {
        "content": post.content,
        "attachments": [{"description": each.description} for each in post.attachments],
        "embeds": [embed.to_dict() for embed in post.embeds],
    }


def _poll(poll: discord.Poll) -> dict[str, object]:
    answers = [{"poll_media": {"text": answer.text}} for answer in poll.answers]
    # discord.py fails on a question with no text.
    return {"question": {"text": getattr(poll, "question", "")}, "answers": answers}


def to_file(attachment: discord.Attachment) -> SharedFile:
    name = attachment.filename
    return SharedFile(name, attachment.size, attachment.url, is_paste=name == "message.txt")


def to_message(message: discord.Message, guild_id: int, channel: object) -> Message:
    """`channel` is the one that it is in, if that is known."""
    # Forwards and crossposts have references too, to posts in other channels.
    answered = message.reference if message.type is discord.MessageType.reply else None
    quoted = answered.resolved if answered else None
    posts: list[_Post] = [message, *message.message_snapshots]
    embeds = (embed for post in posts for embed in post.embeds)
    return Message(
        ref=to_ref(guild_id, message.channel.id, message.id),
        author=to_member(message.author, is_webhook=message.webhook_id is not None),
        text=text_of(message, channel),
        sent_at=message.created_at,
        edited_at=message.edited_at,
        parent_channel_id=str(channel.parent_id) if isinstance(channel, discord.Thread) else None,
        reply_to_id=str(answered.message_id) if answered and answered.message_id else None,
        reply_to_author_id=str(quoted.author.id) if isinstance(quoted, discord.Message) else None,
        files=tuple(to_file(attachment) for post in posts for attachment in post.attachments),
        previews=tuple(text for it in embeds for text in (it.title, it.description) if text),
    )


async def load_author(message: discord.Message, guild: discord.Guild) -> None:
    """Add the author's roles and nickname, which only gateway events carry."""
    if message.webhook_id is None:
        # An author who has left stays a plain user.
        with suppress(discord.NotFound):
            message.author = await guild.fetch_member(message.author.id)
