"""What reports read, apart from the `facts` of cases."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from core.chat.message import Community
from storage.columns import storable
from storage.tables import (
    Act,
    AuditEntry,
    ChannelName,
    DailyCount,
    DailyUsage,
    Digest,
    ExpiredRequests,
    Outcome,
    WeeklyReport,
)

K = TypeVar("K")

DIRECT_CONVERSATION = "A direct conversation"


class ModelCost(NamedTuple):
    model: str
    calls: int
    tokens: int
    # Covers only the calls that had a price.
    usd: float
    unpriced_calls: int


def counts(
    session: Session, community: Community, by: K, first: date, last: date
) -> dict[K, Counter[Outcome]]:
    """The messages of those days, by a column of `DailyCount`."""
    key = col(by), col(DailyCount.outcome)
    summed = select(*key, func.sum(DailyCount.messages)).where(*_counted(community, first, last))
    found: defaultdict[K, Counter[Outcome]] = defaultdict(Counter)
    for value, outcome, messages in session.exec(summed.group_by(*key)):
        found[value][outcome] = messages
    return dict(found)


def active_days(
    session: Session, community: Community, first: date, last: date
) -> tuple[date, date] | None:
    """The first and the last of those days that have a message."""
    day = col(DailyCount.day)
    days = select(day).where(*_counted(community, first, last)).limit(1)
    earliest, latest = (session.scalar(days.order_by(order)) for order in (day, day.desc()))
    return (earliest, latest) if earliest and latest else None


def _counted(community: Community, first: date, last: date) -> tuple[Any, ...]:
    counted = DailyCount.belongs_to(community), col(DailyCount.messages) > 0
    if (first, last) == (date.min, date.max):
        return counted
    return *counted, col(DailyCount.day).between(first, last)


def costs(session: Session, community: Community, first: date, last: date) -> tuple[ModelCost, ...]:
    tokens = col(DailyUsage.input_tokens) + col(DailyUsage.output_tokens)
    summed = sa.select(
        col(DailyUsage.model),
        func.sum(DailyUsage.calls),
        sa.cast(func.sum(tokens), sa.BigInteger),
        func.sum(DailyUsage.cost_usd),
        func.sum(DailyUsage.unpriced_calls),
    ).where(DailyUsage.belongs_to(community), col(DailyUsage.day).between(first, last))
    rows = session.connection().execute(summed.group_by(DailyUsage.model))
    return tuple(sorted(map(ModelCost._make, rows)))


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
