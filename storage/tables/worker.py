"""The processes that share a database."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field

from storage.columns import Moment, RowId
from storage.tables.base import IDS_NEVER_REUSED, Table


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
