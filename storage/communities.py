"""Communities and their channels."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from core.message import Community
from storage.columns import now
from storage.tables import ChannelSettings, CommunitySettings


def known(session: Session) -> list[CommunitySettings]:
    """Every community. Work that spans them goes through this list, one at a time."""
    return list(session.exec(select(CommunitySettings).order_by(col(CommunitySettings.created_at))))


def ensure(session: Session, community: Community) -> CommunitySettings:
    settings = session.exec(CommunitySettings.of(community)).first()
    if settings is None:
        settings = CommunitySettings(platform=community.platform, community_id=community.id)
        session.add(settings)
        session.flush()
    return settings


def review_channel(session: Session, community: Community) -> str | None:
    settings = session.exec(CommunitySettings.of(community)).first()
    return settings.review_channel_id if settings else None


def watched_channels(session: Session, community: Community) -> list[str]:
    rows = session.exec(ChannelSettings.of(community).order_by(ChannelSettings.channel_id))
    return [row.channel_id for row in rows if row.watched]


def set_up(
    session: Session, community: Community, review_channel_id: str, watched: Collection[str]
) -> None:
    ensure(session, community).review_channel_id = review_channel_id
    rows = {row.channel_id: row for row in session.exec(ChannelSettings.of(community))}
    for channel_id in {*rows, *watched}:
        row = rows.get(channel_id) or ChannelSettings(
            platform=community.platform, community_id=community.id, channel_id=channel_id
        )
        row.watched = channel_id in watched
        session.add(row)


def set_presence(session: Session, community: Community, *, present: bool) -> None:
    settings = ensure(session, community)
    settings.removed_at = None if present else settings.removed_at or now()
