"""What reading an export gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Row:
    # As the file gives it, or else the position, counted from 1.
    id: str
    # Unique within the file even when ids repeat, and the same in every scan.
    key: str
    channel: str
    author: str
    text: str
    sent_at: datetime | None
    is_bot: bool
    # Written by the platform: a join, a pin, a call.
    is_notice: bool
    # The text of the post that this one answers, where known.
    reply_to: str | None
    reply_to_author: str | None = None
    # Where in the file a date stands that could not be read.
    bad_date_at: str | None = None


@dataclass(frozen=True)
class BadRow:
    id: str
    # One line that says where and what, and holds no message text.
    problem: str


@dataclass(frozen=True)
class Export:
    """A file of messages. Each iteration streams it again from the start."""

    # Identifies the file as a community: the same in every scan, also after the file has grown.
    name: str
    read: Callable[[], Iterator[Row | BadRow]]

    def __iter__(self) -> Iterator[Row | BadRow]:
        return self.read()
