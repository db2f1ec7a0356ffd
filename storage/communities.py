"""Communities and their channels."""

from collections.abc import Collection
from dataclasses import fields, replace

from sqlmodel import Session, col, select

from core.message import Community
from core.policy import People, Policy, default_policy
from storage.columns import now
from storage.database import operator_threshold
from storage.tables import ChannelSettings, CommunitySettings


def known(session: Session) -> list[CommunitySettings]:
    """Every community. Work that spans them goes through this list, one at a time."""
    return list(session.exec(select(CommunitySettings).order_by(col(CommunitySettings.created_at))))


def find(session: Session, community: Community) -> CommunitySettings | None:
    return session.exec(CommunitySettings.of(community)).first()


def ensure(session: Session, community: Community) -> CommunitySettings:
    settings = find(session, community)
    if settings is None:
        settings = CommunitySettings(platform=community.platform, community_id=community.id)
        session.add(settings)
        session.flush()
    return settings


def policy_for(session: Session, community: Community, channel_id: str | None = None) -> Policy:
    """A channel inherits from its community, and the community from the operator's defaults.

    For a thread, give its home channel. With no channel, this is the community's own policy.
    """
    policy = default_policy(community.platform, operator_threshold(session))
    settings = find(session, community)
    if settings is None:
        return policy
    policy = replace(
        _overridden(policy, settings),
        exempt=_people(settings.exempt_members, settings.exempt_groups),
        moderators=_people(settings.moderator_members, settings.moderator_groups),
    )
    own = channel(session, community, channel_id) if channel_id else None
    return _overridden(policy, own) if own else policy


def channel(session: Session, community: Community, channel_id: str) -> ChannelSettings | None:
    own = ChannelSettings.of(community).where(ChannelSettings.channel_id == channel_id)
    return session.exec(own).first()


def ensure_channel(session: Session, community: Community, channel_id: str) -> ChannelSettings:
    row = channel(session, community, channel_id) or ChannelSettings(
        platform=community.platform, community_id=community.id, channel_id=channel_id
    )
    session.add(row)
    return row


def channels(session: Session, community: Community) -> list[ChannelSettings]:
    return list(session.exec(ChannelSettings.of(community).order_by(ChannelSettings.channel_id)))


def review_channel(session: Session, community: Community) -> str | None:
    settings = find(session, community)
    return settings.review_channel_id if settings else None


def watched_channels(session: Session, community: Community) -> list[str]:
    return [row.channel_id for row in channels(session, community) if row.watched]


def set_up(
    session: Session, community: Community, review_channel_id: str, watched: Collection[str]
) -> None:
    ensure(session, community).review_channel_id = review_channel_id
    for channel_id in {*watched_channels(session, community), *watched}:
        ensure_channel(session, community, channel_id).watched = channel_id in watched


def set_presence(session: Session, community: Community, *, present: bool) -> None:
    settings = ensure(session, community)
    if present and settings.removed_at:
        # What was posted while the bot was not wanted is not caught up on.
        for row in channels(session, community):
            row.watched_since = row.read_until = now()
    settings.removed_at = None if present else settings.removed_at or now()


def _overridden(policy: Policy, row: CommunitySettings | ChannelSettings) -> Policy:
    chosen = row.model_dump(include={field.name for field in fields(Policy)}, exclude_none=True)
    return replace(policy, **chosen)


def _people(member_ids: list[str] | None, group_ids: list[str] | None) -> People:
    return People(frozenset(member_ids or ()), frozenset(group_ids or ()))
