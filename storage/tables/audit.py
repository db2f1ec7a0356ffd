"""Who decided or changed what."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field

from storage.columns import MemberText, Moment, RowId, now
from storage.tables.base import IDS_NEVER_REUSED, CommunityData, owned_by_community


class AuditEntry(CommunityData, table=True):
    __tablename__ = "audit_log"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id", "id"),
        IDS_NEVER_REUSED,
    )

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    at: datetime = Field(default_factory=now, sa_type=Moment, index=True)
    # Null when the bot or the operator acted, or the member has since been erased.
    actor_id: str | None = None
    actor_name: str | None = Field(default=None, sa_type=MemberText)
    action: str
    case_id: int | None = Field(default=None, sa_type=RowId)
    channel_id: str | None = None
    detail: str | None = Field(default=None, sa_type=MemberText)
