"""Turns what a format's reader found into numbered, keyed rows."""

import hashlib
import re
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from adapters.exports.limits import MAX_REPLY_DISTANCE
from adapters.exports.rows import BadRow, Row
from adapters.exports.times import EitherOrder
from core.chat.message import MAX_MESSAGE_CHARACTERS

# Databases refuse these, and JSON escapes can spell them.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}m")


@dataclass(frozen=True)
class Entry:
    # Where it is in the file, such as "line 3".
    place: str
    text: str
    id: str = ""
    channel: str = ""
    author: str = ""
    sent_at: datetime | EitherOrder | None = None
    is_bot: bool = False
    is_notice: bool = False
    reply_to_id: str = ""
    reply_to_text: str = ""


@dataclass(frozen=True)
class Unreadable:
    place: str
    reason: str
    id: str = ""


Entries = Iterator[Entry | Unreadable]


def to_rows(
    entries: Iterable[Entry | Unreadable], *, day_first: bool | None
) -> Iterator[Row | BadRow]:
    repeats: Counter[bytes] = Counter()
    recent: OrderedDict[tuple[str, str], tuple[str, str]] = OrderedDict()
    for position, entry in enumerate(entries, start=1):
        row_id = tidy(entry.id) or str(position)
        if isinstance(entry, Entry) and len(entry.text) > MAX_MESSAGE_CHARACTERS:
            reason = f"the message is over {MAX_MESSAGE_CHARACTERS:,} characters"
            entry = Unreadable(entry.place, reason)
        if isinstance(entry, Unreadable):
            yield BadRow(row_id, f"{entry.place}: {entry.reason}")
            continue
        channel, text = tidy(entry.channel), tidy(entry.text)
        digest = hashlib.sha256(f"{channel}\0{row_id}\0{text}".encode()).digest()[:10]
        repeats[digest] += 1
        quoted, reply_to = recent.get((channel, entry.reply_to_id), ("", tidy(entry.reply_to_text)))
        written = entry.sent_at
        time = written.read(day_first) if isinstance(written, EitherOrder) else written
        yield Row(
            id=row_id,
            key=f"{row_id[:40]}-{digest.hex()}-{repeats[digest]}",
            channel=channel,
            author=tidy(entry.author),
            text=text,
            sent_at=time,
            is_bot=entry.is_bot,
            is_notice=entry.is_notice,
            reply_to=reply_to[:MAX_MESSAGE_CHARACTERS] or None,
            reply_to_author=quoted or None,
            bad_date_at=entry.place if written and not time else None,
        )
        recent[channel, row_id] = tidy(entry.author), text
        if len(recent) > MAX_REPLY_DISTANCE:
            recent.popitem(last=False)


def tidy(text: str) -> str:
    return _UNSTORABLE.sub("", _COLOUR_CODE.sub("", text)).strip()
