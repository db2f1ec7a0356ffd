"""A community's settings and allowed texts, its members' choices, its audit log and its notices."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index, event
from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field

from core.clock import now
from storage.columns import MemberText, Moment, RowId, one_of
from storage.tables.base import (
    IDS_NEVER_REUSED,
    KeyedByCommunity,
    Numbered,
    Versioned,
    is_ahead,
    is_among,
    is_not,
    is_set,
    owned_by_community,
)


class Configurable(KeyedByCommunity):
    # By the names of `Policy`'s fields. What is left out is inherited.
    chosen: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)

    def choose(self, **values: object) -> None:
        """None goes back to inheriting."""
        self.chosen = {name: v for name, v in (self.chosen | values).items() if v is not None}


class CommunitySettings(Configurable, table=True):
    """Deleting this row deletes everything else that the community owns."""

    __tablename__ = "communities"

    review_channel_id: str | None = None
    created_at: datetime = Field(default_factory=now, sa_type=Moment)
    removed_at: datetime | None = Field(default=None, sa_type=Moment)
    # Of a file: its last scan is under way, or was interrupted.
    is_scan_unfinished: bool | None = None


class ChannelSettings(Configurable, table=True):
    __tablename__ = "channels"
    __table_args__ = (owned_by_community(),)

    channel_id: str = Field(primary_key=True)
    watched: bool = False
    # Picked, but not watched until an admin confirms that reviewers may see its text.
    awaits_confirmation: bool | None = None
    # An admin confirmed watching it while it was shared with another organisation.
    shared_allowed: bool | None = None
    # Both are set while it is watched. The catch-up starts from the second.
    watched_since: datetime | None = Field(default=None, sa_type=Moment)
    read_until: datetime | None = Field(default=None, sa_type=Moment)


@event.listens_for(ChannelSettings, "before_insert")
@event.listens_for(ChannelSettings, "before_update")
def _start_reading_now(_mapper: object, _connection: object, row: ChannelSettings) -> None:
    """However a channel comes to be watched, nothing from before then is read."""
    if not row.watched:
        row.watched_since = row.read_until = None
    elif row.watched_since is None:
        row.watched_since = row.read_until = now()


class MemberChoice(KeyedByCommunity, table=True):
    """A member who has not chosen has no row."""

    __tablename__ = "members"
    __table_args__ = (owned_by_community(),)

    member_id: str = Field(primary_key=True)
    wants_messages: bool


class ThrottledUse(Numbered, table=True):
    """One use of something limited. It goes when it no longer counts against the limit."""

    __tablename__ = "throttled_uses"
    __table_args__ = (owned_by_community(),)

    # A keyed hash of the member and of what they used.
    key: str = Field(index=True)
    expires_at: datetime = Field(sa_type=Moment, index=True)


class AllowedText(KeyedByCommunity, table=True):
    """A text that moderators said not to flag again, as a keyed hash."""

    __tablename__ = "allowed_texts"
    __table_args__ = (owned_by_community(),)

    text_hash: str = Field(primary_key=True)
    expires_at: datetime = Field(sa_type=Moment)


class AuditEntry(Numbered, table=True):
    __tablename__ = "audit_log"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id", "id"),
        IDS_NEVER_REUSED,
    )

    at: datetime = Field(default_factory=now, sa_type=Moment, index=True)
    # Null when the bot or the operator acted, or the member has since been erased.
    actor_id: str | None = None
    actor_name: str | None = Field(default=None, sa_type=MemberText)
    action: str
    case_id: int | None = Field(default=None, sa_type=RowId)
    channel_id: str | None = None
    detail: str | None = Field(default=None, sa_type=MemberText)


class Topic(StrEnum):
    PROVIDER = "provider"
    BUDGET = "budget"
    SHEDDING = "shedding"
    UNANSWERED = "unanswered"


class Notice(Versioned, table=True):
    """One incident, and its one card in the review channel. It holds nothing of a member's."""

    __tablename__ = "notices"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id"),
        IDS_NEVER_REUSED,
    )

    topic: Topic = Field(sa_type=one_of(Topic))
    detail: str = ""
    # How many things the incident has cost.
    losses: int = 0
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)
    # Null while nobody can tell.
    ends_at: datetime | None = Field(default=None, sa_type=Moment)

    @property
    def card_key(self) -> str:
        return f"notice-{self.id}-{int(self.opened_at.timestamp())}"

    @hybrid_property
    def is_open(self) -> bool:
        return is_not(is_set(self.ends_at)) | is_ahead(self.ends_at)

    @hybrid_property
    def stops_work(self) -> bool:
        return self.is_open & is_among(self.topic, (Topic.PROVIDER, Topic.BUDGET))
