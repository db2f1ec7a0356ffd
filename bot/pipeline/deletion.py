"""What a deleted message leaves behind."""

from sqlmodel import Session

from core.message import MessageRef
from storage import cases, pending, receipts
from storage.tables import Case, Outcome


def record_deletion(session: Session, ref: MessageRef) -> Case | None:
    """Drop text that still waits for a score, and mark the message's case."""
    if pending.discard(session, ref):
        receipts.settle(session, ref, Outcome.SKIPPED)
    return cases.mark_deleted(session, ref)
