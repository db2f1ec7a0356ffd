"""Members' requests to neutralize a text: the answer, its edit and its posting."""

from sqlmodel import Session

from core.chat.message import Community
from core.chat.platform import ReplyToken
from core.chat.policy import Policy
from core.clock import now
from core.explaining.explanation import Explanation
from core.rewriting.result import Neutralization
from core.scoring.reasons import Reasons
from storage import communities
from storage.intake import receipts
from storage.tables import (
    REQUEST_LIFETIME,
    ExplanationState,
    PostingState,
    Request,
    RequestState,
)

get, latest, drop_token = Request.find, Request.latest, Request.drop_token


def add(
    session: Session,
    community: Community,
    *,
    interaction_id: str,
    channel_id: str,
    member_id: str,
    text: str,
    author_id: str | None = None,
    thread_id: str | None = None,
) -> Request | None:
    """None when this interaction has been delivered before."""
    if Request.was_delivered(session, community, interaction_id):
        return None
    communities.ensure(session, community)
    return Request.add(
        session,
        community,
        interaction_id=interaction_id,
        channel_id=channel_id,
        thread_id=thread_id,
        member_id=member_id,
        author_id=author_id,
        text=text,
        expires_at=now() + REQUEST_LIFETIME,
    )


def policy_for(session: Session, request: Request) -> Policy:
    """A request made in a thread follows the thread's channel."""
    home_id = receipts.home_channel(session, request.community, request.channel_id)
    return communities.policy_for(session, request.community, home_id)


def set_state(
    session: Session,
    as_read: Request,
    state: RequestState,
    result: Neutralization | None = None,
    reasons: Reasons = (),
) -> None:
    if request := as_read.reread(session):
        request.state = state
        if result and request.result:
            # A Post button that was shown with the earlier wording must not post this one.
            request.draft, request.posting_state = None, None
            request.draft_number += 1
        if result:
            request.result, request.reasons = result, reasons


def set_token(session: Session, as_shown: Request, token: ReplyToken) -> Request | None:
    if request := as_shown.reread(session):
        request.reply_token, request.reply_expires_at = token.value, token.expires_at
        request.reply_updates = 0
    return request


def claim_update(session: Session, as_read: Request, *, allowance: int) -> ReplyToken | None:
    """Count one use of the reply token, if it has had fewer than `allowance`."""
    request = as_read.reread(session)
    if request is None or request.reply_token is None or request.reply_expires_at is None:
        return None
    if request.reply_updates >= allowance:
        return None
    request.reply_updates += 1
    return ReplyToken(request.reply_token, request.reply_expires_at)


def save_draft(request: Request, text: str) -> None:
    request.draft, request.posting_state = text, None
    request.draft_number += 1


def ask_to_post(request: Request) -> None:
    request.posting_state, request.posting_asked_at = PostingState.WAITING, now()


def claim_posting(session: Session, as_read: Request) -> Request | None:
    """The request, if the caller must now post it. That is once at most."""
    return settle_posting(session, as_read, PostingState.UNCERTAIN)


def settle_posting(session: Session, as_read: Request, state: PostingState) -> Request | None:
    """None when the request has moved on or has been erased."""
    request = as_read.reread(session)
    if request is None or request.posting_state is not as_read.posting_state:
        return None
    request.posting_state = state
    return request


def record_explanation(
    session: Session, as_read: Request, state: ExplanationState, explanation: Explanation | None
) -> None:
    if request := as_read.reread(session):
        request.explanation_state, request.explanation = state, explanation
