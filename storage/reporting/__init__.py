"""What reports read. Each call is short, so that live work can run between them."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from core.chat.message import Community
from core.scoring.reasons import Reasons
from storage.columns import storable
from storage.tables import (
    Act,
    AppealState,
    AuditEntry,
    Case,
    ChannelName,
    DailyCount,
    DailyUsage,
    Digest,
    DismissReason,
    ExpiredRequests,
    Origin,
    Outcome,
    PostState,
    ReviewStatus,
    RewriteState,
    WeeklyReport,
)

DIRECT_CONVERSATION = "A direct conversation"


class CaseFacts(NamedTuple):
    """The only columns of a case that a report can see: no author and no text."""

    sent_at: datetime
    opened_at: datetime
    decided_at: datetime | None
    origin: Origin
    status: ReviewStatus
    post_state: PostState
    dismiss_reason: DismissReason | None
    appeal_state: AppealState | None
    text_hash: str | None
    is_scored: bool
    reasons: Reasons
    political: bool | None
    suggested_at: datetime | None
    edited_at: datetime | None
    x: float
    y: float
    rewrite_state: RewriteState
    rewrite_x: float | None
    rewrite_y: float | None
    is_open: bool
    is_queued: bool


class Count(NamedTuple):
    day: date
    channel_id: str
    outcome: Outcome
    messages: int


def case_facts(
    session: Session, community: Community, *, after_id: int, limit: int, since: datetime | None
) -> tuple[list[CaseFacts], int | None]:
    """Of the next `limit` cases, those posted `since` or still waiting; and the last id seen."""
    later = Case.belongs_to(community), col(Case.id) > after_id
    window = select(Case.id).where(*later).order_by(col(Case.id)).limit(limit).subquery()
    last_id: int | None = session.scalar(sa.select(func.max(window.c.id)))
    if last_id is None:
        return [], None
    query = sa.select(*(getattr(Case, name) for name in CaseFacts._fields))
    query = query.where(*later, col(Case.id) <= last_id)
    if since:
        query = query.where((col(Case.sent_at) >= since) | Case.is_queued)
    return list(map(CaseFacts._make, session.connection().execute(query))), last_id


def counts(
    session: Session, community: Community, first: date, last: date, *, days: int
) -> list[Count]:
    """The counts of the earliest `days` days that have any, from `first` to `last`."""
    day = col(DailyCount.day)
    own = DailyCount.belongs_to(community), col(DailyCount.messages) > 0
    earliest = (
        select(day).where(*own, day.between(first, last)).distinct().order_by(day).limit(days)
    )
    query = select(day, DailyCount.channel_id, DailyCount.outcome, DailyCount.messages)
    return list(map(Count._make, session.exec(query.where(*own, day.in_(earliest)).order_by(day))))


def usage(session: Session, community: Community, first: date, last: date) -> list[DailyUsage]:
    return list(
        session.exec(DailyUsage.of(community).where(col(DailyUsage.day).between(first, last)))
    )


def count_incidents(session: Session, community: Community, start: datetime, end: datetime) -> int:
    began = col(Digest.first_post_at)
    return Digest.count(session, community, began >= start, began < end)


def count_actions(
    session: Session, community: Community, start: datetime, end: datetime
) -> Counter[Act]:
    """From the audit log, which outlives the cases."""
    act, at = col(AuditEntry.action), col(AuditEntry.at)
    taken = AuditEntry.belongs_to(community), at >= start, at < end, act.in_(set(Act) - {Act.NOTE})
    found = session.exec(select(act, func.count()).where(*taken).group_by(act))
    return Counter({Act(name): count for name, count in found})


def channel_names(session: Session, community: Community) -> dict[str, str]:
    return {row.channel_id: row.name for row in session.exec(ChannelName.of(community))}


def remember_names(session: Session, community: Community, names: Mapping[str, str]) -> None:
    key = {"platform": community.platform, "community_id": community.id}
    for channel_id, name in names.items():
        session.merge(ChannelName(**key, channel_id=channel_id, name=storable(name)))


def remember_direct(session: Session, community: Community, channel_ids: Collection[str]) -> None:
    """An export names a direct conversation after a person, so reports give it another name."""
    remember_names(session, community, dict.fromkeys(channel_ids, DIRECT_CONVERSATION))


def expired_requests(session: Session, community: Community, first: date, last: date) -> int:
    days = ExpiredRequests.of(community).where(col(ExpiredRequests.day).between(first, last))
    return sum(row.requests for row in session.exec(days))


def weekly_reports_since(
    session: Session, community: Community, monday: date
) -> dict[date, WeeklyReport]:
    rows = session.exec(WeeklyReport.of(community).where(WeeklyReport.monday >= monday))
    return {row.monday: row for row in rows}
