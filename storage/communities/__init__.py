"""Communities and their channels: what applies in each, and how far it has been read."""

from collections.abc import Collection
from datetime import date, datetime
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from core.chat.message import Community
from core.chat.policy import Policy, default_policy
from core.clock import now
from storage.db.database import operator_threshold
from storage.tables import ChannelSettings, CommunitySettings

_POLICY = TypeAdapter(Policy)


def known(session: Session) -> list[CommunitySettings]:
    """Every community. Work that spans them goes through this list, one at a time."""
    return list(session.exec(select(CommunitySettings).order_by(col(CommunitySettings.created_at))))


def present(session: Session, platforms: Collection[str] | None = None) -> list[CommunitySettings]:
    """Those that have not removed the bot, on these platforms or on any."""
    rows = (row for row in known(session) if row.removed_at is None)
    return [row for row in rows if platforms is None or row.platform in platforms]


def find(session: Session, community: Community) -> CommunitySettings | None:
    return CommunitySettings.one(session, community)


def ensure(session: Session, community: Community) -> CommunitySettings:
    settings = find(session, community)
    if settings is None:
        settings = CommunitySettings.add(session, community)
        session.flush()
    return settings


def policy_for(session: Session, community: Community, channel_id: str | None = None) -> Policy:
    """A channel inherits from its community, and the community from the operator's defaults.

    For a thread, give its home channel. With no channel, this is the community's own policy.
    """
    values = vars(default_policy(community.platform, operator_threshold(session)))
    own = channel(session, community, channel_id) if channel_id else None
    for row in filter(None, (find(session, community), own)):
        values = values | row.chosen
    return _POLICY.validate_python(values)


def channel(session: Session, community: Community, channel_id: str) -> ChannelSettings | None:
    return ChannelSettings.one(session, community, ChannelSettings.channel_id == channel_id)


def ensure_channel(session: Session, community: Community, channel_id: str) -> ChannelSettings:
    return ChannelSettings.ensure(session, community, channel_id=channel_id)


def channels(session: Session, community: Community) -> list[ChannelSettings]:
    return list(session.exec(ChannelSettings.of(community).order_by(ChannelSettings.channel_id)))


def review_channel(session: Session, community: Community) -> str | None:
    settings = find(session, community)
    return settings.review_channel_id if settings else None


def watched_channels(session: Session, community: Community) -> list[str]:
    return [row.channel_id for row in channels(session, community) if row.watched]


def set_presence(session: Session, community: Community, *, present: bool) -> None:
    settings = ensure(session, community)
    if present and settings.removed_at:
        # What was posted while the bot was not wanted is not caught up on.
        for row in channels(session, community):
            row.watched_since = row.read_until = now()
    settings.removed_at = None if present else settings.removed_at or now()


def mark_scan(session: Session, community: Community, *, is_unfinished: bool) -> None:
    """A scan of no rows makes no community."""
    if settings := (ensure if is_unfinished else find)(session, community):
        settings.is_scan_unfinished = is_unfinished


def zone_of(session: Session, community: Community) -> ZoneInfo:
    """Days are the community's own, so that seven of them add up to its week."""
    return ZoneInfo(policy_for(session, community).time_zone)


def today(session: Session, community: Community) -> date:
    return now().astimezone(zone_of(session, community)).date()


def mark_read(
    session: Session, community: Community, until: datetime, *, but: Collection[str]
) -> None:
    """`read_until` never moves back, and an unwatched channel has none."""
    behind = col(ChannelSettings.read_until) < until, col(ChannelSettings.channel_id).not_in(but)
    ChannelSettings.change(session, community, *behind, read_until=until)


def mark_channel_read(
    session: Session, community: Community, channel_id: str, until: datetime
) -> None:
    behind = col(ChannelSettings.read_until) < until, col(ChannelSettings.channel_id) == channel_id
    ChannelSettings.change(session, community, *behind, read_until=until)
