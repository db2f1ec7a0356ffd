"""What a community's admins have chosen."""

from datetime import datetime

from sqlmodel import Field

from storage.columns import Moment, now
from storage.tables.base import KeyedByCommunity, owned_by_community


class CommunitySettings(KeyedByCommunity, table=True):
    """Deleting this row deletes everything else that the community owns."""

    __tablename__ = "communities"

    review_channel_id: str | None = None
    created_at: datetime = Field(default_factory=now, sa_type=Moment)
    removed_at: datetime | None = Field(default=None, sa_type=Moment)


class ChannelSettings(KeyedByCommunity, table=True):
    __tablename__ = "channels"
    __table_args__ = (owned_by_community(),)

    channel_id: str = Field(primary_key=True)
    watched: bool = False
