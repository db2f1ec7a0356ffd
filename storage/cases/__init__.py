"""Finds cases. The modules beside this one change them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnExpressionArgument, func
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from core.chat.message import Community, MessageRef
from core.scoring.reasons import Reason
from storage.tables import Case, KeptSanction, Origin, PendingPost, PostState
from storage.tables.case import URGENCY

APPEALS = "appeals"
# Those that the report counts as flagged.
FLAGS = "flags"
# The parts of the queue that can be asked for by name.
KINDS: dict[str, ColumnExpressionArgument[bool]] = {
    **{reason.rule.wording.listed_as: Case.has([reason]) for reason in Reason},
    APPEALS: col(Case.appeal_state).is_not(None),
    FLAGS: col(Case.origin).in_((Origin.FLAG, Origin.PHRASE))
    & (col(Case.post_state) != PostState.CLEARED),
}


@dataclass(frozen=True)
class CaseFilter:
    """A part that is left empty lets every case through."""

    statuses: Collection[str] = ()
    origin: str | None = None
    channel_id: str | None = None
    since: datetime | None = None
    min_magnitude: float | None = None
    is_appealed: bool = False
    is_open: bool = False
    kind: str | None = None
    author_id: str | None = None
    digest_id: int | None = None
    # The first moment, and the one after the last.
    sent_between: tuple[datetime, datetime] | None = None

    def conditions(self) -> Iterator[ColumnExpressionArgument[bool]]:
        if self.statuses:
            yield col(Case.status).in_(self.statuses)
        if self.origin:
            yield col(Case.origin) == self.origin
        if self.channel_id:
            yield Case.is_in(self.channel_id)
        if self.since:
            yield col(Case.opened_at) >= self.since
        if self.min_magnitude is not None:
            yield col(Case.magnitude) >= self.min_magnitude
        if self.is_appealed:
            yield col(Case.appeal_state).is_not(None)
        if self.is_open:
            yield Case.is_open
        if self.kind:
            yield KINDS[self.kind]
        if self.author_id:
            yield col(Case.author_id) == self.author_id
        if self.digest_id:
            yield col(Case.digest_id) == self.digest_id
        if self.sent_between:
            start, end = self.sent_between
            yield (col(Case.sent_at) >= start) & (col(Case.sent_at) < end)


ANY_CASE = CaseFilter()
WORST_FIRST = (col(Case.magnitude).desc(),)
IS_RANKED = col(Case.queue_rank).is_not(None)

get = Case.find


def for_message(session: Session, ref: MessageRef) -> Case | None:
    return Case.one(session, ref.community, Case.is_at(ref))


def posts_among(
    session: Session, community: Community, refs: Collection[MessageRef]
) -> set[MessageRef]:
    """Those that have a case."""
    in_channels = col(Case.channel_id).in_({ref.channel_id for ref in refs})
    of_posts = col(Case.message_id).in_({ref.id for ref in refs})
    return {case.ref for case in Case.every(session, community, in_channels, of_posts)}


def posts_in(session: Session, community: Community, channel_id: str) -> list[MessageRef]:
    """Those of a channel and its threads that have a case, or wait for a score."""
    cases = Case.every(session, community, Case.is_in(channel_id), ~Case.is_anonymous)
    waiting = PendingPost.every(session, community, PendingPost.is_in(channel_id))
    return [each.ref for each in cases] + [each.ref for each in waiting]


def page(
    session: Session,
    community: Community,
    *,
    after_id: int,
    limit: int,
    matching: CaseFilter = ANY_CASE,
) -> list[Case]:
    return Case.first(session, community, limit, Case.id > after_id, *matching.conditions())


@dataclass(frozen=True)
class QueuePage:
    cases: list[Case]
    # Counts from 1.
    number: int
    pages: int
    total: int


def listed(community: Community, matching: CaseFilter, *, is_queue: bool) -> SelectOfScalar[Case]:
    """The queue in the order of `queue_rank`, or else all cases with the newest first."""
    found = Case.of(community, *matching.conditions())
    if is_queue:
        return found.where(IS_RANKED).order_by(col(Case.queue_rank), col(Case.id))
    return found.order_by(col(Case.id).desc())


def queued(
    session: Session, community: Community, matching: CaseFilter, limit: int, *, skip: int = 0
) -> list[Case]:
    return list(session.exec(listed(community, matching, is_queue=True).offset(skip).limit(limit)))


def queue_page(
    session: Session, community: Community, number: int, size: int, matching: CaseFilter = ANY_CASE
) -> QueuePage:
    """A page past the end gives the last one."""
    total = Case.count(session, community, IS_RANKED, *matching.conditions())
    pages = max(1, -(-total // size))
    number = min(max(1, number), pages)
    found = queued(session, community, matching, size, skip=(number - 1) * size)
    return QueuePage(found, number, pages, total)


def search(
    session: Session, among: SelectOfScalar[Case], words: Collection[str], names: Mapping[str, str]
) -> tuple[list[int], int]:
    """The ids of those that have all the words, and how many were read.

    Stored words may be encrypted, so they are compared here.
    """
    parts = col(Case.id), col(Case.author_id), col(Case.text), col(Case.edited_text)
    read = session.connection().execute(among.with_only_columns(*parts)).all()
    searched = {
        id_: " ".join(filter(None, (*texts, names.get(author or ""), author, f"#{id_}"))).casefold()
        for id_, author, *texts in read
    }
    for word in map(str.casefold, words):
        searched = {id_: text for id_, text in searched.items() if word in text}
    return list(searched), len(read)


def count_queued(session: Session, community: Community, *, up_to: int) -> int:
    """It stops counting there, so a long queue costs no more than a short one."""
    waiting = select(Case.id).where(Case.belongs_to(community), IS_RANKED).limit(up_to)
    return session.exec(select(func.count()).select_from(waiting.subquery())).one()


def count_urgent(session: Session, among: Sequence[Community]) -> dict[Community, int]:
    """Of those that have any in their queue, in the order given."""
    if not among:
        return {}
    key = col(Case.platform), col(Case.community_id)
    counted = select(*key, func.count()).where(
        key[0].in_({each.platform for each in among}),
        key[1].in_({each.id for each in among}),
        col(Case.queue_rank) <= -URGENCY,
    )
    found = {Community(name, id_): n for name, id_, n in session.exec(counted.group_by(*key))}
    return {each: found[each] for each in among if each in found}


def authors(
    session: Session, community: Community, *, among: Collection[str] | None = None
) -> dict[str, str]:
    """The latest known name of everyone with a case or a sanction, or else their id."""
    theirs = [Case.belongs_to(community), col(Case.author_id).is_not(None)]
    if among is not None:
        theirs.append(col(Case.author_id).in_(among))
    named = select(Case.author_id, Case.author_name).order_by(col(Case.id).desc())
    latest = select(func.max(Case.id)).where(*theirs).group_by(col(Case.author_id))
    found = list(session.exec(named.where(col(Case.id).in_(latest))))
    # Names may be encrypted, so older cases are read only where the latest has none.
    if unnamed := [id_ for id_, name in found if (name or id_) == id_]:
        found += session.exec(named.where(*theirs, col(Case.author_id).in_(unnamed)))
    found += ((it.member_id, it.member_name) for it in KeptSanction.every(session, community))
    names: dict[str, str] = {}
    for id_, name in found:
        if id_ and names.get(id_, id_) == id_:
            names[id_] = name or id_
    return names
