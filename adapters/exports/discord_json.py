"""A message as DiscordChatExporter writes it in JSON."""

from collections.abc import Mapping

from adapters.exports.entries import Entry, Unreadable
from adapters.exports.times import as_time
from adapters.exports.values import as_flag, as_name, as_object, as_text

# The exporter writes a type that it has no name for as Discord's number.
_WRITTEN_TYPES = ("", "Default", "Reply", "0", "19", "20", "23")


def is_message(record: Mapping[str, object]) -> bool:
    return "content" in record and "isBot" in as_object(record.get("author"))


def to_entry(place: str, message: Mapping[str, object], channel: str) -> Entry | Unreadable:
    message_id = as_text(message.get("id"))
    content = message.get("content")
    if not isinstance(content, str):
        return Unreadable(place, "'content' is missing or is not text", message_id)
    forwarded = as_text(as_object(message.get("forwardedMessage")).get("content"))
    author = as_object(message.get("author"))
    return Entry(
        place,
        "\n".join(filter(None, (content, forwarded))),
        id=message_id,
        channel=channel,
        author=as_name(author),
        sent_at=as_time(message.get("timestamp")),
        is_bot=as_flag(author.get("isBot")),
        is_notice=as_text(message.get("type")) not in _WRITTEN_TYPES,
        reply_to_id=""
        if forwarded
        else as_text(as_object(message.get("reference")).get("messageId")),
    )
