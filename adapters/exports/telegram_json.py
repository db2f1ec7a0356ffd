"""A message as Telegram Desktop exports it."""

from collections.abc import Mapping

from adapters.exports.columns import kind_of
from adapters.exports.entries import Entry
from adapters.exports.times import as_time
from adapters.exports.values import as_list, as_object, as_text


def is_message(record: Mapping[str, object]) -> bool:
    is_telegrams = not record.keys().isdisjoint(("from_id", "actor_id", "text_entities"))
    return is_telegrams and kind_of(record) in ("message", "service")


def to_entry(place: str, message: Mapping[str, object], channel: str, is_direct: bool) -> Entry:
    text, poll = message.get("text"), as_object(message.get("poll"))
    # Text with any bold word or link in it comes in pieces.
    pieces = (as_text(as_object(each).get("text", each)) for each in as_list(text) or [text])
    answers = (as_object(answer).get("text") for answer in as_list(poll.get("answers")))
    parts = ("".join(pieces), *map(as_text, (poll.get("question"), *answers)))
    return Entry(
        place,
        "\n\n".join(filter(None, parts)),
        id=as_text(message.get("id")),
        channel=channel,
        is_direct=is_direct,
        author=as_text(message.get("from") or message.get("from_id")),
        # `date` is in the exporter's own time zone.
        sent_at=as_time(message.get("date_unixtime") or message.get("date")),
        is_notice=kind_of(message) == "service",
        reply_to_id=as_text(message.get("reply_to_message_id")),
    )
