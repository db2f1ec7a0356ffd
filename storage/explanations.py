"""The explanations of cases and requests."""

from sqlmodel import Session, col, or_

from core.explanation import Explanation
from core.message import Community
from core.usage import Usage
from storage import cases, requests
from storage.tables import Case, Request
from storage.tables.case import UNTIL_ASKED
from storage.tables.explained import ExplanationState

_EXPLAINABLE = (*cases.REWRITABLE, ~col(Case.abusive))


def needed(session: Session, community: Community, limit: int) -> list[Case]:
    """`Case.needs_explanation`, worst first."""
    waiting = Case.of(community).where(
        *_EXPLAINABLE,
        Case.explanation_state == ExplanationState.WAITING,
        or_(col(Case.rewrite_state).not_in(UNTIL_ASKED), col(Case.suggestion_state).is_not(None)),
    )
    worst_first = waiting.order_by(col(Case.magnitude).desc(), col(Case.id))
    return list(session.exec(worst_first.limit(limit)))


def failed(session: Session, community: Community, after_id: int, limit: int) -> list[Case]:
    later = Case.of(community).where(
        *_EXPLAINABLE, Case.explanation_state == ExplanationState.FAILED, Case.id > after_id
    )
    return list(session.exec(later.order_by(col(Case.id)).limit(limit)))


def record_for_case(
    session: Session, started_from: Case, explanation: Explanation | None, usage: Usage
) -> Case | None:
    """Keep an explanation or a failure, unless the text was edited or erased meanwhile."""
    case = cases.get(session, started_from.community, started_from.id)
    if case is None:
        return None
    cases.add_usage(case, usage)
    if case.text == started_from.text and case.explanation is None:
        case.explanation = explanation
        case.explanation_state = (
            ExplanationState.EXPLAINED if explanation else ExplanationState.FAILED
        )
        case.version += 1
    return case


def record_for_request(
    session: Session, as_read: Request, state: ExplanationState, explanation: Explanation | None
) -> None:
    if request := requests.get(session, as_read.community, as_read.id):
        request.explanation_state, request.explanation = state, explanation
