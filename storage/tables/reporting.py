"""What the weekly report keeps. It names no member."""

from datetime import date, datetime

from sqlalchemy import BigInteger
from sqlmodel import Field

from storage.columns import Moment
from storage.tables.base import KeyedByCommunity, Posted, owned_by_community


class DailyUsage(KeyedByCommunity, table=True):
    __tablename__ = "daily_usage"
    __table_args__ = (owned_by_community(),)

    day: date = Field(primary_key=True)
    model: str = Field(primary_key=True)
    calls: int = 0
    input_tokens: int = Field(default=0, sa_type=BigInteger)
    output_tokens: int = Field(default=0, sa_type=BigInteger)
    # Covers only the calls that had a price.
    cost_usd: float = 0.0
    unpriced_calls: int = 0
    unpriced_tokens: int = Field(default=0, sa_type=BigInteger)


class ExpiredRequests(KeyedByCommunity, table=True):
    """How many `/neutralize` requests ran out unanswered, by the community's own day."""

    __tablename__ = "expired_requests"
    __table_args__ = (owned_by_community(),)

    day: date = Field(primary_key=True)
    requests: int = 0


class WeeklyReport(KeyedByCommunity, Posted, table=True):
    """How far the posting of one week's report has got."""

    __tablename__ = "weekly_reports"
    __table_args__ = (owned_by_community(),)

    monday: date = Field(primary_key=True)
    # Set before the upload, the last step, because files cannot be looked for afterwards.
    is_finished: bool = False
    retry_at: datetime | None = Field(default=None, sa_type=Moment)

    @property
    def card_key(self) -> str:
        return f"report-{self.monday}"


class ChannelName(KeyedByCommunity, table=True):
    """The last name seen, for a deleted channel and for reports made without a connection."""

    __tablename__ = "channel_names"
    __table_args__ = (owned_by_community(),)

    channel_id: str = Field(primary_key=True)
    name: str
