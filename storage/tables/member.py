"""A member's own choice. Nothing about their posts is kept here."""

from sqlmodel import Field

from storage.tables.base import KeyedByCommunity, owned_by_community


class MemberChoice(KeyedByCommunity, table=True):
    """A member who has not chosen has no row."""

    __tablename__ = "members"
    __table_args__ = (owned_by_community(),)

    member_id: str = Field(primary_key=True)
    wants_messages: bool
