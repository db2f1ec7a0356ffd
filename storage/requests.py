"""Members' requests to neutralize a text, and the tokens that answer them."""

from sqlmodel import Session, col, or_
from sqlmodel.sql.expression import SelectOfScalar

from core.message import Community
from core.platform import ReplyToken
from core.result import Neutralization
from storage import communities
from storage.columns import now
from storage.lifetimes import REQUEST_LIFETIME
from storage.tables import PostingState, Request, RequestState
from storage.tables.explained import ExplanationState
from storage.tables.request import UNFINISHED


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
    if session.exec(Request.of(community).where(Request.interaction_id == interaction_id)).first():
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


def get(session: Session, community: Community, request_id: int) -> Request | None:
    return session.exec(_unexpired(community).where(Request.id == request_id)).first()


def latest(session: Session, community: Community, member_id: str) -> Request | None:
    own = _unexpired(community).where(Request.member_id == member_id)
    return session.exec(own.order_by(col(Request.id).desc()).limit(1)).first()


def outstanding(session: Session, community: Community, limit: int) -> list[Request]:
    """Requests that still need an answer, a posting or an explanation, or any of them shown."""
    due = _unexpired(community).where(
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
        request.state, request.result = state, result


def set_token(
    session: Session, community: Community, request_id: int, token: ReplyToken | None
) -> None:
    if request := get(session, community, request_id):
        request.reply_token = token.value if token else None
        request.reply_expires_at = token.expires_at if token else None
        request.reply_updates = 0


def drop_token(session: Session, as_shown: Request) -> None:
    """Forget the token that was used, but not one from a later click."""
    request = get(session, as_shown.community, as_shown.id)
    if request and request.reply_token == as_shown.reply_token:
        request.reply_token = request.reply_expires_at = None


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


def _unexpired(community: Community) -> SelectOfScalar[Request]:
    return Request.of(community).where(Request.expires_at > now())
