"""Work that was given up because it could not be done in time."""

from datetime import date, datetime

from sqlmodel import Session, col, delete, func, select

from core.message import Community
from storage import counts, notices
from storage.cases import REWRITABLE
from storage.tables import Case, Request, RewriteState
from storage.tables.limits import ExpiredRequests, Topic
from storage.tables.request import UNFINISHED


def expire_requests(session: Session, community: Community, at: datetime) -> None:
    """Remove and count the requests that have run out with no answer."""
    overdue = col(Request.expires_at) <= at, col(Request.state).in_(UNFINISHED)
    gone = session.exec(delete(Request).where(Request.belongs_to(community), *overdue)).rowcount
    if not gone:
        return
    day = counts.today(session, community)
    key = {"platform": community.platform, "community_id": community.id, "day": day}
    row = session.get(ExpiredRequests, key) or ExpiredRequests.model_validate(key)
    row.requests += gone
    session.add(row)
    notices.count_losses(session, community, Topic.UNANSWERED, gone)


def expired_requests(session: Session, community: Community, first: date, last: date) -> int:
    days = ExpiredRequests.of(community).where(col(ExpiredRequests.day).between(first, last))
    return sum(row.requests for row in session.exec(days))


def count_unwritten(session: Session, community: Community) -> int:
    waiting = Case.belongs_to(community), col(Case.rewrite_state) == RewriteState.WAITING
    return session.exec(select(func.count()).select_from(Case).where(*waiting, *REWRITABLE)).one()


def defer_mildest(session: Session, community: Community, *, keep: int) -> None:
    """Leave all but the `keep` worst of the waiting rewrites until a moderator asks."""
    unasked = Case.of(community).where(
        *REWRITABLE, Case.rewrite_state == RewriteState.WAITING, ~col(Case.is_rewrite_requested)
    )
    worst_first = unasked.order_by(col(Case.magnitude).desc(), col(Case.id))
    for case in session.exec(worst_first.offset(keep)).all():
        case.rewrite_state = RewriteState.DEFERRED
        case.version += 1
