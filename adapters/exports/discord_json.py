"""A message as DiscordChatExporter, or Discord's own API, writes it in JSON."""

from collections.abc import Mapping

from adapters.exports.columns import kind_of
from adapters.exports.entries import BadRow, Entry
from adapters.exports.times import as_time
from adapters.exports.values import as_flag, as_name, as_object, as_text
from adapters.post_text import discord_text

# The exporter writes a type that it has no name for as Discord's number.
_WRITTEN_TYPES = ("", "default", "reply", "0", "19", "20", "23")


def is_message(record: Mapping[str, object]) -> bool:
    is_from_the_api = "channel_id" in record and "attachments" in record
    return "content" in record and ("isBot" in as_object(record.get("author")) or is_from_the_api)


def to_entry(
    place: str, message: Mapping[str, object], channel: str, channel_id: str, is_direct: bool
) -> Entry | BadRow:
    message_id = as_text(message.get("id"))
    if not isinstance(message.get("content"), str):
        return BadRow(place, "'content' is missing or is not text", message_id)
    if forwarded := message.get("forwardedMessage"):
        message = {**message, "message_snapshots": [{"message": forwarded}]}
    author = as_object(message.get("author"))
    answered = as_object(message.get("reference")).get("messageId") or as_object(
        message.get("message_reference")
    ).get("message_id")
    # A forum post has the id of its thread, whose name is its title.
    title = channel if message_id and message_id == channel_id else ""
    return Entry(
        place,
        discord_text(message, title),
        id=message_id,
        channel=channel or as_text(message.get("channel_id")),
        is_direct=is_direct,
        author=as_name(author),
        sent_at=as_time(message.get("timestamp")),
        is_bot=as_flag(author.get("isBot") or author.get("bot")),
        is_notice=kind_of(message) not in _WRITTEN_TYPES,
        reply_to_id="" if message.get("message_snapshots") else as_text(answered),
    )
