"""Troubles that moderators are told of. A community has one open notice on a topic at most."""

from collections import Counter
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from core.chat.message import Community
from core.clock import now
from storage import communities
from storage.tables import Notice, Topic

# The same trouble, back this soon, is the same incident.
RELAPSE = timedelta(minutes=10)
# An incident that loses things is over once it has lost none for this long.
QUIET_AFTER_LOSSES = timedelta(hours=1)


def current(session: Session, community: Community) -> list[Notice]:
    return Notice.every(session, community, Notice.is_open)


def is_open(session: Session, community: Community, topic: Topic) -> bool:
    return any(notice.topic is topic for notice in current(session, community))


def open_counts(session: Session) -> Counter[Topic]:
    """How many communities each topic affects now."""
    return Counter(map(Topic, session.exec(select(Notice.topic).where(Notice.is_open)).all()))


def announce(
    session: Session,
    community: Community,
    topic: Topic,
    detail: str = "",
    *,
    until: datetime | None = None,
) -> Notice | None:
    """Open an incident, or bring the open one up to date. None when there is nobody to tell."""
    if not community.is_in_chat or communities.find(session, community) is None:
        return None
    notice = Notice.one(session, community, Notice.topic == topic, order=col(Notice.id).desc())
    if notice is None or not (notice.is_open or _is_relapse(notice, detail, until)):
        notice = Notice.add(session, community, topic=topic)
    notice.detail, notice.ends_at = detail, until
    session.flush()
    return notice


def announce_to_all(session: Session, topic: Topic, detail: str) -> None:
    for row in communities.present(session):
        announce(session, row.community, topic, detail)


def count_losses(session: Session, community: Community, topic: Topic, losses: int) -> None:
    if not losses:
        return
    if notice := announce(session, community, topic, until=now() + QUIET_AFTER_LOSSES):
        notice.losses += losses


def end(session: Session, topic: Topic, community: Community | None = None) -> None:
    """End the incident in one community, or in all."""
    scope = Notice.of(community) if community else select(Notice)
    for notice in session.exec(scope.where(Notice.topic == topic, Notice.is_open)):
        notice.ends_at = now()


def _is_relapse(ended: Notice, detail: str, until: datetime | None) -> bool:
    is_recent = ended.ends_at is not None and now() - ended.ends_at < RELAPSE
    return until is None and is_recent and ended.detail == detail
