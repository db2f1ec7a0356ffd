"""What a community's admins have chosen. A null setting is inherited."""

from datetime import datetime

from sqlalchemy import JSON, event
from sqlmodel import Field

from core.policy import Mode
from storage.columns import Moment, now, one_of
from storage.tables.base import KeyedByCommunity, owned_by_community


class Overridable(KeyedByCommunity):
    """The settings that a channel may have for itself."""

    threshold: float | None = None
    mode: Mode | None = Field(default=None, sa_type=one_of(Mode))
    cards_per_hour: int | None = None


class CommunitySettings(Overridable, table=True):
    """Deleting this row deletes everything else that the community owns."""

    __tablename__ = "communities"

    review_channel_id: str | None = None
    created_at: datetime = Field(default_factory=now, sa_type=Moment)
    removed_at: datetime | None = Field(default=None, sa_type=Moment)

    hide_positions: bool | None = None
    lapse_hours: int | None = None
    nudge_cooldown_minutes: int | None = None
    retention_days: int | None = None
    report_weekday: int | None = None
    report_hour: int | None = None
    time_zone: str | None = None

    exempt_members: list[str] | None = Field(default=None, sa_type=JSON)
    exempt_groups: list[str] | None = Field(default=None, sa_type=JSON)
    moderator_members: list[str] | None = Field(default=None, sa_type=JSON)
    moderator_groups: list[str] | None = Field(default=None, sa_type=JSON)


class ChannelSettings(Overridable, table=True):
    __tablename__ = "channels"
    __table_args__ = (owned_by_community(),)

    channel_id: str = Field(primary_key=True)
    watched: bool = False
    # Picked, but not watched until an admin confirms that reviewers may see its text.
    awaits_confirmation: bool | None = None
    # An admin confirmed watching it while it was shared with another organisation.
    shared_allowed: bool | None = None
    # Both are set while it is watched. The catch-up starts from the second.
    watched_since: datetime | None = Field(default=None, sa_type=Moment)
    read_until: datetime | None = Field(default=None, sa_type=Moment)


@event.listens_for(ChannelSettings, "before_insert")
@event.listens_for(ChannelSettings, "before_update")
def _keep_marks(_mapper: object, _connection: object, row: ChannelSettings) -> None:
    """However a channel comes to be watched, nothing from before then is read."""
    if not row.watched:
        row.watched_since = row.read_until = None
    elif row.watched_since is None:
        row.watched_since = row.read_until = now()
