"""Gathers or erases a member's data. Follow an erasure with `scrub`."""

import logging
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete

from core.chat.message import Community
from core.clock import now
from storage.cases import actions, changes, history
from storage.communities import audit, members, sign_ins
from storage.communities.configuration import CHANGED_SETTINGS
from storage.communities.members import OptIn
from storage.db.database import Database
from storage.db.outage import DiskFullError
from storage.intake import pending, receipts, rescans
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
    by_others = Request.author_id == member_id, Request.member_id != member_id
    return MemberData(
        opt_in=members.opt_in(session, community, member_id),
        cases=Case.every(session, community, Case.author_id == member_id),
        kept_sanctions=history.kept_of(session, community, member_id),
        pending=PendingPost.every(session, community, PendingPost.author_id == member_id),
        requests=Request.every(session, community, Request.member_id == member_id),
        quoting_cases=Case.every(session, community, Case.reply_to_author_id == member_id),
        quoting_requests=Request.every(session, community, *by_others),
        actions=AuditEntry.every(session, community, AuditEntry.actor_id == member_id),
        maps=LensRequest.every(session, community, LensRequest.involving(member_id)),
    )


def evidence_against(session: Session, community: Community, member_id: str) -> list[Case]:
    return Case.every(session, community, Case.author_id == member_id, Case.is_evidence)


def erase_member(
    session: Session, community: Community, member_id: str, *, keep_evidence: bool = False
) -> int:
    """Return how many texts went. Jobs in flight find their row gone or outdated.

    `keep_evidence` is for a member's own request, and also keeps the record of their sanctions.
    """
    if keep_evidence:
        for case in evidence_against(session, community, member_id):
            case.awaits_erasure = True
    own = Case.every(session, community, Case.author_id == member_id)
    own = [case for case in own if not (keep_evidence and case.is_evidence)]
    for case in own:
        receipts.forget_score(session, case.ref)
        close_for_good(session, case)
    rescans.note_erasure(session, community, member_id)
    is_theirs = KeptSanction.member_id == member_id
    dropped = 0 if keep_evidence else KeptSanction.remove(session, community, is_theirs)
    posts = PendingPost.every(session, community, PendingPost.author_id == member_id)
    for post in posts:
        pending.give_up(session, post, Outcome.SKIPPED)
    texts = len(own) + len(posts) + _erase_quotes(session, community, member_id)
    for table in (Request, LensRequest):
        texts += table.remove(session, community, table.involving(member_id))
    decided = Case.every(session, community, Case.decider_id == member_id)
    for case in decided:
        case.decider_id = case.decider_name = None
    for case in Case.every(session, community, col(Case.actions).is_not(None)):
        actions.forget_moderator(case, member_id)
    Pointer.remove(session, community, Pointer.member_id == member_id)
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
    request_rebuild(session)
    return CommunitySettings.remove(session, community) > 0


def _erase_quotes(session: Session, community: Community, member_id: str) -> int:
    is_reply = PendingPost.reply_to_author_id == member_id
    PendingPost.change(session, community, is_reply, reply_to_id=None, reply_to_author_id=None)
    quoting = Case.every(session, community, Case.reply_to_author_id == member_id)
    for case in quoting:
        case.reply_to_text = case.reply_to_author_id = None
    return len(quoting)


def _erase_from_audit_log(session: Session, community: Community, member_id: str) -> int:
    is_theirs = AuditEntry.actor_id == member_id
    changed = AuditEntry.change(session, community, is_theirs, actor_id=None, actor_name=None)
    # A change to the moderators or the exemptions lists members by id.
    mention = re.compile(rf"(?<= ){re.escape(member_id)}\b")
    for entry in AuditEntry.every(session, community, AuditEntry.action == CHANGED_SETTINGS):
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
