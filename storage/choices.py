"""Changes to a community's settings. Each one goes to the audit log with it."""

import calendar
from collections.abc import Collection, Mapping

from sqlmodel import Session, col, update

from core.message import Community, Member
from storage import audit, communities
from storage.tables import Case, ChannelSettings

CHANGED_SETTINGS = "changed settings"


def change(
    session: Session,
    community: Community,
    values: Mapping[str, object],
    *,
    actor: Member,
    channel_id: str | None = None,
) -> None:
    """`values` are keyed by column. None goes back to inheriting."""
    settings = communities.ensure(session, community)
    row = communities.ensure_channel(session, community, channel_id) if channel_id else settings
    changes = []
    for name, new in values.items():
        if (old := getattr(row, name)) != new:
            setattr(row, name, new)
            if name == "report_weekday":
                old, new = (calendar.day_name[d] if isinstance(d, int) else d for d in (old, new))
            changes.append(f"{name.replace('_', ' ')}: {_difference(old, new)}")
    if "hide_positions" in values:
        _redraw_cards(session, community)
    if changes:
        detail = "; ".join(changes)
        audit.record(
            session, community, CHANGED_SETTINGS, actor=actor, channel_id=channel_id, detail=detail
        )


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


def _redraw_cards(session: Session, community: Community) -> None:
    # Not only cards with an id: one that is being sent was drawn under the old setting.
    showing_an_author = (col(Case.has_card), col(Case.text).is_not(None))
    session.exec(
        update(Case)
        .where(Case.belongs_to(community), *showing_an_author)
        .values(version=col(Case.version) + 1)
    )


def _set_watched(
    session: Session, row: ChannelSettings, watched: bool, actor: Member, detail: str | None = None
) -> None:
    if row.watched != watched:
        row.watched, row.shared_allowed = watched, None
        action = "started watching" if watched else "stopped watching"
        audit.record(
            session, row.community, action, actor=actor, channel_id=row.channel_id, detail=detail
        )


def _difference(old: object, new: object) -> str:
    if isinstance(old, list) or isinstance(new, list):
        before, after = (set(ids) if isinstance(ids, list) else set() for ids in (old, new))
        moves = {"added": after - before, "removed": before - after}
        return ", ".join(f"{verb} {' '.join(sorted(ids))}" for verb, ids in moves.items() if ids)
    return f"{_shown(old)} to {_shown(new)}"


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:g}"
    return "default" if value is None else str(value)
