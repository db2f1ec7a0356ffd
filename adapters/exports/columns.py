"""Finds the text and its metadata among a table's columns or a JSON object's keys."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from adapters.exports.entries import Entry, Unreadable
from adapters.exports.times import as_time
from adapters.exports.values import as_flag, as_id, as_name, as_object, as_text
from core.errors import InputError

# The second tier counts only when no name of the first is present.
_TEXT_TIERS = (
    ("text", "content", "message", "body", "messagetext", "messagecontent", "messagebody"),
    ("msg", "messages", "contents", "post", "comment", "tweet", "tweettext", "fulltext"),
)
_METADATA = {
    "id": ("id", "messageid", "msgid", "postid", "commentid", "tweetid"),
    "channel": ("channel", "channelname", "room", "channelid"),
    "author": ("author", "authorname", "username", "user", "sender", "from", "name", "authorid"),
    "sent_at": ("sentat", "timestamp", "createdat", "datetime", "date", "time", "ts"),
    "is_bot": ("isbot", "bot"),
    "reply_to": ("replyto", "replytoid", "inreplyto", "parentid"),
}
_TEXT_NAMES = frozenset[str]().union(*_TEXT_TIERS)
_KNOWN = _TEXT_NAMES.union(*_METADATA.values())
_PROSE = re.compile(r"[^\W\d]\W? +[^\W\d]")
_MAX_NAME_WORDS = 3
SAMPLE_RECORDS = 100


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """Make "Message Text" and "message_text" the same name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def count_known(names: Sequence[str], column: str | None) -> int:
    return sum(plain(name) in _KNOWN or is_named(name, column) for name in names)


def names_text(names: Sequence[str], column: str | None) -> bool:
    return any(plain(name) in _TEXT_NAMES or is_named(name, column) for name in names)


def is_named(name: str, column: str | None) -> bool:
    return column is not None and (plain(name) or name) == (plain(column) or column)


def choose_text_column(
    names: Sequence[str], sample: Sequence[Mapping[str, object]], column: str | None
) -> str:
    """Take the column asked for, or the one named like text, or the only one with sentences."""
    listed = ", ".join(repr(name[:30]) for name in names[:12])
    if column is not None:
        for name in sorted(names, key=lambda name: name != column):
            if is_named(name, column):
                return name
        raise InputError(f"there is no column {column!r}: give --column one of {listed}")
    tiers = [[name for name in names if plain(name) in tier] for tier in _TEXT_TIERS]
    with_prose = [
        name
        for name in names
        # A long name is more likely the first message of a file without a header.
        if plain(name) not in _KNOWN and 0 < len(name.split()) <= _MAX_NAME_WORDS
        if any(_PROSE.search(as_text(record.get(name))) for record in sample)
    ]
    candidates = next(filter(None, tiers), with_prose)
    if len(candidates) != 1:
        raise InputError(f"cannot tell which column holds the text: give --column one of {listed}")
    return candidates[0]


def to_entry(place: str, record: Mapping[str, object], text_column: str) -> Entry | Unreadable:
    cells = {plain(name): value for name, value in record.items()}
    found = {
        field: next((cells[name] for name in names if name in cells), None)
        for field, names in _METADATA.items()
    }
    row_id = as_id(found["id"])
    if text_column not in record and plain(text_column) not in cells:
        return Unreadable(place, f"{text_column!r} is missing", row_id)
    text = record.get(text_column, cells.get(plain(text_column)))
    if isinstance(text, list | dict | bool):
        return Unreadable(place, f"{text_column!r} is not text", row_id)
    reply_to = as_id(found["reply_to"])
    return Entry(
        place,
        as_text(text),
        id=row_id,
        channel=as_name(found["channel"]),
        author=as_name(found["author"]),
        sent_at=as_time(found["sent_at"]),
        is_bot=as_flag(found["is_bot"] or as_object(found["author"]).get("bot")),
        reply_to_id=reply_to,
        reply_to_text=reply_to if " " in reply_to else "",
    )
