"""Changes to a community's settings. Each one goes to the audit log with it."""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlmodel import Session

from core.chat.message import Community, Member
from core.chat.policy import SETTINGS, OneOf, Setting, Takes
from storage import communities
from storage.communities import audit
from storage.communities.redating import redate_flags
from storage.tables import AuditEntry, ChannelSettings

CHANGED_SETTINGS = "changed settings"


def change(
    session: Session,
    community: Community,
    values: Mapping[str, object],
    *,
    actor: Member | None,
    channel_id: str | None = None,
) -> None:
    """`values` are keyed by `Policy`'s fields. None goes back to inheriting."""
    settings = communities.ensure(session, community)
    row = communities.ensure_channel(session, community, channel_id) if channel_id else settings
    changes = [
        f"{_opening(name)}{_difference(SETTINGS[name], old, new)}"
        for name, new in values.items()
        if (old := row.chosen.get(name)) != new
    ]
    former_zone = communities.zone_of(session, community)
    row.choose(**values)
    if (zone := communities.zone_of(session, community)) != former_zone:
        redate_flags(session, community, former_zone, zone)
    if changes:
        detail = "; ".join(changes)
        audit.record(
            session, community, CHANGED_SETTINGS, actor=actor, channel_id=channel_id, detail=detail
        )


def was_changed(
    session: Session, community: Community, names: Collection[str], start: datetime, end: datetime
) -> bool:
    """Whether an admin changed any of these settings in that time, anywhere."""
    during = AuditEntry.action == CHANGED_SETTINGS, AuditEntry.at >= start, AuditEntry.at < end
    details = [f"; {it.detail}" for it in AuditEntry.every(session, community, *during)]
    return any(f"; {_opening(name)}" in detail for name in names for detail in details)


def choose_channels(
    session: Session,
    community: Community,
    review_channel_id: str,
    chosen: Collection[str],
    *,
    unconfirmed: Collection[str],
    actor: Member,
) -> None:
    """Watch the chosen channels and no others, holding back the `unconfirmed` among them."""
    settings = communities.ensure(session, community)
    if settings.review_channel_id != review_channel_id:
        settings.review_channel_id = review_channel_id
        action = "chose the review channel"
        audit.record(session, community, action, actor=actor, channel_id=review_channel_id)
    for channel_id in chosen:
        communities.ensure_channel(session, community, channel_id)
    for row in communities.channels(session, community):
        row.awaits_confirmation = row.channel_id in unconfirmed
        _set_watched(session, row, row.channel_id in chosen and not row.awaits_confirmation, actor)


def confirm_channel(
    session: Session, community: Community, channel_id: str, *, is_shared: bool, actor: Member
) -> None:
    row = communities.channel(session, community, channel_id)
    if row and row.awaits_confirmation:
        row.awaits_confirmation = False
        _set_watched(session, row, True, actor, "confirmed that reviewers may see its text")
        row.shared_allowed = is_shared


def drop_unconfirmed(session: Session, community: Community) -> None:
    for row in communities.channels(session, community):
        row.awaits_confirmation = False


def _set_watched(
    session: Session, row: ChannelSettings, watched: bool, actor: Member, detail: str | None = None
) -> None:
    if row.watched != watched:
        row.watched, row.shared_allowed = watched, None
        action = "started watching" if watched else "stopped watching"
        audit.record(
            session, row.community, action, actor=actor, channel_id=row.channel_id, detail=detail
        )


def _opening(name: str) -> str:
    return f"{name.replace('_', ' ')}: "


def _difference(setting: Setting, old: object, new: object) -> str:
    if isinstance(old, list) or isinstance(new, list):
        before, after = (set(ids) if isinstance(ids, list) else set() for ids in (old, new))
        moves = {"added": after - before, "removed": before - after}
        gap = " / " if setting.kind is Takes.PHRASES else " "
        return ", ".join(f"{verb} {gap.join(sorted(ids))}" for verb, ids in moves.items() if ids)
    return f"{_shown(setting, old)} to {_shown(setting, new)}"


def _shown(setting: Setting, value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int) and isinstance(setting.kind, OneOf):
        return setting.kind.options[value].label
    if isinstance(value, float):
        return f"{value:g}"
    return "default" if value is None else str(value)
