"""Posts that wait for a score."""

from sqlmodel import Session, col, delete

from core.chat.message import Community, Message, MessageRef
from core.clock import now
from storage.tables import PENDING_LIFETIME, PendingPost

get = PendingPost.find


def add(
    session: Session, message: Message, revision: int, *, is_only_in_doubt: bool = False
) -> PendingPost:
    post = PendingPost.of_message(
        message,
        revision=revision,
        reply_to_id=message.reply_to_id,
        is_only_in_doubt=is_only_in_doubt,
        expires_at=now() + PENDING_LIFETIME,
    )
    session.add(post)
    session.flush()
    return post


def discard(session: Session, ref: MessageRef) -> bool:
    """Whether the message was waiting."""
    statement = delete(PendingPost).where(
        PendingPost.belongs_to(ref.community),
        col(PendingPost.channel_id) == ref.channel_id,
        col(PendingPost.message_id) == ref.id,
    )
    return session.exec(statement).rowcount > 0


def count_unscored(session: Session, community: Community) -> int:
    return PendingPost.count(session, community, PendingPost.needs_score)


def note_quoted_author(session: Session, as_read: PendingPost, author_id: str) -> None:
    if post := get(session, as_read.community, as_read.id):
        post.reply_to_author_id = author_id
