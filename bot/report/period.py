"""The days that a report covers. A week runs from Monday to Sunday in the community's time zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from core.policy import Policy

WEEK = timedelta(days=7)
# How far back the trend, the fairness check and the suggested threshold look.
WEEKS_OF_HISTORY = 12


class Span(StrEnum):
    WEEK = "last"
    WEEK_SO_FAR = "now"
    EVERYTHING = "all"


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    span: Span
    first: date = date.min
    last: date = date.max

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    @property
    def with_history(self) -> "Period":
        if self.span is Span.EVERYTHING:
            return self
        return Period(self.span, self.first - (WEEKS_OF_HISTORY - 1) * WEEK, self.last)


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def week_from(monday: date) -> Period:
    return Period(Span.WEEK, monday, monday + timedelta(days=6))


def period_at(span: Span, at: datetime, policy: Policy) -> Period:
    today = at.astimezone(ZoneInfo(policy.time_zone)).date()
    if span is Span.WEEK:
        return week_from(monday_of(today) - WEEK)
    return Period(span, monday_of(today), today) if span is Span.WEEK_SO_FAR else Period(span)


def end_of(week: Period, policy: Policy) -> datetime:
    return _instant(week.first + WEEK, 0, policy)


def latest_due(at: datetime, policy: Policy) -> Period:
    """The last week whose report day and hour have come."""
    week = period_at(Span.WEEK, at, policy)
    report_day = week.first + WEEK + timedelta(days=policy.report_weekday)
    is_due = _instant(report_day, policy.report_hour, policy) <= at
    return week if is_due else week_from(week.first - WEEK)


def _instant(day: date, hour: int, policy: Policy) -> datetime:
    """An hour that comes twice is taken the first time, and one that is skipped comes after."""
    return datetime.combine(day, time(hour), ZoneInfo(policy.time_zone)).astimezone(UTC)
