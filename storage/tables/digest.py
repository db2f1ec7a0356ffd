"""One card that stands for many cases."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field

from storage.columns import Moment, RowId, now
from storage.tables.base import IDS_NEVER_REUSED, CommunityData, owned_by_community


class Digest(CommunityData, table=True):
    """It holds no text and no version: it is drawn again whenever one of its cases changes."""

    __tablename__ = "digests"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id", "opened_at"),
        IDS_NEVER_REUSED,
    )

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    home_channel_id: str
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)
    # A channel without a card id records a send whose fate is not known.
    card_channel_id: str | None = None
    card_id: str | None = None
