"""The cards that stand for many cases."""

from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field

from core.clock import now
from storage.columns import Moment
from storage.tables.actions import ActedOn
from storage.tables.base import IDS_NEVER_REUSED, is_ahead, is_not, is_set, owned_by_community


class Digest(ActedOn, table=True):
    """One card for many cases: a flood of them, or an incident, which is an argument or a pile-on.

    It holds nothing of a member's, and is drawn again whenever one of its cases changes.
    """

    __tablename__ = "digests"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id", "opened_at"),
        IDS_NEVER_REUSED,
    )

    home_channel_id: str
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)

    # The rest are an incident's.
    channel_id: str | None = None
    thread_id: str | None = None
    first_post_at: datetime | None = Field(default=None, sa_type=Moment)
    last_post_at: datetime | None = Field(default=None, sa_type=Moment)
    # When to see whether it has cooled or ended. Null once it has ended.
    check_at: datetime | None = Field(default=None, sa_type=Moment)
    # The bot has yet to turn slow mode on by itself, and to announce it.
    owes_slow_mode: bool = False
    # While slow mode is on: until when, the seconds that were set, and those to go back to.
    slow_until: datetime | None = Field(default=None, sa_type=Moment)
    slow_seconds: int | None = None
    slow_seconds_before: int | None = None
    # The platform has refused to turn it off.
    is_slow_mode_stuck: bool = False

    @property
    def card_key(self) -> str:
        return f"digest-{self.id}-{int(self.opened_at.timestamp())}"

    @hybrid_property
    def is_incident(self) -> bool:
        return is_set(self.channel_id)

    @hybrid_property
    def needs_check(self) -> bool:
        return is_set(self.check_at) & is_not(is_ahead(self.check_at))

    @hybrid_property
    def needs_slow_mode_undone(self) -> bool:
        return is_set(self.slow_until) & is_not(is_ahead(self.slow_until))
