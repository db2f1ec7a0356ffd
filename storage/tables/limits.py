"""What budgets, the bound on the backlog and the moderators' notices keep."""

from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from storage.columns import Moment, RowId, now, one_of
from storage.tables.base import (
    IDS_NEVER_REUSED,
    CommunityData,
    KeyedByCommunity,
    Table,
    owned_by_community,
)


class DailySpending(Table, table=True):
    """The whole installation's, by the UTC day. Erasing a community gives none of it back."""

    __tablename__ = "daily_spending"

    day: date = Field(primary_key=True)
    tokens: int = Field(default=0, sa_type=BigInteger)
    # Covers only the calls that had a price.
    cost_usd: float = 0.0
    unpriced_tokens: int = Field(default=0, sa_type=BigInteger)


class ExpiredRequests(KeyedByCommunity, table=True):
    """How many `/neutralize` requests ran out unanswered, by the community's own day."""

    __tablename__ = "expired_requests"
    __table_args__ = (owned_by_community(),)

    day: date = Field(primary_key=True)
    requests: int = 0


class Topic(StrEnum):
    PROVIDER = "provider"
    BUDGET = "budget"
    SHEDDING = "shedding"
    UNANSWERED = "unanswered"


class Notice(CommunityData, table=True):
    """One incident, and its one card in the review channel. It holds nothing of a member's."""

    __tablename__ = "notices"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id"),
        IDS_NEVER_REUSED,
    )

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    topic: Topic = Field(sa_type=one_of(Topic))
    detail: str = ""
    # How many things the incident has cost.
    losses: int = 0
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)
    # Null while nobody can tell.
    ends_at: datetime | None = Field(default=None, sa_type=Moment)

    # As for a case's card.
    version: int = 0
    shown_version: int = 0
    card_channel_id: str | None = None
    card_id: str | None = None
    card_retry_at: datetime | None = Field(default=None, sa_type=Moment)

    @property
    def is_open(self) -> bool:
        return self.ends_at is None or self.ends_at > now()
