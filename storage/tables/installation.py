"""What belongs to the installation rather than to a community."""

from datetime import date, datetime

from sqlalchemy import JSON, BigInteger
from sqlmodel import Field

from core.chat.message import Community
from storage.columns import Moment, RowId
from storage.tables.base import IDS_NEVER_REUSED, Table, owned_by_community


class Secret(Table, table=True):
    __tablename__ = "secrets"

    name: str = Field(primary_key=True)
    value: str


class Calibration(Table, table=True):
    __tablename__ = "calibrations"

    scorer: str = Field(primary_key=True)
    x: float
    y: float


class CachedScore(Table, table=True):
    __tablename__ = "cached_scores"

    scorer: str = Field(primary_key=True)
    post_hash: str = Field(primary_key=True)
    x: float
    y: float
    # With a space between them.
    marks: str = ""
    political: bool | None = None
    expires_at: datetime = Field(sa_type=Moment, index=True)


class DailySpending(Table, table=True):
    """The whole installation's, by the UTC day. Erasing a community gives none of it back."""

    __tablename__ = "daily_spending"

    day: date = Field(primary_key=True)
    tokens: int = Field(default=0, sa_type=BigInteger)
    # Covers only the calls that had a price.
    cost_usd: float = 0.0
    unpriced_tokens: int = Field(default=0, sa_type=BigInteger)


class WorkerRow(Table, table=True):
    """A `run` or a `worker`. One that was given up for dead comes back with a new id."""

    __tablename__ = "workers"
    __table_args__ = (IDS_NEVER_REUSED,)

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    # Its executor id in the queues.
    name: str
    role: str
    release: str
    platforms: list[str] = Field(sa_type=JSON)
    # By the server's clock. Each heartbeat moves it on, and a clean stop makes it null.
    expires_at: datetime | None = Field(default=None, sa_type=Moment)


class SignIn(Table, table=True):
    """A one-time link into the console, or the browser session that one became."""

    __tablename__ = "sign_ins"
    __table_args__ = (owned_by_community(),)

    # A keyed hash, so that a copy of the database lets nobody in.
    token_hash: str = Field(primary_key=True)
    is_link: bool
    # All three are null for the operator.
    platform: str | None = None
    community_id: str | None = None
    member_id: str | None = None
    expires_at: datetime = Field(sa_type=Moment)

    @property
    def community(self) -> Community | None:
        is_bound = self.platform is not None and self.community_id is not None
        return Community(self.platform or "", self.community_id or "") if is_bound else None
