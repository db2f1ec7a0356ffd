"""Removes what has been kept for as long as it may be."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, select

from core.chat.message import Community
from core.clock import now
from core.scoring.reasons import EVIDENCE
from storage import communities
from storage.communities import notices
from storage.db.database import Database
from storage.intake import pending, receipts
from storage.privacy import close_for_good, erase_community, request_rebuild, scrub
from storage.tables import (
    AUDIT_LIFETIME,
    EVIDENCE_LIFETIME,
    NOTICE_LIFETIME,
    PENDING_LIFETIME,
    REMOVAL_GRACE,
    SANCTIONS,
    AllowedText,
    AuditEntry,
    CachedScore,
    Case,
    ExpiredRequests,
    KeptSanction,
    LensRequest,
    Notice,
    Outcome,
    PendingPost,
    Pointer,
    Request,
    SignIn,
    ThrottledUse,
    Topic,
)

# Other work gets its turn between transactions.
ROWS_PER_TRANSACTION = 500
# A slip of the hand must not lose the name of somebody who needs help.
TIME_TO_UNDO = timedelta(minutes=10)
# From a sanction, and again from the appeal for its answer.
TIME_TO_APPEAL = timedelta(days=7)


async def expire(database: Database, at: datetime | None = None) -> None:
    """Remove what has run out, in every community. The sweep then updates the cards."""
    at = at or now()
    for settings in await database.read(communities.known):
        while await database.write(_expire_in, settings.community, at):
            pass
    await database.write(_delete_expired, at)
    await scrub(database, at)


def _expire_in(session: Session, community: Community, at: datetime) -> bool:
    """Whether there may be more to do."""
    settings = communities.find(session, community)
    if settings and settings.removed_at and settings.removed_at + REMOVAL_GRACE <= at:
        erase_community(session, community)
        return False
    retention = timedelta(days=communities.policy_for(session, community).retention_days)

    is_held = Case.has(EVIDENCE) & Case.is_open & (col(Case.opened_at) > at - EVIDENCE_LIFETIME)
    is_held |= _is_in_dispute(community, since=at - min(TIME_TO_APPEAL, retention))
    is_old = (col(Case.opened_at) <= at - retention) & ~is_held
    is_released = col(Case.awaits_erasure) & ~Case.is_evidence
    is_cared_for = Case.is_only_about_a_risk & (col(Case.decided_at) <= at - TIME_TO_UNDO)
    old = Case.of(community).where(is_old | is_released | is_cared_for, col(Case.text).is_not(None))
    old_cases = session.exec(old.limit(ROWS_PER_TRANSACTION)).all()
    for case in old_cases:
        if case.awaits_erasure:
            receipts.forget_score(session, case.ref)
            request_rebuild(session)
        if case.is_only_about_a_risk:
            _forget_quotes_of(session, case)
        close_for_good(session, case)
    KeptSanction.remove(session, community, KeptSanction.at <= at - retention)

    due = at + max(PENDING_LIFETIME - retention, timedelta())
    stale = PendingPost.of(community, PendingPost.expires_at <= due)
    stale_posts = session.exec(stale.limit(ROWS_PER_TRANSACTION)).all()
    for post in stale_posts:
        pending.give_up(session, post, Outcome.SHED)
    shed = sum(post.needs_score for post in stale_posts)
    notices.count_losses(session, community, Topic.SHEDDING, shed)
    _expire_requests(session, community, at)
    return ROWS_PER_TRANSACTION in (len(old_cases), len(stale_posts))


def _is_in_dispute(community: Community, since: datetime) -> ColumnElement[bool]:
    """A case's own record of its sanctions may be encrypted, so the audit log is asked."""
    lately = select(AuditEntry.case_id).where(
        AuditEntry.belongs_to(community),
        col(AuditEntry.at) > since,
        col(AuditEntry.action).in_([*map(str, SANCTIONS), "appealed"]),
        col(AuditEntry.case_id).is_not(None),
    )
    return col(Case.id).in_(lately) & ~col(Case.awaits_erasure)


def _forget_quotes_of(session: Session, case: Case) -> None:
    words = {case.text, case.edited_text, *(case.earlier_texts or ())}
    for reply in Case.every(session, case.community, Case.reply_to_author_id == case.author_id):
        if reply.reply_to_text in words:
            reply.reply_to_text = reply.reply_to_author_id = None


def _delete_expired(session: Session, at: datetime) -> None:
    asked = (Request, LensRequest, Pointer, SignIn)
    receipts.expire(session, at)
    for table in (*asked, CachedScore, ThrottledUse, AllowedText):
        session.exec(delete(table).where(col(table.expires_at) <= at))
    session.exec(delete(AuditEntry).where(col(AuditEntry.at) <= at - AUDIT_LIFETIME))
    session.exec(delete(Notice).where(col(Notice.ends_at) <= at - NOTICE_LIFETIME))


def _expire_requests(session: Session, community: Community, at: datetime) -> None:
    """Remove and count the requests that have run out with no answer."""
    if gone := Request.remove(session, community, Request.expires_at <= at, ~Request.is_finished):
        day = communities.today(session, community)
        ExpiredRequests.ensure(session, community, day=day).requests += gone
        notices.count_losses(session, community, Topic.UNANSWERED, gone)
