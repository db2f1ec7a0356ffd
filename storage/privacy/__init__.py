"""Gathers or erases a member's data. Follow an erasure with `scrub`."""

import logging
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, update

from core.chat.message import Community
from core.clock import now
from storage.cases import actions, changes, history
from storage.communities import audit, members, sign_ins
from storage.communities.configuration import CHANGED_SETTINGS
from storage.communities.members import OptIn
from storage.db.database import Database
from storage.db.outage import DiskFullError
from storage.intake import receipts, rescans
from storage.tables import (
    AuditEntry,
    Case,
    CommunitySettings,
    KeptSanction,
    LensRequest,
    Outcome,
    PendingPost,
    Pointer,
    Request,
    Secret,
)

log = logging.getLogger(__name__)

# A rebuild holds up all other work for as long as copying the file takes.
REBUILD_EVERY = timedelta(days=1)
WAIT_FOR_ROOM = timedelta(hours=1)
_REBUILT_AT = "rebuilt_at"


@dataclass(frozen=True)
class MemberData:
    opt_in: OptIn
    cases: list[Case]
    kept_sanctions: list[KeptSanction]
    pending: list[PendingPost]
    requests: list[Request]
    # Other members' rows that hold a post of theirs.
    quoting_cases: list[Case]
    quoting_requests: list[Request]
    actions: list[AuditEntry]
    # Asked for by them, or of a post of theirs.
    maps: list[LensRequest]


def member_data(session: Session, community: Community, member_id: str) -> MemberData:
    cases = Case.of(community).order_by(col(Case.id))
    requests = Request.of(community).order_by(col(Request.id))
    by_others = requests.where(Request.member_id != member_id)
    pending = PendingPost.of(community).order_by(col(PendingPost.id))
    entries = AuditEntry.of(community).order_by(col(AuditEntry.id))
    return MemberData(
        opt_in=members.opt_in(session, community, member_id),
        cases=list(session.exec(cases.where(Case.author_id == member_id))),
        kept_sanctions=history.kept_of(session, community, member_id),
        pending=list(session.exec(pending.where(PendingPost.author_id == member_id))),
        requests=list(session.exec(requests.where(Request.member_id == member_id))),
        quoting_cases=list(session.exec(cases.where(Case.reply_to_author_id == member_id))),
        quoting_requests=list(session.exec(by_others.where(Request.author_id == member_id))),
        actions=list(session.exec(entries.where(AuditEntry.actor_id == member_id))),
        maps=LensRequest.first(session, community, None, LensRequest.involving(member_id)),
    )


def evidence_against(session: Session, community: Community, member_id: str) -> list[Case]:
    return Case.first(session, community, None, Case.author_id == member_id, Case.is_evidence)


def erase_member(
    session: Session, community: Community, member_id: str, *, keep_evidence: bool = False
) -> int:
    """Return how many texts went. Jobs in flight find their row gone or outdated.

    `keep_evidence` is for a member's own request, and also keeps the record of their sanctions.
    """
    if keep_evidence:
        for case in evidence_against(session, community, member_id):
            case.awaits_erasure = True
    own = Case.first(session, community, None, Case.author_id == member_id)
    own = [case for case in own if not (keep_evidence and case.is_evidence)]
    for case in own:
        receipts.forget_score(session, case.ref)
        close_for_good(session, case)
    rescans.note_erasure(session, community, member_id)
    dropped = [] if keep_evidence else history.kept_of(session, community, member_id)
    for sanction in dropped:
        session.delete(sanction)
    texts = len(own) + _erase_quotes(session, community, member_id)
    texts += _erase_pending(session, community, member_id)
    for table in (Request, LensRequest):
        theirs = delete(table).where(table.belongs_to(community), table.involving(member_id))
        texts += session.exec(theirs).rowcount
    decided = Case.first(session, community, None, Case.decider_id == member_id)
    for case in decided:
        case.decider_id = case.decider_name = None
    for case in Case.first(session, community, None, col(Case.actions).is_not(None)):
        actions.forget_moderator(case, member_id)
    session.exec(
        delete(Pointer).where(Pointer.belongs_to(community), col(Pointer.member_id) == member_id)
    )
    sign_ins.end_all(session, community, member_id)
    entries = _erase_from_audit_log(session, community, member_id)
    # A refusal of messages has to be remembered to be honoured.
    if members.opt_in(session, community, member_id) is OptIn.IN:
        members.set_opt_in(session, community, member_id, OptIn.UNSET)
    if texts or decided or entries or dropped:
        audit.record(session, community, "erased a member's data, on request", actor=None)
        request_rebuild(session)
    return texts


def close_for_good(session: Session, case: Case) -> None:
    receipts.close(session, case.ref)
    history.keep_sanctions(session, case)
    changes.anonymise(case)


def erase_community(session: Session, community: Community) -> bool:
    """Whether there was one. Its other rows go with it, by cascade."""
    gone = session.exec(delete(CommunitySettings).where(CommunitySettings.belongs_to(community)))
    request_rebuild(session)
    return gone.rowcount > 0


def _erase_quotes(session: Session, community: Community, member_id: str) -> int:
    session.exec(
        update(PendingPost)
        .where(PendingPost.belongs_to(community), col(PendingPost.reply_to_author_id) == member_id)
        .values(reply_to_id=None, reply_to_author_id=None)
    )
    quoting = list(session.exec(Case.of(community).where(Case.reply_to_author_id == member_id)))
    for case in quoting:
        case.reply_to_text = case.reply_to_author_id = None
    return len(quoting)


def _erase_pending(session: Session, community: Community, member_id: str) -> int:
    posts = list(session.exec(PendingPost.of(community).where(PendingPost.author_id == member_id)))
    for post in posts:
        if post.failure is None:
            receipts.settle(session, post.ref, Outcome.SKIPPED)
        session.delete(post)
    return len(posts)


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


def request_rebuild(session: Session) -> None:
    """Recorded with the erasure, so that a crash in between only puts it off until the start."""
    session.exec(delete(Secret).where(col(Secret.name) == _REBUILT_AT))


async def scrub(database: Database, at: datetime | None = None) -> None:
    at = at or now()
    if await database.write(_claim_rebuild, at):
        try:
            await database.rebuild()
        except DiskFullError:
            # It needs room for a copy of the file, where other work may still have enough.
            await database.write(_record_rebuild, at - REBUILD_EVERY + WAIT_FOR_ROOM)
            log.warning("The disk is too full to rebuild the database. Trying again in an hour.")
    await database.flush_log()


def _claim_rebuild(session: Session, at: datetime) -> bool:
    last = session.get(Secret, _REBUILT_AT)
    if last and abs(at - datetime.fromisoformat(last.value)) < REBUILD_EVERY:
        return False
    _record_rebuild(session, at)
    return True


def _record_rebuild(session: Session, at: datetime) -> None:
    session.merge(Secret(name=_REBUILT_AT, value=at.isoformat()))
