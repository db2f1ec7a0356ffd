"""Posts that wait for a score."""

from sqlmodel import Session

from core.chat.message import Community, Message, MessageRef
from core.clock import now
from storage.intake import receipts
from storage.tables import PENDING_LIFETIME, Outcome, PendingPost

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
    return PendingPost.remove(session, ref.community, PendingPost.is_at(ref)) > 0


def give_up(session: Session, post: PendingPost, outcome: Outcome) -> None:
    """One that has failed already goes on counting as that."""
    if post.needs_score:
        receipts.settle(session, post.ref, outcome)
    session.delete(post)


def count_unscored(session: Session, community: Community) -> int:
    return PendingPost.count(session, community, PendingPost.needs_score)


def note_quoted_author(session: Session, as_read: PendingPost, author_id: str) -> None:
    if post := as_read.reread(session):
        post.reply_to_author_id = author_id
