"""Totals by the community's own day. They name no member and outlive everything else."""

from datetime import date

from sqlalchemy import BigInteger
from sqlmodel import Field

from storage.columns import one_of
from storage.tables.base import KeyedByCommunity, owned_by_community
from storage.tables.post import Outcome


class DailyCount(KeyedByCommunity, table=True):
    """Each message is counted once, under the day it was sent and its latest outcome."""

    __tablename__ = "daily_counts"
    __table_args__ = (owned_by_community(),)

    day: date = Field(primary_key=True)
    channel_id: str = Field(primary_key=True)
    outcome: Outcome = Field(primary_key=True, sa_type=one_of(Outcome))
    messages: int = 0


class DailyUsage(KeyedByCommunity, table=True):
    __tablename__ = "daily_usage"
    __table_args__ = (owned_by_community(),)

    day: date = Field(primary_key=True)
    model: str = Field(primary_key=True)
    calls: int = 0
    input_tokens: int = Field(default=0, sa_type=BigInteger)
    output_tokens: int = Field(default=0, sa_type=BigInteger)
    # Covers only the calls that had a price.
    cost_usd: float = 0.0
    unpriced_calls: int = 0
    unpriced_tokens: int = Field(default=0, sa_type=BigInteger)
