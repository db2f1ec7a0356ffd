"""The days that a report covers, and its figures. Nothing here names a member or quotes a post."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import Self
from zoneinfo import ZoneInfo

from bot.features.report.analysis import Advice, Comparison, Compass
from bot.features.report.outlook import Day, Outlook
from core.chat.message import Community
from core.chat.policy import Policy, Sensitivity
from core.scoring.reasons import Reason
from storage.reporting import ModelCost
from storage.tables import Act, Outcome

WEEK = timedelta(days=7)
# How far back the trend, the fairness check and the suggested threshold look.
WEEKS_OF_HISTORY = 12

# The rest are added up in one row.
CHANNELS_LISTED = 10


class Timespan(StrEnum):
    WEEK = "last"
    WEEK_SO_FAR = "now"
    EVERYTHING = "all"
    # Any days, chosen in the console.
    RANGE = "range"


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    span: Timespan
    first: date = date.min
    last: date = date.max

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def bounds(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        """Its first moment, and the one after its last."""
        # Room at each end keeps the conversion to UTC within the calendar.
        first, last = max(self.first, date.min + WEEK), min(self.last, date.max - WEEK)
        after = last + timedelta(days=1)
        return datetime.combine(first, time(), zone), datetime.combine(after, time(), zone)

    @property
    def file_stem(self) -> str:
        return f"polquad-report-{'all' if self.span is Timespan.EVERYTHING else self.first}"

    @property
    def before(self) -> "Period | None":
        """As many days, a whole number of weeks earlier, so that weekdays meet their like."""
        if self.span is Timespan.EVERYTHING:
            return None
        shift = ((self.last - self.first) // WEEK + 1) * WEEK
        return Period(self.span, self.first - shift, self.last - shift)

    @property
    def with_history(self) -> "Period":
        if self.span is Timespan.EVERYTHING:
            return self
        first = monday_of(self.last) - (WEEKS_OF_HISTORY - 1) * WEEK
        return Period(self.span, min(first, (self.before or self).first), self.last)


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def week_from(monday: date) -> Period:
    return Period(Timespan.WEEK, monday, monday + timedelta(days=6))


def period_at(span: Timespan, at: datetime, policy: Policy) -> Period:
    today = at.astimezone(ZoneInfo(policy.time_zone)).date()
    if span is Timespan.WEEK:
        return week_from(monday_of(today) - WEEK)
    return Period(span, monday_of(today), today) if span is Timespan.WEEK_SO_FAR else Period(span)


def latest_due(at: datetime, policy: Policy) -> Period:
    """The last week whose report day and hour have come."""
    week = period_at(Timespan.WEEK, at, policy)
    report_day = week.first + WEEK + timedelta(days=policy.report_weekday)
    # An hour that comes twice is taken the first time, and one that is skipped comes after.
    due = datetime.combine(report_day, time(policy.report_hour), ZoneInfo(policy.time_zone))
    return week if due.astimezone(UTC) <= at else week_from(week.first - WEEK)


@dataclass(frozen=True)
class Messages:
    outcomes: Counter[Outcome]

    @classmethod
    def together(cls, parts: Iterable[Counter[Outcome]]) -> Self:
        return cls(sum(parts, Counter()))

    @property
    def seen(self) -> int:
        return self.outcomes.total()

    @property
    def scored(self) -> int:
        return self.outcomes[Outcome.SCORED] + self.flagged

    @property
    def flagged(self) -> int:
        return self.outcomes[Outcome.FLAGGED]

    @property
    def failed(self) -> int:
        return self.outcomes[Outcome.FAILED]

    @property
    def shed(self) -> int:
        return self.outcomes[Outcome.SHED]

    @property
    def waiting(self) -> int:
        return self.outcomes[Outcome.WAITING]

    @property
    def as_day(self) -> Day:
        return Day(self.seen, self.flagged, self.failed + self.shed + self.waiting)

    @property
    def set_aside(self) -> int:
        return self.outcomes[Outcome.SKIPPED] + self.outcomes[Outcome.SCREENED]

    @property
    def flags_per_thousand(self) -> float:
        return 1000 * self.flagged / self.seen if self.seen else 0.0


@dataclass(frozen=True)
class Week:
    monday: date
    messages: Messages


@dataclass(frozen=True)
class ChannelFigures:
    id: str
    name: str | None
    messages: Messages


@dataclass(frozen=True)
class Rewrites:
    made: int
    failed: int
    # Mean magnitudes of the posts that have a rewrite, and of those rewrites.
    before: float | None
    after: float | None
    # Left until a moderator asks, by a backlog.
    deferred: int = 0


@dataclass(frozen=True)
class Reviews:
    """What has become of the period's cases by now."""

    cases: int
    confirmed: int
    dismissed: int
    lapsed: int
    open: int
    in_shadow: int
    # Fixed, deleted, erased or expired before anyone decided.
    otherwise_closed: int
    dismiss_reasons: Counter[str]
    appeals: int
    appeals_upheld: int
    appeals_rejected: int
    sent_by_members: int
    misses: int
    slowest_tenth_seconds: float | None

    @property
    def decided(self) -> int:
        return self.confirmed + self.dismissed

    @property
    def appeals_undecided(self) -> int:
        return self.appeals - self.appeals_upheld - self.appeals_rejected


@dataclass(frozen=True)
class Conduct:
    """What happened, leaving out the flags that were dismissed."""

    # The cases that have each.
    reasons: Counter[Reason]
    incidents: int
    # Flags by the hour of the day.
    hours: Counter[int]
    median_seconds_to_decide: float | None
    actions: Counter[Act]
    suggestions: int
    edits_after_suggestions: int


@dataclass(frozen=True)
class ReasonFigures:
    """The cases whose gravest reason this is."""

    reason: Reason
    cases: int
    cases_before: int
    confirmed: int
    dismissed: int
    median_seconds_to_decide: float | None
    # Moderators dismissed most of a fair number, with copies of one text counted once.
    is_disputed: bool
    sensitivity: Sensitivity


@dataclass(frozen=True)
class Before:
    """The days that a period is compared with."""

    period: Period
    messages: Messages
    conduct: Conduct
    # None when the period itself has no message.
    outlook: Outlook | None
    # What is flagged was set differently for some of the two periods.
    is_yardstick_changed: bool


@dataclass(frozen=True)
class Report:
    community: Community
    period: Period
    # The period's first and last day. For everything stored, those with a message, if any.
    days: tuple[date, date] | None
    # In the community's time zone.
    built_at: datetime
    threshold: float
    messages: Messages
    # Oldest first.
    weeks: tuple[Week, ...]
    # Most flags first.
    channels: tuple[ChannelFigures, ...]
    # Each is None when so few posts stand behind it that it would show an author's position.
    compass: Compass | None
    comparisons: tuple[Comparison, ...] | None
    posts_on_compass: int
    flags_without_a_side: int
    decided_flags: int
    rewrites: Rewrites
    reviews: Reviews
    # Of any age.
    open_now: int
    advice: Advice
    costs: tuple[ModelCost, ...]
    conduct: Conduct
    # None when no message was seen in the days before.
    before: Before | None
    # Gravest first.
    by_reason: tuple[ReasonFigures, ...]
    expired_requests: int = 0
    is_scan_unfinished: bool = False
