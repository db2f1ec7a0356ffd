"""What the tables share, and how long their rows are kept.

A rule about a row is a `hybrid_property`, written with `&`, `|` and the helpers here, so that one
definition serves both a row in hand (`case.is_live`) and a query (`Case.is_live`).
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import reduce
from operator import or_
from typing import Any, ClassVar, Self

from sqlalchemy import ColumnElement, ForeignKeyConstraint, MetaData, and_
from sqlalchemy.ext.hybrid import hybrid_method, hybrid_property
from sqlmodel import Field, Session, SQLModel, col, delete, func, select, update
from sqlmodel.sql.expression import SelectOfScalar

from core.chat.message import Community
from core.clock import now
from storage.columns import Moment, RowId

REQUEST_LIFETIME = timedelta(hours=24)
PENDING_LIFETIME = timedelta(days=7)
# Long enough to look back over a whole month.
RECEIPT_LIFETIME = timedelta(days=35)
CACHE_LIFETIME = timedelta(days=35)
# From the end of the incident.
NOTICE_LIFETIME = timedelta(days=35)
# Abuse that nobody decides is kept past its retention, but not for ever.
EVIDENCE_LIFETIME = timedelta(days=365)
ALLOWED_TEXT_LIFETIME = timedelta(days=365)
AUDIT_LIFETIME = timedelta(days=365)
# How long a community has to add the bot again.
REMOVAL_GRACE = timedelta(days=7)

# Jobs and buttons outlive rows, so an id must never come round again.
IDS_NEVER_REUSED = {"sqlite_autoincrement": True}


def is_set(value: object) -> bool:
    return value != None  # noqa: E711


def is_not(condition: bool) -> bool:
    return condition == False  # noqa: E712


def is_among(value: object, choices: Iterable[object]) -> bool:
    return reduce(or_, (value == choice for choice in choices))


def is_ahead(moment: datetime | None) -> bool:
    return moment is not None and is_set(moment) & (moment > now())


class Table(SQLModel):
    model_config = SQLModel.model_config | {"ignored_types": (hybrid_property, hybrid_method)}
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
    """Each method that finds or changes rows keeps to one community's."""

    platform: str
    community_id: str

    @property
    def community(self) -> Community:
        return Community(self.platform, self.community_id)

    @classmethod
    def belongs_to(cls, community: Community) -> ColumnElement[bool]:
        return and_(col(cls.platform) == community.platform, col(cls.community_id) == community.id)

    @classmethod
    def of(cls, community: Community, *conditions: Any) -> SelectOfScalar[Self]:
        return SelectOfScalar[Self](cls).where(cls.belongs_to(community), *conditions)

    @classmethod
    def one(
        cls, session: Session, community: Community, *conditions: Any, order: Any = None
    ) -> Self | None:
        return session.exec(cls.of(community, *conditions).order_by(order).limit(1)).first()

    @classmethod
    def count(cls, session: Session, community: Community, *conditions: Any) -> int:
        rows = select(func.count()).select_from(cls)
        return session.exec(rows.where(cls.belongs_to(community), *conditions)).one()

    @classmethod
    def add(cls, session: Session, community: Community, **columns: Any) -> Self:
        row = cls(platform=community.platform, community_id=community.id, **columns)
        session.add(row)
        return row

    @classmethod
    def change(cls, session: Session, community: Community, *conditions: Any, **values: Any) -> int:
        """Return how many rows were changed. They are not read, so no version rises by itself."""
        matching = update(cls).where(cls.belongs_to(community), *conditions)
        return session.exec(matching.values(**values)).rowcount

    @classmethod
    def remove(cls, session: Session, community: Community, *conditions: Any) -> int:
        """Return how many rows went."""
        return session.exec(delete(cls).where(cls.belongs_to(community), *conditions)).rowcount


class KeyedByCommunity(CommunityData):
    """Community data whose primary key starts with the community."""

    platform: str = Field(primary_key=True)
    community_id: str = Field(primary_key=True)

    @classmethod
    def ensure(cls, session: Session, community: Community, **key: Any) -> Self:
        """The row that has this as the rest of its key. It is added if there is none."""
        whole_key = {"platform": community.platform, "community_id": community.id, **key}
        return session.get(cls, whole_key) or cls.add(session, community, **key)


class Numbered(CommunityData):
    """A row that jobs and buttons name by its id."""

    id: int = Field(default=None, primary_key=True, sa_type=RowId)

    @classmethod
    def find(cls, session: Session, community: Community, row_id: int) -> Self | None:
        return cls.one(session, community, cls.id == row_id)

    def reread(self, session: Session) -> Self | None:
        """A row from an earlier transaction, as it is now. None when it has gone."""
        return self.find(session, self.community, self.id)

    @classmethod
    def every(cls, session: Session, community: Community, *conditions: Any) -> list[Self]:
        """Oldest first."""
        return cls.first(session, community, None, *conditions)

    @classmethod
    def first(
        cls,
        session: Session,
        community: Community,
        limit: int | None,
        *conditions: Any,
        order: Iterable[Any] = (),
    ) -> list[Self]:
        """The first rows that meet the conditions, in this order and then oldest first."""
        matching = cls.of(community, *conditions)
        return list(session.exec(matching.order_by(*order, col(cls.id)).limit(limit)))


class Posted(CommunityData):
    """A row that has one card in the review channel."""

    # A channel without a card id records a send whose fate is not known.
    card_channel_id: str | None = None
    card_id: str | None = None

    @property
    def card_key(self) -> str:
        """What the card is found by. It differs from that of an earlier database's row."""
        raise NotImplementedError

    def record_delivery(self, session: Session, /, **values: object) -> None:
        """Write to the stored row, whatever else has changed there. It raises no version."""
        session.exec(update(type(self)).where(*self._same()).values(**values))

    def record_card(self, session: Session, card_id: str) -> bool:
        """False when the row has another card, sent by a worker that took over from this one."""
        table = type(self)
        is_free = col(table.card_id).is_(None) | (col(table.card_id) == card_id)
        claim = update(table).where(*self._same(), is_free).values(card_id=card_id)
        return session.exec(claim).rowcount > 0

    def _same(self) -> list[ColumnElement[bool]]:
        keys = self.metadata.tables[str(self.__tablename__)].primary_key
        return [key == getattr(self, key.name) for key in keys]


class Versioned(Numbered, Posted):
    """A row whose card follows it. `Database.write` raises `version` whenever it changes."""

    # The columns that no card shows.
    UNSHOWN: ClassVar[frozenset[str]] = frozenset()

    version: int = 0
    shown_version: int = 0
    card_retry_at: datetime | None = Field(default=None, sa_type=Moment)

    @hybrid_property
    def needs_card(self) -> bool:
        return (self.version > self.shown_version) & is_not(is_ahead(self.card_retry_at))


def owned_by_community() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["platform", "community_id"],
        ["communities.platform", "communities.community_id"],
        ondelete="CASCADE",
    )
