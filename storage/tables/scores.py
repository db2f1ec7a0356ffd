"""What belongs to the installation rather than to a community."""

from datetime import datetime

from sqlmodel import Field

from storage.columns import Moment
from storage.tables.base import Table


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
    abusive: bool
    threat: bool = False
    expires_at: datetime = Field(sa_type=Moment, index=True)
