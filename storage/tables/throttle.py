"""What rate limits and cooldowns remember."""

from datetime import datetime

from sqlmodel import Field

from storage.columns import Moment, RowId
from storage.tables.base import CommunityData, owned_by_community


class ThrottledUse(CommunityData, table=True):
    """One use of something limited. It goes when it no longer counts against the limit."""

    __tablename__ = "throttled_uses"
    __table_args__ = (owned_by_community(),)

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    # A keyed hash of the member and of what they used.
    key: str = Field(index=True)
    expires_at: datetime = Field(sa_type=Moment, index=True)
