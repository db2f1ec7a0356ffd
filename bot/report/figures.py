"""What a report says about one community. Nothing here can name a member or quote a post."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime

from bot.report.compass import Compass
from bot.report.fairness import Comparison
from bot.report.period import Period
from bot.report.threshold import Advice
from core.message import Community
from storage.tables import Outcome

# The rest are added up in one row.
CHANNELS_LISTED = 10


@dataclass(frozen=True)
class Messages:
    outcomes: Counter[Outcome]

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
    median_seconds: float | None
    slowest_tenth_seconds: float | None

    @property
    def decided(self) -> int:
        return self.confirmed + self.dismissed

    @property
    def appeals_undecided(self) -> int:
        return self.appeals - self.appeals_upheld - self.appeals_rejected


@dataclass(frozen=True)
class ModelCost:
    model: str
    calls: int
    tokens: int
    # Covers only the calls that had a price.
    usd: float
    unpriced_calls: int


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
    decided_flags: int
    rewrites: Rewrites
    reviews: Reviews
    # Of any age.
    open_now: int
    advice: Advice
    costs: tuple[ModelCost, ...]
    expired_requests: int = 0
