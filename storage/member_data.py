"""Everything that a community's tables hold about one member."""

from dataclasses import dataclass

from sqlmodel import Session, col

from core.message import Community
from storage import lens_requests, members
from storage.members import OptIn
from storage.tables import AuditEntry, Case, PendingPost, Request
from storage.tables.lens import LensRequest


@dataclass(frozen=True)
class MemberData:
    opt_in: OptIn
    cases: list[Case]
    pending: list[PendingPost]
    requests: list[Request]
    # Other members' rows that hold a post of theirs.
    quoting_cases: list[Case]
    quoting_requests: list[Request]
    actions: list[AuditEntry]
    # Asked for by them, or of a post of theirs.
    maps: list[LensRequest]


def gather(session: Session, community: Community, member_id: str) -> MemberData:
    cases = Case.of(community).order_by(col(Case.id))
    requests = Request.of(community).order_by(col(Request.id))
    by_others = requests.where(Request.member_id != member_id)
    pending = PendingPost.of(community).order_by(col(PendingPost.id))
    entries = AuditEntry.of(community).order_by(col(AuditEntry.id))
    return MemberData(
        opt_in=members.opt_in(session, community, member_id),
        cases=list(session.exec(cases.where(Case.author_id == member_id))),
        pending=list(session.exec(pending.where(PendingPost.author_id == member_id))),
        requests=list(session.exec(requests.where(Request.member_id == member_id))),
        quoting_cases=list(session.exec(cases.where(Case.reply_to_author_id == member_id))),
        quoting_requests=list(session.exec(by_others.where(Request.author_id == member_id))),
        actions=list(session.exec(entries.where(AuditEntry.actor_id == member_id))),
        maps=lens_requests.involving(session, community, member_id),
    )
