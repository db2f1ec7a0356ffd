"""Finds the text and its metadata among a table's columns or a JSON object's keys."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from adapters.exports.entries import BadRow, Entry
from adapters.exports.times import as_time
from adapters.exports.values import as_flag, as_id, as_name, as_object, as_text, is_rounded
from core.errors import InputError

_TEXT_NAMES = (
    *("text", "content", "message", "body", "messagetext", "messagecontent", "messagebody"),
    *("msg", "messages", "contents", "post", "comment", "tweet", "tweettext", "fulltext"),
)
_TITLE_NAMES = ("title", "subject", "headline")
_METADATA = {
    "id": ("id", "messageid", "msgid", "postid", "commentid", "tweetid"),
    "channel": ("channel", "channelname", "room", "channelid"),
    "author": ("author", "authorname", "username", "user", "sender", "from", "name", "authorid"),
    "sent_at": ("sentat", "timestamp", "createdat", "datetime", "date", "time", "ts"),
    "is_bot": ("isbot", "bot"),
    "reply_to": ("replyto", "replytoid", "inreplyto", "parentid"),
}
_KNOWN = frozenset(_TEXT_NAMES).union(*_METADATA.values())
_LETTER = re.compile(r"[^\W\d]")
_TWO_WORDS = re.compile(r"[^\W\d]\W?\s+[^\W\d]")
_THREE_WORDS = re.compile(r"[^\W\d]\W?\s+[^\W\d]\S*\s+[^\W\d]")
_MAX_NAME_WORDS = 3
SAMPLE_RECORDS = 100


class ColumnError(InputError):
    """The user must say which of these columns holds the text."""

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = names


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """Make "Message Text" and "message_text" the same name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def kind_of(record: Mapping[str, object], key: str = "type") -> str:
    return plain(as_text(record.get(key)))


def count_known(names: Sequence[str], column: str | None) -> int:
    return sum(plain(name) in _KNOWN or is_named(name, column) for name in names)


def names_text(names: Sequence[str], column: str | None) -> bool:
    return any(plain(name) in _TEXT_NAMES or is_named(name, column) for name in names)


def is_named(name: str, column: str | None) -> bool:
    return column is not None and (plain(name) or name) == (plain(column) or column)


def choose_text_columns(
    names: Sequence[str], sample: Sequence[Mapping[str, object]], column: str | None
) -> list[str]:
    """The column asked for, or else the only one that may hold the post, after its title's."""
    listed = ", ".join(repr(name[:30]) for name in names[:12])
    if column is not None:
        for name in sorted(names, key=lambda name: name != column):
            if is_named(name, column):
                return [name]
        raise ColumnError(f"there is no column {column!r}: give --column one of {listed}", names)

    def holding(pattern: re.Pattern[str], among: Iterable[str]) -> list[str]:
        return [it for it in among if any(pattern.search(as_text(row.get(it))) for row in sample)]

    def variety(columns: Sequence[str]) -> int:
        filled = (row for row in sample if row.get(columns[0]))
        return len({tuple(as_text(row.get(name)) for name in columns) for row in filled})

    titles = holding(_TWO_WORDS, (name for name in names if plain(name) in _TITLE_NAMES))
    named = [name for name in names if plain(name) in _TEXT_NAMES]
    # A long name is more likely the first message of a file without a header.
    others = [name for name in names if 0 < len(name.split()) <= _MAX_NAME_WORDS]
    others = [name for name in others if plain(name) not in _KNOWN and name not in titles]
    bodies = holding(_LETTER, named) or named[:1]
    if not holding(_THREE_WORDS, bodies):
        bodies += holding(_THREE_WORDS if bodies else _TWO_WORDS, others)
    chosen = titles + bodies
    # A title over several posts is their thread's, and somebody else wrote it.
    if (
        not chosen
        or len(bodies) > 1
        or any(variety([it]) < variety([it, *bodies]) for it in titles)
    ):
        problem = f"cannot tell which column holds the text: give --column one of {listed}"
        raise ColumnError(problem, names)
    return chosen


def to_entry(place: str, record: Mapping[str, object], columns: Sequence[str]) -> Entry | BadRow:
    cells = {plain(name): value for name, value in record.items()}
    found = {
        field: next((cells[name] for name in names if name in cells), None)
        for field, names in _METADATA.items()
    }
    row_id = as_id(found["id"])
    parts = [record.get(it, cells.get(plain(it))) for it in columns if plain(it) in cells]
    if not parts:
        return BadRow(place, f"{columns[-1]!r} is missing", row_id)
    if any(isinstance(part, list | dict | bool) for part in parts):
        return BadRow(place, f"{columns[-1]!r} is not text", row_id)
    reply_to = as_id(found["reply_to"])
    return Entry(
        place,
        "\n\n".join(as_text(part).strip() for part in parts),
        id=row_id,
        record=record,
        channel=as_name(found["channel"]),
        author=as_name(found["author"]),
        sent_at=as_time(found["sent_at"]),
        is_bot=as_flag(found["is_bot"] or as_object(found["author"]).get("bot")),
        # Many posts share a rounded id.
        reply_to_id="" if is_rounded(reply_to) else reply_to,
        reply_to_text=reply_to if " " in reply_to else "",
    )
