"""What every kind of request from a member has."""

from datetime import datetime
from typing import Self

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, Session, col
from sqlmodel.sql.expression import SelectOfScalar

from core.message import Community
from storage.columns import MemberText, Moment, RowId, now
from storage.tables.base import IDS_NEVER_REUSED, CommunityData, owned_by_community


class Asked(CommunityData):
    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    interaction_id: str
    member_id: str
    # Who wrote the text, when it was taken from a message.
    author_id: str | None = None
    text: str = Field(sa_type=MemberText)
    # Dropped once the answer has been shown, or never can be.
    reply_token: str | None = Field(default=None, sa_type=MemberText)
    reply_expires_at: datetime | None = Field(default=None, sa_type=Moment)
    expires_at: datetime = Field(sa_type=Moment, index=True)

    @classmethod
    def unexpired(cls, community: Community) -> SelectOfScalar[Self]:
        return cls.of(community).where(cls.expires_at > now())

    @classmethod
    def find(cls, session: Session, community: Community, request_id: int) -> Self | None:
        return session.exec(cls.unexpired(community).where(cls.id == request_id)).first()

    @classmethod
    def latest(cls, session: Session, community: Community, member_id: str) -> Self | None:
        own = cls.unexpired(community).where(cls.member_id == member_id)
        return session.exec(own.order_by(col(cls.id).desc()).limit(1)).first()

    @classmethod
    def was_delivered(cls, session: Session, community: Community, interaction_id: str) -> bool:
        earlier = cls.of(community).where(cls.interaction_id == interaction_id)
        return session.exec(earlier).first() is not None

    @classmethod
    def drop_token(cls, session: Session, as_shown: Self) -> None:
        """Forget the token that was used, but not one from a later click."""
        request = cls.find(session, as_shown.community, as_shown.id)
        if request and request.reply_token == as_shown.reply_token:
            request.reply_token = request.reply_expires_at = None


def asked_once() -> tuple[object, ...]:
    """The constraints of a table of requests."""
    return (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "interaction_id"),
        Index(None, "platform", "community_id", "member_id"),
        IDS_NEVER_REUSED,
    )
