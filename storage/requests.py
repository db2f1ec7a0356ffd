"""Members' requests to neutralize a text, and the tokens that answer them."""

from sqlmodel import Session, col, or_

from core.message import Community
from core.platform import ReplyToken
from core.result import Neutralization
from storage import communities
from storage.columns import now
from storage.lifetimes import REQUEST_LIFETIME
from storage.tables import PostingState, Request, RequestState
from storage.tables.explained import ExplanationState
from storage.tables.request import UNFINISHED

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
) -> Request | None:
    """None when this interaction has been delivered before."""
    if Request.was_delivered(session, community, interaction_id):
        return None
    communities.ensure(session, community)
    request = Request(
        platform=community.platform,
        community_id=community.id,
        interaction_id=interaction_id,
        channel_id=channel_id,
        member_id=member_id,
        author_id=author_id,
        text=text,
        expires_at=now() + REQUEST_LIFETIME,
    )
    session.add(request)
    return request


def outstanding(session: Session, community: Community, limit: int) -> list[Request]:
    """Requests that still need an answer, a posting or an explanation, or any of them shown."""
    due = Request.unexpired(community).where(
        or_(
            col(Request.state).in_(UNFINISHED),
            col(Request.posting_state) == PostingState.WAITING,
            col(Request.explanation_state) == ExplanationState.WAITING,
            col(Request.reply_token).is_not(None),
        )
    )
    return list(session.exec(due.order_by(col(Request.id)).limit(limit)))


def set_state(
    session: Session,
    community: Community,
    request_id: int,
    state: RequestState,
    result: Neutralization | None = None,
) -> None:
    if request := get(session, community, request_id):
        request.state = state
        if result and request.result:
            # A Post button that was shown with the earlier wording must not post this one.
            request.draft, request.posting_state = None, None
            request.draft_number += 1
        request.result = result or request.result


def set_token(
    session: Session, community: Community, request_id: int, token: ReplyToken | None
) -> None:
    if request := get(session, community, request_id):
        request.reply_token = token.value if token else None
        request.reply_expires_at = token.expires_at if token else None
        request.reply_updates = 0


def claim_update(
    session: Session, community: Community, request_id: int, *, allowance: int
) -> ReplyToken | None:
    """Count one use of the reply token, if it has had fewer than `allowance`."""
    request = get(session, community, request_id)
    if request is None or request.reply_token is None or request.reply_expires_at is None:
        return None
    if request.reply_updates >= allowance:
        return None
    request.reply_updates += 1
    return ReplyToken(request.reply_token, request.reply_expires_at)
