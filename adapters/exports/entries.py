"""What a format's reader finds, and the numbered, keyed rows that it becomes."""

import hashlib
import re
import unicodedata
from collections import Counter, OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from adapters.exports.times import EitherOrder
from core.chat.message import MAX_MESSAGE_CHARACTERS

_MAX_REPLY_DISTANCE = 10_000
# Databases refuse these, and JSON escapes can spell them.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}m")


@dataclass(frozen=True, kw_only=True)
class _Post:
    id: str = ""
    channel: str = ""
    author: str = ""
    is_bot: bool = False
    # Written by the platform: a join, a pin, a call.
    is_notice: bool = False
    # Its channel is named after a person.
    is_direct: bool = False
    # Its row or object as the file has it, unless that is a platform's own.
    record: Mapping[str, object] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Entry(_Post):
    # Where it is in its file, such as "line 3".
    place: str
    text: str
    file: str = ""
    sent_at: datetime | EitherOrder | None = None
    reply_to_id: str = ""
    reply_to_text: str = ""


@dataclass(frozen=True)
class Row(_Post):
    """Its `id` is as the file gives it, or else its position, counted from 1."""

    # Unique within the file even when ids repeat, and the same in every scan.
    key: str
    text: str
    sent_at: datetime | None
    # The text and author of the post that this one answers, where known.
    reply_to: str | None
    reply_to_author: str | None
    # Where in the file a date stands that could not be read.
    bad_date_at: str | None

    @property
    def channel_id(self) -> str:
        """Identifies its channel, which outlives the posts and so must name nobody."""
        return f"direct-{_digest(self.channel).hex()[:8]}" if self.is_direct else self.channel


@dataclass(frozen=True)
class BadRow:
    place: str
    # It holds no message text.
    reason: str
    id: str = ""

    @property
    def problem(self) -> str:
        return f"{self.place}: {self.reason}"


Entries = Iterator[Entry | BadRow]


def _is_copy(
    entry: Entry, channel: str, most: Counter[bytes], in_files: Counter[tuple[str, bytes]]
) -> bool:
    """Merged and overlapping exports hold some messages twice."""
    digest = _digest(channel, entry.id, entry.author, str(entry.sent_at), entry.text)
    nth = 1
    # With no id or exact time, a repeat within one file may well have been posted again.
    if not (entry.id or (isinstance(entry.sent_at, datetime) and entry.sent_at.microsecond)):
        nth = in_files[entry.file, digest] = in_files[entry.file, digest] + 1
    is_copy = nth <= most[digest]
    most[digest] += not is_copy
    return is_copy


def to_rows(entries: Entries, *, day_first: bool | None) -> Iterator[Row | BadRow]:
    repeats: Counter[bytes] = Counter()
    is_copy = partial(_is_copy, most=Counter(), in_files=Counter())
    recent: OrderedDict[tuple[str, str], tuple[str, str]] = OrderedDict()
    spellings: dict[str, str] = {}
    for position, entry in enumerate(entries, start=1):
        row_id = tidy(entry.id) or str(position)
        if isinstance(entry, Entry) and len(entry.text) > MAX_MESSAGE_CHARACTERS:
            reason = f"the message is over {MAX_MESSAGE_CHARACTERS:,} characters"
            entry = BadRow(entry.place, reason)
        if isinstance(entry, BadRow):
            yield replace(entry, id=row_id)
            continue
        channel, text = tidy(entry.channel), tidy(entry.text)
        # A channel keeps its first spelling, however its capitals and accents are typed later.
        channel = spellings.setdefault(unicodedata.normalize("NFKC", channel).casefold(), channel)
        if entry.sent_at and is_copy(entry, channel):
            continue
        digest = _digest(channel, row_id, text)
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
            is_direct=entry.is_direct and bool(channel),
            record=entry.record,
            bad_date_at=entry.place if written and not time else None,
        )
        recent[channel, row_id] = tidy(entry.author), text
        if len(recent) > _MAX_REPLY_DISTANCE:
            recent.popitem(last=False)


def _digest(*parts: str) -> bytes:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).digest()[:10]


def tidy(text: str) -> str:
    return _UNSTORABLE.sub("", _COLOUR_CODE.sub("", text)).strip()
