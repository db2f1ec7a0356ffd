"""Verdicts, reopening and lapse. Each goes to the audit log in the same transaction."""

from datetime import timedelta

from sqlmodel import Session, col, func

from core.clock import now
from core.message import Community, Member
from storage import communities
from storage.communities import audit
from storage.tables import AppealState, Case, DismissReason, ReviewStatus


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
    audit.record(session, case.community, "reopened", actor=moderator, case_id=case.id, detail=why)
    return True


def lapse_overdue(session: Session, community: Community, limit: int) -> None:
    """Take out of the queue what has been there for longer than the community allows."""
    cutoff = now() - timedelta(hours=communities.policy_for(session, community).lapse_hours)
    queued_at = func.coalesce(col(Case.reopened_at), col(Case.opened_at))
    undecided = Case.is_open & ~Case.is_appealed & (queued_at <= cutoff)
    unanswered = Case.is_appealed & (col(Case.appealed_at) <= cutoff)
    for case in Case.first(session, community, limit, undecided | unanswered):
        if case.is_appealed:
            case.appeal_state, case.owes_appeal_outcome = AppealState.LAPSED, True
            audit.record(session, community, "appeal lapsed", actor=None, case_id=case.id)
        if case.status is ReviewStatus.OPEN:
            case.status, case.lapsed_at = ReviewStatus.LAPSED, now()
            audit.record(session, community, "lapsed", actor=None, case_id=case.id)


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
    detail = ", ".join(details) or None
    audit.record(
        session, case.community, verdict.value, actor=moderator, case_id=case.id, detail=detail
    )
    return True
