"""Incidents that moderators are told of. A community has one open notice on a topic at most."""

from collections import Counter
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, or_, select, update

from core.message import Community
from core.scanned import FILE_PLATFORM
from storage import communities
from storage.columns import now
from storage.tables.limits import Notice, Topic

# The same trouble, back this soon, is the same incident.
RELAPSE = timedelta(minutes=10)
# An incident that loses things is over once it has lost none for this long.
QUIET_AFTER_LOSSES = timedelta(hours=1)


def get(session: Session, community: Community, notice_id: int) -> Notice | None:
    return session.exec(Notice.of(community).where(Notice.id == notice_id)).first()


def current(session: Session, community: Community) -> list[Notice]:
    return list(session.exec(Notice.of(community).where(_open()).order_by(col(Notice.id))))


def is_open(session: Session, community: Community, topic: Topic) -> bool:
    return any(notice.topic is topic for notice in current(session, community))


def open_counts(session: Session) -> Counter[Topic]:
    """How many communities each topic affects now."""
    return Counter(map(Topic, session.exec(select(Notice.topic).where(_open())).all()))


def outdated(session: Session, community: Community) -> list[Notice]:
    due = Notice.of(community).where(
        Notice.version > Notice.shown_version,
        or_(col(Notice.card_retry_at).is_(None), col(Notice.card_retry_at) <= now()),
    )
    return list(session.exec(due.order_by(col(Notice.id))))


def announce(
    session: Session,
    community: Community,
    topic: Topic,
    detail: str = "",
    *,
    until: datetime | None = None,
) -> Notice | None:
    """Open an incident, or bring the open one up to date. None when there is nobody to tell."""
    if community.platform == FILE_PLATFORM or communities.find(session, community) is None:
        return None
    on_topic = Notice.of(community).where(Notice.topic == topic)
    notice = session.exec(on_topic.order_by(col(Notice.id).desc()).limit(1)).first()
    if notice is None or not (notice.is_open or _is_relapse(notice, detail, until)):
        notice = Notice(platform=community.platform, community_id=community.id, topic=topic)
        session.add(notice)
    elif (notice.detail, notice.ends_at) == (detail, until):
        return notice
    notice.detail, notice.ends_at = detail, until
    notice.version += 1
    session.flush()
    return notice


def announce_to_all(session: Session, topic: Topic, detail: str) -> list[Notice]:
    present = [row.community for row in communities.known(session) if row.removed_at is None]
    return [notice for each in present if (notice := announce(session, each, topic, detail))]


def count_losses(session: Session, community: Community, topic: Topic, losses: int) -> None:
    if not losses:
        return
    if notice := announce(session, community, topic, until=now() + QUIET_AFTER_LOSSES):
        notice.losses += losses


def end(session: Session, topic: Topic, community: Community | None = None) -> list[Notice]:
    """End the incident in one community, or in all."""
    scope = Notice.of(community) if community else select(Notice)
    ended = list(session.exec(scope.where(Notice.topic == topic, _open())))
    for notice in ended:
        notice.ends_at = now()
        notice.version += 1
    return ended


def record_delivery(session: Session, notice: Notice, /, **values: object) -> None:
    same = Notice.belongs_to(notice.community), col(Notice.id) == notice.id
    session.exec(update(Notice).where(*same).values(**values))


def _open() -> ColumnElement[bool]:
    return or_(col(Notice.ends_at).is_(None), col(Notice.ends_at) > now())


def _is_relapse(ended: Notice, detail: str, until: datetime | None) -> bool:
    is_recent = ended.ends_at is not None and now() - ended.ends_at < RELAPSE
    return until is None and is_recent and ended.detail == detail
