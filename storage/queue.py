"""The cases that wait for a moderator."""

from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, and_, col, or_, select

from core.message import Community
from storage.tables import AppealState, Case, PostState, ReviewStatus


@dataclass(frozen=True)
class QueuePage:
    cases: list[Case]
    # Counts from 1.
    number: int
    pages: int
    total: int


def page(
    session: Session, community: Community, number: int, size: int, *, digest_id: int | None = None
) -> QueuePage:
    """Appeals, then abuse, then by magnitude. A page past the end gives the last one."""
    is_appealed = col(Case.appeal_state).is_not_distinct_from(AppealState.OPEN)
    is_open = and_(col(Case.status) == ReviewStatus.OPEN, col(Case.post_state) == PostState.FLAGGED)
    waiting = Case.of(community).where(or_(is_open, is_appealed))
    if digest_id is not None:
        waiting = waiting.where(Case.digest_id == digest_id)
    total = session.exec(select(func.count()).select_from(waiting.subquery())).one()
    pages = max(1, -(-total // size))
    number = min(max(1, number), pages)
    worst_first = waiting.order_by(
        is_appealed.desc(), col(Case.abusive).desc(), col(Case.magnitude).desc(), col(Case.id)
    )
    found = session.exec(worst_first.offset((number - 1) * size).limit(size))
    return QueuePage(list(found), number, pages, total)
