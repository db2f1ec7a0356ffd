"""Members' requests for framing maps."""

from sqlmodel import Session

from core.chat.message import Community
from core.chat.platform import ReplyToken
from core.clock import now
from core.lens.article import Article
from core.lens.framing_map import Findings, FramingMap, Source
from storage import communities
from storage.tables import REQUEST_LIFETIME, LensRequest, LensState

get, latest = LensRequest.find, LensRequest.latest
was_delivered, drop_token = LensRequest.was_delivered, LensRequest.drop_token


def add(
    session: Session,
    community: Community,
    article: Article,
    source: Source,
    *,
    interaction_id: str,
    member_id: str,
    author_id: str | None,
) -> LensRequest:
    communities.ensure(session, community)
    return LensRequest.add(
        session,
        community,
        interaction_id=interaction_id,
        member_id=member_id,
        author_id=author_id,
        source=source,
        title=article.title,
        text=article.text,
        parts=len(article.parts),
        expires_at=now() + REQUEST_LIFETIME,
    )


def add_part(session: Session, as_read: LensRequest, findings: Findings) -> LensRequest | None:
    """A part that two jobs have read is kept once."""
    request = as_read.reread(session)
    if request and not request.is_finished and request.parts_read == as_read.parts_read:
        request.findings = (*request.findings, findings)
        request.parts_read += 1
    return request


def finish(session: Session, as_read: LensRequest, result: FramingMap | None) -> LensRequest | None:
    """However long the reading took, the member has the whole lifetime to fetch the result."""
    request = as_read.reread(session)
    if request and not request.is_finished:
        request.state = LensState.MAPPED if result else LensState.FAILED
        request.result, request.findings = result, ()
        request.expires_at = now() + REQUEST_LIFETIME
    return request


def set_token(session: Session, as_shown: LensRequest, token: ReplyToken) -> LensRequest | None:
    if request := as_shown.reread(session):
        request.reply_token, request.reply_expires_at = token.value, token.expires_at
    return request
