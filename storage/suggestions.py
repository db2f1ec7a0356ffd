"""A case's suggestion to its author, and the author's appeal."""

from sqlmodel import Session, and_, col, or_

from core.message import Community, MessageRef
from storage import audit, cases, members
from storage.columns import now
from storage.tables import AppealState, Case, SuggestionState


def may_offer(case: Case) -> bool:
    is_fitting = case.is_live and case.is_scored and not case.abusive
    return is_fitting and case.author_id is not None and case.suggestion_state is None


def offer(case: Case, text: str, *, is_nudge: bool) -> None:
    case.suggestion_state, case.suggestion_text = SuggestionState.WAITING, text
    case.suggested_at, case.is_nudge = now(), is_nudge
    case.version += 1


def claim(session: Session, case: Case) -> bool:
    """Whether the caller must now send the direct message. It is true once at most."""
    if case.suggestion_state is not SuggestionState.WAITING:
        return False
    case.version += 1
    if not case.is_live or case.abusive or (case.is_nudge and not case.may_be_nudged):
        # The post was edited, deleted or dismissed before the nudge could go.
        case.suggestion_state = case.suggestion_text = case.suggested_at = None
        case.is_nudge = False
        return False
    is_welcome = _may_message(session, case)
    case.suggestion_state = SuggestionState.UNCERTAIN if is_welcome else SuggestionState.INBOX
    return is_welcome


def record_send(session: Session, as_sent: Case, direct: MessageRef | None) -> Case | None:
    """With no message, the platform refused it."""
    case = cases.get(session, as_sent.community, as_sent.id)
    if case is None:
        return None
    is_current = case.version == as_sent.version
    case.suggestion_state = SuggestionState.DIRECT if direct else SuggestionState.REFUSED
    case.version += 1
    if direct:
        case.direct_channel_id, case.direct_id = direct.channel_id, direct.id
        case.direct_version = case.version if is_current else as_sent.version
    return case


def record_update(session: Session, as_shown: Case) -> None:
    if case := cases.get(session, as_shown.community, as_shown.id):
        case.direct_version = as_shown.version
        if as_shown.is_anonymous:
            # The conversation's id would lead back to the author.
            case.direct_channel_id = case.direct_id = None


def appeal(session: Session, case: Case) -> bool:
    """False when there is nothing to appeal against, or it has been done."""
    if not case.may_be_appealed:
        return False
    case.appeal_state, case.appealed_at = AppealState.OPEN, now()
    # A case from a digest now gets a card, which is news enough.
    case.owes_appeal_notice, case.has_card = case.has_card, True
    case.version += 1
    audit.record(session, case.community, "appealed", actor=None, case_id=case.id)
    return True


def claim_outcome(session: Session, case: Case) -> bool:
    """Whether the caller must now message the author about their appeal."""
    is_owed, case.owes_appeal_outcome = case.owes_appeal_outcome, False
    return is_owed and _may_message(session, case)


def inbox(
    session: Session, community: Community, member_id: str, *, skip: int, limit: int
) -> list[Case]:
    """Newest first."""
    own = Case.of(community).where(
        Case.author_id == member_id, col(Case.suggestion_state).is_not(None)
    )
    newest_first = own.order_by(col(Case.suggested_at).desc(), col(Case.id).desc())
    return list(session.exec(newest_first.offset(skip).limit(limit)))


def owing_authors(session: Session, community: Community, limit: int) -> list[Case]:
    owing = Case.of(community).where(
        or_(
            col(Case.suggestion_state) == SuggestionState.WAITING,
            col(Case.owes_appeal_outcome),
            and_(col(Case.direct_id).is_not(None), col(Case.version) > Case.direct_version),
        )
    )
    return list(session.exec(owing.order_by(col(Case.id)).limit(limit)))


def _may_message(session: Session, case: Case) -> bool:
    author_id = case.author_id
    return author_id is not None and members.may_message(session, case.community, author_id)
