"""Finds cases. The modules beside this one change them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, or_, select

from core.message import Community, MessageRef
from storage.tables import Case


@dataclass(frozen=True)
class CaseFilter:
    """A part that is left empty lets every case through."""

    statuses: Collection[str] = ()
    origin: str | None = None
    channel_id: str | None = None
    since: datetime | None = None
    min_magnitude: float | None = None
    is_appealed: bool = False

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.statuses:
            yield col(Case.status).in_(self.statuses)
        if self.origin:
            yield col(Case.origin) == self.origin
        if self.channel_id:
            yield or_(Case.channel_id == self.channel_id, Case.home_channel_id == self.channel_id)
        if self.since:
            yield col(Case.opened_at) >= self.since
        if self.min_magnitude is not None:
            yield col(Case.magnitude) >= self.min_magnitude
        if self.is_appealed:
            yield col(Case.appeal_state).is_not(None)


ANY_CASE = CaseFilter()
WORST_FIRST = (col(Case.magnitude).desc(),)

get = Case.find


def for_message(session: Session, ref: MessageRef) -> Case | None:
    return session.exec(
        Case.of(ref.community).where(Case.channel_id == ref.channel_id, Case.message_id == ref.id)
    ).first()


def page(
    session: Session,
    community: Community,
    *,
    after_id: int,
    limit: int,
    matching: CaseFilter = ANY_CASE,
) -> list[Case]:
    return Case.first(session, community, limit, Case.id > after_id, *matching.conditions())


@dataclass(frozen=True)
class QueuePage:
    cases: list[Case]
    # Counts from 1.
    number: int
    pages: int
    total: int


def queue_page(
    session: Session, community: Community, number: int, size: int, *, digest_id: int | None = None
) -> QueuePage:
    """Appeals, then abuse, then by magnitude. A page past the end gives the last one."""
    waiting = Case.of(community).where(Case.is_queued)
    if digest_id is not None:
        waiting = waiting.where(Case.digest_id == digest_id)
    total = session.exec(select(func.count()).select_from(waiting.subquery())).one()
    pages = max(1, -(-total // size))
    number = min(max(1, number), pages)
    worst_first = waiting.order_by(
        Case.is_appealed.desc(), col(Case.abusive).desc(), *WORST_FIRST, col(Case.id)
    )
    found = session.exec(worst_first.offset((number - 1) * size).limit(size))
    return QueuePage(list(found), number, pages, total)
