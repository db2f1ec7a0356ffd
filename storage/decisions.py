"""Verdicts, reopening and lapse. Each goes to the audit log in the same transaction."""

from datetime import datetime, timedelta

from sqlalchemy import func
from sqlmodel import Session, and_, col, or_

from core.message import Community, Member
from storage import audit
from storage.columns import now
from storage.tables import AppealState, Case, DismissReason, PostState, ReviewStatus


def confirm(session: Session, case: Case, moderator: Member | None) -> bool:
    """False when somebody else decided first. With no moderator, the operator decides."""
    return _decide(session, case, ReviewStatus.CONFIRMED, None, moderator)


def dismiss(session: Session, case: Case, moderator: Member | None, reason: DismissReason) -> bool:
    return _decide(session, case, ReviewStatus.DISMISSED, reason, moderator)


def reopen(session: Session, case: Case, moderator: Member | None, why: str | None = None) -> bool:
    """False when the case is open already, or is closed for good."""
    if case.status is ReviewStatus.OPEN or case.is_anonymous:
        return False
    case.status, case.reopened_at = ReviewStatus.OPEN, now()
    case.decided_at = case.dismiss_reason = case.lapsed_at = None
    case.decider_id = case.decider_name = None
    case.has_card = case.has_card or case.digest_id is None
    case.version += 1
    audit.record(session, case.community, "reopened", actor=moderator, case_id=case.id, detail=why)
    return True


def overdue(session: Session, community: Community, hours: int, limit: int) -> list[Case]:
    """Cases that have been in the queue for longer than this."""
    cutoff = _cutoff(hours)
    undecided = and_(
        col(Case.status) == ReviewStatus.OPEN,
        col(Case.post_state) == PostState.FLAGGED,
        col(Case.appeal_state).is_distinct_from(AppealState.OPEN),
        func.coalesce(col(Case.reopened_at), col(Case.opened_at)) <= cutoff,
    )
    unanswered = and_(col(Case.appeal_state) == AppealState.OPEN, col(Case.appealed_at) <= cutoff)
    return list(session.exec(Case.of(community).where(or_(undecided, unanswered)).limit(limit)))


def lapse(session: Session, case: Case) -> None:
    if case.appeal_state is AppealState.OPEN:
        case.appeal_state, case.owes_appeal_outcome = AppealState.LAPSED, True
        audit.record(session, case.community, "appeal lapsed", actor=None, case_id=case.id)
    if case.status is ReviewStatus.OPEN:
        case.status, case.lapsed_at = ReviewStatus.LAPSED, now()
        audit.record(session, case.community, "lapsed", actor=None, case_id=case.id)
    case.version += 1


def _cutoff(hours: int) -> datetime:
    return now() - timedelta(hours=hours)


def _decide(
    session: Session,
    case: Case,
    verdict: ReviewStatus,
    reason: DismissReason | None,
    moderator: Member | None,
) -> bool:
    if not case.awaits_decision:
        return False
    case.status, case.dismiss_reason, case.lapsed_at = verdict, reason, None
    # Answering an appeal does not change how long the case first waited.
    case.decided_at = case.decided_at or now()
    case.decider_id = moderator.id if moderator else None
    case.decider_name = moderator.name if moderator else None
    details = [reason.replace("_", " ")] if reason else []
    outcome = AppealState.UPHELD if verdict is ReviewStatus.DISMISSED else AppealState.REJECTED
    if case.appeal_state not in (None, outcome):
        case.appeal_state, case.owes_appeal_outcome = outcome, True
        details.append(f"appeal {outcome}")
    case.version += 1
    detail = ", ".join(details) or None
    audit.record(
        session, case.community, verdict.value, actor=moderator, case_id=case.id, detail=detail
    )
    return True
