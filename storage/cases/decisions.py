"""Decisions, reopening and lapse. Each goes to the audit log in the same transaction."""

from datetime import timedelta

from sqlmodel import Session, col, func

from core.chat.message import Community, Member
from core.clock import now
from core.scoring.reasons import NEVER_LAPSING
from storage import communities
from storage.cases import actions
from storage.communities import audit
from storage.tables import (
    ALLOWED_TEXT_LIFETIME,
    AllowedText,
    AppealState,
    Case,
    DismissReason,
    ReviewStatus,
)

# Lines of the audit log that Undo reads.
ALLOWED = "allowed its text"
GAVE_A_REASON = "gave a reason"
ASKED_FOR_REWRITE = "asked for a rewrite"


def confirm(session: Session, case: Case, moderator: Member | None) -> bool:
    """False when somebody else decided first. With no moderator, the operator decides."""
    return decide(session, case, ReviewStatus.CONFIRMED, None, moderator)


def dismiss(
    session: Session, case: Case, moderator: Member | None, reason: DismissReason | None
) -> bool:
    return decide(session, case, ReviewStatus.DISMISSED, reason, moderator)


def reopen(session: Session, case: Case, moderator: Member | None, why: str | None = None) -> bool:
    """False when the case is open already, or is closed for good."""
    if case.status is ReviewStatus.OPEN or case.is_anonymous:
        return False
    case.status, case.reopened_at = ReviewStatus.OPEN, now()
    _forget_verdict(case)
    _disallow(session, case)
    case.has_card = case.has_card or case.digest_id is None
    _log(session, case, "reopened", moderator, why)
    return True


def take_back(
    session: Session, case: Case, action: str, was: ReviewStatus, moderator: Member | None
) -> None:
    """Put the case as it was before this line of the audit log, the last to bear on it."""
    if action == ALLOWED:
        _disallow(session, case)
    elif action == GAVE_A_REASON:
        case.dismiss_reason = None
    else:
        _forget_verdict(case)
        case.status, case.lapsed_at = was, now() if was is ReviewStatus.LAPSED else None
    _log(session, case, "undone", moderator, action)


def _log(
    session: Session, case: Case, action: str, actor: Member | None, detail: str | None = None
) -> None:
    audit.record(session, case.community, action, actor=actor, case_id=case.id, detail=detail)


def _forget_verdict(case: Case) -> None:
    case.decided_at = case.dismiss_reason = case.lapsed_at = None
    case.decider_id = case.decider_name = None


def _disallow(session: Session, case: Case) -> None:
    AllowedText.remove(session, case.community, AllowedText.text_hash == case.text_hash)


def give_reason(
    session: Session, case: Case, moderator: Member | None, reason: DismissReason
) -> bool:
    """For a case that was dismissed without one."""
    if not case.lacks_reason:
        return False
    case.dismiss_reason = reason
    _log(session, case, GAVE_A_REASON, moderator, reason.replace("_", " "))
    return True


def allow(session: Session, case: Case, moderator: Member | None) -> bool:
    """Stop a dismissed text from being flagged again, until its case is reopened."""
    if not case.may_be_allowed:
        return False
    if allowed_text(session, case.community, case.text_hash) is None:
        expiry = now() + ALLOWED_TEXT_LIFETIME
        AllowedText.add(session, case.community, text_hash=case.text_hash, expires_at=expiry)
        _log(session, case, ALLOWED, moderator)
    return True


def allowed_text(session: Session, community: Community, *hashes: str | None) -> AllowedText | None:
    return AllowedText.one(session, community, col(AllowedText.text_hash).in_(hashes))


def lapse_overdue(session: Session, community: Community, limit: int) -> None:
    """Take out of the queue what has been there for longer than allowed, if it may lapse."""
    cutoff = now() - timedelta(hours=communities.policy_for(session, community).lapse_hours)
    queued_at = func.coalesce(col(Case.reopened_at), col(Case.opened_at))
    lapses = ~Case.has(NEVER_LAPSING)
    undecided = Case.is_open & ~Case.is_appealed & lapses & (queued_at <= cutoff)
    unanswered = Case.is_appealed & (col(Case.appealed_at) <= cutoff)
    for case in Case.first(session, community, limit, undecided | unanswered):
        if case.is_appealed:
            case.appeal_state, case.owes_appeal_outcome = AppealState.LAPSED, True
            _log(session, case, "appeal lapsed", None)
        if case.status is ReviewStatus.OPEN and not case.has(NEVER_LAPSING):
            case.status, case.lapsed_at = ReviewStatus.LAPSED, now()
            _log(session, case, "lapsed", None)


def decide(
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
    # "Not at risk" says nothing of a sanction that the post had before.
    if verdict is ReviewStatus.DISMISSED and case.sanctions and not case.is_no_offence:
        actions.withdraw_sanctions(case)
        case.owes_appeal_outcome = True
    _log(session, case, verdict.value, moderator, ", ".join(details) or None)
    return True
