"""Erases a member, or a whole community. Follow either with `storage.scrubbing.scrub`."""

import re
from dataclasses import dataclass

from sqlmodel import Session, col, delete, or_, update

from core.message import Community
from storage import audit, cases, lens_requests, members, receipts
from storage.choices import CHANGED_SETTINGS
from storage.members import OptIn
from storage.scrubbing import request_rebuild
from storage.tables import AuditEntry, Case, CommunitySettings, Outcome, PendingPost, Request


@dataclass(frozen=True)
class Erased:
    # Their cards are now out of date.
    cases: list[Case]
    # How many of the member's posts and requests went, and quotes of their posts.
    texts: int


def erase_member(session: Session, community: Community, member_id: str) -> Erased:
    """Jobs in flight find their row gone or its attempt outdated, and so write nothing back."""
    own = list(session.exec(Case.of(community).where(Case.author_id == member_id)))
    for case in own:
        receipts.forget_score(session, case.ref)
        cases.anonymise(case)
    quoting = _erase_quotes(session, community, member_id)
    texts = len(own) + len(quoting)
    texts += _erase_pending(session, community, member_id)
    texts += _erase_requests(session, community, member_id)
    texts += lens_requests.erase(session, community, member_id)
    decided = _erase_as_decider(session, community, member_id)
    entries = _erase_from_audit_log(session, community, member_id)
    # A refusal of messages has to be remembered to be honoured.
    if members.opt_in(session, community, member_id) is OptIn.IN:
        members.set_opt_in(session, community, member_id, OptIn.UNSET)
    if texts or decided or entries:
        audit.record(session, community, "erased a member's data, on request", actor=None)
        request_rebuild(session)
    return Erased(list({case.id: case for case in (*own, *quoting, *decided)}.values()), texts)


def erase_community(session: Session, community: Community) -> bool:
    """Whether there was one. Its other rows go with it, by cascade."""
    gone = session.exec(delete(CommunitySettings).where(CommunitySettings.belongs_to(community)))
    request_rebuild(session)
    return gone.rowcount > 0


def _erase_quotes(session: Session, community: Community, member_id: str) -> list[Case]:
    session.exec(
        update(PendingPost)
        .where(PendingPost.belongs_to(community), col(PendingPost.reply_to_author_id) == member_id)
        .values(reply_to_id=None, reply_to_author_id=None)
    )
    quoting = list(session.exec(Case.of(community).where(Case.reply_to_author_id == member_id)))
    for case in quoting:
        case.reply_to_text = case.reply_to_author_id = None
        case.version += 1
    return quoting


def _erase_pending(session: Session, community: Community, member_id: str) -> int:
    posts = list(session.exec(PendingPost.of(community).where(PendingPost.author_id == member_id)))
    for post in posts:
        if post.failure is None:
            receipts.settle(session, post.ref, Outcome.SKIPPED)
        session.delete(post)
    return len(posts)


def _erase_requests(session: Session, community: Community, member_id: str) -> int:
    theirs = or_(col(Request.member_id) == member_id, col(Request.author_id) == member_id)
    return session.exec(delete(Request).where(Request.belongs_to(community), theirs)).rowcount


def _erase_as_decider(session: Session, community: Community, member_id: str) -> list[Case]:
    decided = list(session.exec(Case.of(community).where(Case.decider_id == member_id)))
    for case in decided:
        case.decider_id = case.decider_name = None
        case.version += 1
    return decided


def _erase_from_audit_log(session: Session, community: Community, member_id: str) -> int:
    changed = session.exec(
        update(AuditEntry)
        .where(AuditEntry.belongs_to(community), col(AuditEntry.actor_id) == member_id)
        .values(actor_id=None, actor_name=None)
    ).rowcount
    # A change to the moderators or the exemptions lists members by id.
    mention = re.compile(rf"(?<= ){re.escape(member_id)}\b")
    changes = AuditEntry.of(community).where(AuditEntry.action == CHANGED_SETTINGS)
    for entry in session.exec(changes).all():
        if entry.detail and mention.search(entry.detail):
            entry.detail = mention.sub("(erased)", entry.detail)
            changed += 1
    return changed
