"""Posts that wait for a score."""

from sqlmodel import Session, col, delete, func, select

from core.message import Community, Message, MessageRef
from storage.columns import now
from storage.lifetimes import PENDING_LIFETIME
from storage.tables import PendingPost


def add(session: Session, message: Message, revision: int) -> PendingPost:
    ref = message.ref
    post = PendingPost(
        platform=ref.community.platform,
        community_id=ref.community.id,
        channel_id=ref.channel_id,
        message_id=ref.id,
        home_channel_id=message.home_channel_id,
        revision=revision,
        author_id=message.author.id,
        author_name=message.author.name,
        sent_at=message.sent_at,
        text=message.text,
        reply_to_id=message.reply_to_id,
        expires_at=now() + PENDING_LIFETIME,
    )
    session.add(post)
    session.flush()
    return post


def get(session: Session, community: Community, post_id: int) -> PendingPost | None:
    return session.exec(PendingPost.of(community).where(PendingPost.id == post_id)).first()


def discard(session: Session, ref: MessageRef) -> bool:
    """Whether the message was waiting."""
    statement = delete(PendingPost).where(
        PendingPost.belongs_to(ref.community),
        col(PendingPost.channel_id) == ref.channel_id,
        col(PendingPost.message_id) == ref.id,
    )
    return session.exec(statement).rowcount > 0


def unscored(session: Session, community: Community, limit: int) -> list[PendingPost]:
    waiting = PendingPost.of(community).where(col(PendingPost.failure).is_(None))
    return list(session.exec(waiting.order_by(col(PendingPost.id)).limit(limit)))


def count_unscored(session: Session, community: Community) -> int:
    waiting = PendingPost.belongs_to(community), col(PendingPost.failure).is_(None)
    return session.exec(select(func.count()).select_from(PendingPost).where(*waiting)).one()


def failed(session: Session, community: Community, after_id: int, limit: int) -> list[PendingPost]:
    later = PendingPost.of(community).where(
        col(PendingPost.failure).is_not(None), PendingPost.id > after_id
    )
    return list(session.exec(later.order_by(col(PendingPost.id)).limit(limit)))
