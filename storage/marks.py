"""How far each watched channel has been read."""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session, col, update

from core.message import Community
from storage.tables import ChannelSettings


def advance(
    session: Session, community: Community, until: datetime, *, but: Collection[str]
) -> None:
    """A mark never moves back, and an unwatched channel has none."""
    behind = col(ChannelSettings.read_until) < until, col(ChannelSettings.channel_id).not_in(but)
    own = update(ChannelSettings).where(ChannelSettings.belongs_to(community), *behind)
    session.exec(own.values(read_until=until))


def advance_one(session: Session, community: Community, channel_id: str, until: datetime) -> None:
    behind = col(ChannelSettings.read_until) < until, col(ChannelSettings.channel_id) == channel_id
    own = update(ChannelSettings).where(ChannelSettings.belongs_to(community), *behind)
    session.exec(own.values(read_until=until))
