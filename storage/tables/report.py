"""What the weekly report keeps. The figures themselves are counted afresh each time."""

from datetime import date, datetime

from sqlmodel import Field

from storage.columns import Moment
from storage.tables.base import KeyedByCommunity, owned_by_community


class WeeklyReport(KeyedByCommunity, table=True):
    """How far the posting of one week's report has got."""

    __tablename__ = "weekly_reports"
    __table_args__ = (owned_by_community(),)

    monday: date = Field(primary_key=True)
    # A channel without a card id records a send whose fate is not known.
    channel_id: str | None = None
    card_id: str | None = None
    # Set before the upload, the last step, because files cannot be looked for afterwards.
    is_finished: bool = False
    retry_at: datetime | None = Field(default=None, sa_type=Moment)


class ChannelName(KeyedByCommunity, table=True):
    """The last name seen, for a deleted channel and for reports made without a connection."""

    __tablename__ = "channel_names"
    __table_args__ = (owned_by_community(),)

    channel_id: str = Field(primary_key=True)
    name: str
