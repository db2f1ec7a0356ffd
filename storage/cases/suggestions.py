"""A case's suggestion to its author, the author's inbox, and their appeal."""

from datetime import datetime

from sqlmodel import Session, col

from core.chat.message import Community, MessageRef
from core.clock import now
from storage.communities import audit, members
from storage.communities.members import OptIn
from storage.tables import AppealState, Case, SuggestionState


def offer(case: Case, text: str, *, is_nudge: bool) -> None:
    case.suggestion_state, case.suggestion_text = SuggestionState.WAITING, text
    case.suggested_at, case.is_nudge, case.awaits_suggestion = now(), is_nudge, False


def claim(session: Session, as_read: Case) -> Case | None:
    """The case, if the caller must now tell its author. That is once at most."""
    case = as_read.reread(session)
    if case is None or case.suggestion_state is not SuggestionState.WAITING:
        return None
    if not case.may_be_reworded:
        # The post was edited, deleted or dismissed before the nudge could go.
        case.suggestion_state = case.suggestion_text = case.suggested_at = None
        case.is_nudge = False
        return None
    is_welcome = members.opt_in(session, case.community, case.author_id or "") is not OptIn.OUT
    case.suggestion_state = SuggestionState.UNCERTAIN if is_welcome else SuggestionState.INBOX
    return case if is_welcome else None


def record_send(session: Session, as_sent: Case, direct: MessageRef | None) -> None:
    """With no direct message, the author was told beside their post."""
    case = as_sent.reread(session)
    if case is None:
        return
    is_current = case.version == as_sent.version
    case.suggestion_state = SuggestionState.DIRECT if direct else SuggestionState.TOLD
    if direct:
        case.direct_channel_id, case.direct_id = direct.channel_id, direct.id
        # The flush raises the version, for a change that the direct message does not show.
        session.flush()
        case.direct_version = case.version if is_current else as_sent.version


def record_refusal(session: Session, as_sent: Case) -> None:
    if case := as_sent.reread(session):
        case.suggestion_state = SuggestionState.REFUSED


def record_update(session: Session, as_shown: Case) -> None:
    if case := as_shown.reread(session):
        case.direct_version = as_shown.version
        if as_shown.is_anonymous:
            # The conversation's id would lead back to the author.
            case.direct_channel_id = case.direct_id = None


def appeal(session: Session, case: Case) -> bool:
    """False when there is nothing to appeal against, or it has been done."""
    if not case.may_be_appealed:
        return False
    case.appeal_state, case.appealed_at, case.appeal_text = AppealState.OPEN, now(), None
    # A case from a digest now gets a card, which is news enough.
    case.owes_appeal_notice, case.has_card = case.has_card, True
    audit.record(session, case.community, "appealed", actor=None, case_id=case.id)
    return True


def claim_outcome(session: Session, as_read: Case) -> Case | None:
    """The case, if the caller must now message the author about their appeal."""
    case = as_read.reread(session)
    if case is None or not case.owes_appeal_outcome:
        return None
    case.owes_appeal_outcome = False
    return case if case.author_id else None


def inbox(session: Session, community: Community, member_id: str) -> list[Case]:
    """The cases that their author was told of, the latest news first."""
    has_news = col(Case.suggestion_state).is_not(None) | col(Case.actions).is_not(None)
    own = Case.every(session, community, Case.author_id == member_id, has_news)
    return sorted(filter(_news_times, own), key=lambda case: max(_news_times(case)), reverse=True)


def _news_times(case: Case) -> list[datetime]:
    return list(filter(None, (case.suggested_at, *(each.at for each in case.sanctions_given))))
