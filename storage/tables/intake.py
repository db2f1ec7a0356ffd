"""What is kept of a message that is not a case."""

from datetime import date, datetime
from enum import StrEnum
from typing import Any, Self

from sqlalchemy import ColumnElement, Index, UniqueConstraint
from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field, col

from core.chat.message import Message, MessageRef
from storage.columns import MemberText, Moment, one_of
from storage.tables.base import (
    IDS_NEVER_REUSED,
    PENDING_LIFETIME,
    KeyedByCommunity,
    Numbered,
    is_not,
    is_set,
    owned_by_community,
)


class Outcome(StrEnum):
    WAITING = "waiting"
    # A bot's or an exempt post, one with no words to score, or one deleted before its turn.
    SKIPPED = "skipped"
    SCREENED = "screened"
    SCORED = "scored"
    FLAGGED = "flagged"
    FAILED = "failed"
    # Never scored: the backlog was full, or it expired while waiting.
    SHED = "shed"


class Receipt(KeyedByCommunity, table=True):
    """Proof that a message was seen. It has no author and no text.

    A file can be scanned again at any time, so its receipts name their message by a hash, and
    lose only their score when they expire.
    """

    __tablename__ = "receipts"
    __table_args__ = (owned_by_community(),)

    channel_id: str = Field(primary_key=True)
    message_id: str = Field(primary_key=True)
    home_channel_id: str
    day: date
    revision: int = 1
    edited_at: datetime | None = Field(default=None, sa_type=Moment)
    text_hash: str
    outcome: Outcome = Field(sa_type=one_of(Outcome))
    x: float | None = None
    y: float | None = None
    # It was flagged for a reason that no threshold changes.
    is_always_flagged: bool = False
    scorer: str | None = None
    # Its case has expired or been erased, and no scan may open another.
    is_closed: bool = False
    expires_at: datetime | None = Field(default=None, sa_type=Moment, index=True)


class ErasedAuthor(KeyedByCommunity, table=True):
    """The file still holds what they wrote, and no scan may store it again."""

    __tablename__ = "erased_authors"
    __table_args__ = (owned_by_community(),)

    author_hash: str = Field(primary_key=True)
    erased_at: datetime = Field(sa_type=Moment)


class PostData(Numbered):
    """One revision of a message."""

    channel_id: str
    message_id: str
    home_channel_id: str
    thread_id: str | None = None
    revision: int
    author_id: str | None
    author_name: str | None = Field(sa_type=MemberText)
    sent_at: datetime = Field(sa_type=Moment)
    # Who wrote the post that this one answers, so that erasure can find its quote.
    reply_to_author_id: str | None = None

    @classmethod
    def of_message(cls, message: Message, **more: Any) -> Self:
        ref = message.ref
        columns: dict[str, Any] = {
            "platform": ref.community.platform,
            "community_id": ref.community.id,
            "channel_id": ref.channel_id,
            "message_id": ref.id,
            "home_channel_id": message.home_channel_id,
            "thread_id": message.thread_id,
            "author_id": message.author.id,
            "author_name": message.author.name,
            "sent_at": message.sent_at,
            "text": message.text,
        }
        return cls(**columns | more)

    @classmethod
    def is_at(cls, ref: MessageRef) -> ColumnElement[bool]:
        return (col(cls.channel_id) == ref.channel_id) & (col(cls.message_id) == ref.id)

    @classmethod
    def is_in(cls, channel_id: str) -> ColumnElement[bool]:
        """In that channel, or in one of its threads."""
        return (col(cls.channel_id) == channel_id) | (col(cls.home_channel_id) == channel_id)

    @property
    def ref(self) -> MessageRef:
        return MessageRef(self.community, self.channel_id, self.message_id)


class PendingPost(PostData, table=True):
    """A message that waits for the language model. An edit replaces the row."""

    __tablename__ = "pending_posts"
    __table_args__ = (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "channel_id", "message_id"),
        IDS_NEVER_REUSED,
    )

    text: str = Field(sa_type=MemberText)
    reply_to_id: str | None = None
    # It has the encoder's verdict, and waits a few seconds at most for a second opinion.
    is_only_in_doubt: bool = False
    # Why scoring failed. The sweep leaves such a post alone.
    failure: str | None = None
    expires_at: datetime = Field(sa_type=Moment, index=True)

    @property
    def arrived_at(self) -> datetime:
        return self.expires_at - PENDING_LIFETIME

    @hybrid_property
    def needs_score(self) -> bool:
        return is_not(is_set(self.failure))


class Pointer(Numbered, table=True):
    """A member who posted politics where it is not wanted. The row goes when they are told."""

    __tablename__ = "pointers"
    __table_args__ = (owned_by_community(), IDS_NEVER_REUSED)

    channel_id: str
    message_id: str
    thread_id: str | None = None
    member_id: str
    politics_channel_id: str
    expires_at: datetime = Field(sa_type=Moment)


class DailyCount(KeyedByCommunity, table=True):
    """Each message is counted once, under the day it was sent and its latest outcome."""

    __tablename__ = "daily_counts"
    __table_args__ = (
        owned_by_community(),
        Index(
            "ix_daily_counts_by_channel",
            *("platform", "community_id", "channel_id", "outcome", "day", "messages"),
        ),
    )

    day: date = Field(primary_key=True)
    channel_id: str = Field(primary_key=True)
    outcome: Outcome = Field(primary_key=True, sa_type=one_of(Outcome))
    messages: int = 0
