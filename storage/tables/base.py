"""What the tables share."""

from typing import Self

from sqlalchemy import ColumnElement, ForeignKeyConstraint, MetaData, and_
from sqlmodel import Field, SQLModel, col
from sqlmodel.sql.expression import SelectOfScalar

from core.message import Community

# Jobs and buttons outlive rows, so an id must never come round again.
IDS_NEVER_REUSED = {"sqlite_autoincrement": True}


class Table(SQLModel):
    # Alembic can alter a constraint on SQLite only if it has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(referred_table_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )


class CommunityData(Table):
    platform: str
    community_id: str

    @property
    def community(self) -> Community:
        return Community(self.platform, self.community_id)

    @classmethod
    def belongs_to(cls, community: Community) -> ColumnElement[bool]:
        return and_(col(cls.platform) == community.platform, col(cls.community_id) == community.id)

    @classmethod
    def of(cls, community: Community) -> SelectOfScalar[Self]:
        """Select this community's rows. Every query on community data starts here."""
        return SelectOfScalar[Self](cls).where(cls.belongs_to(community))


class KeyedByCommunity(CommunityData):
    """Community data whose primary key starts with the community."""

    platform: str = Field(primary_key=True)
    community_id: str = Field(primary_key=True)


def owned_by_community() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["platform", "community_id"],
        ["communities.platform", "communities.community_id"],
        ondelete="CASCADE",
    )
