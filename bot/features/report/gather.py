"""From the database to a community's figures, a page of rows at a time."""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from statistics import fmean, median
from zoneinfo import ZoneInfo

from sqlmodel import Session

from bot.features.report.analysis import Arrow, Ruling, advise, compare_sides, lay_out
from bot.features.report.figures import (
    WEEK,
    WEEKS_OF_HISTORY,
    ChannelFigures,
    Conduct,
    Messages,
    ModelCost,
    Period,
    Report,
    Reviews,
    Rewrites,
    Timespan,
    Week,
    monday_of,
    period_at,
)
from bot.features.report.wording import short_id
from core.chat.message import Community
from core.clock import now
from core.compass import Position
from core.errors import InputError
from core.scoring.reasons import MARKED, NEVER_LAPSING, Reason
from storage import communities, reporting
from storage.db.database import Database
from storage.reporting import CaseFacts, Count
from storage.tables import (
    AppealState,
    DailyUsage,
    Origin,
    Outcome,
    PostState,
    ReviewStatus,
    RewriteState,
)

CASES_AT_ONCE = 1000
DAYS_AT_ONCE = 7
# Where positions are hidden, moderators could match fewer posts than this to their cards.
FEWEST_ANONYMOUS = 10

_VERDICTS = (ReviewStatus.CONFIRMED, ReviewStatus.DISMISSED)
_FEWEST_FOR_A_TENTH = 10


class ConductTally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._reasons: Counter[Reason] = Counter()
        self._hours: Counter[int] = Counter()
        self._waits_seconds: list[float] = []

    def add(self, case: CaseFacts, hour: int) -> None:
        if case.status in _VERDICTS and case.decided_at:
            self._waits_seconds.append((case.decided_at - case.opened_at).total_seconds())
        if case.suggested_at:
            was_edited = case.edited_at is not None and case.edited_at > case.suggested_at
            self._counts.update(suggestions=1, edits=was_edited)
        # A dismissed flag was the bot's mistake, and says nothing of the community.
        if case.status is not ReviewStatus.DISMISSED:
            self._reasons.update(case.reasons)
            self._counts.update(grave=not NEVER_LAPSING.isdisjoint(case.reasons))
            self._hours[hour] += 1

    def total(
        self, session: Session, community: Community, period: Period, zone: ZoneInfo
    ) -> Conduct:
        # Room at each end keeps the conversion to UTC within the calendar.
        first, last = max(period.first, date.min + WEEK), min(period.last, date.max - WEEK)
        start = datetime.combine(first, time(), zone)
        end = datetime.combine(last + timedelta(days=1), time(), zone)
        return Conduct(
            reasons=self._reasons,
            grave=self._counts["grave"],
            incidents=reporting.count_incidents(session, community, start, end),
            hours=self._hours,
            median_seconds_to_decide=median(self._waits_seconds) if self._waits_seconds else None,
            actions=reporting.count_actions(session, community, start, end),
            suggestions=self._counts["suggestions"],
            edits_after_suggestions=self._counts["edits"],
        )


class CaseTally:
    """A case belongs to the day of its post, as its message does in the counts."""

    def __init__(self, period: Period, zone: ZoneInfo, threshold: float) -> None:
        self._period, self._history = period, period.with_history
        self._zone = zone
        self._threshold = threshold
        self.posts: list[Position] = []
        self.moves: list[Arrow] = []
        self.flag_rulings: list[Ruling] = []
        self.threshold_rulings: list[Ruling] = []
        self.in_queue = self.without_a_side = 0
        self.conduct, self.conduct_before = ConductTally(), ConductTally()
        self._before = period.before
        self._ruled_texts: set[int] = set()
        self._statuses: Counter[ReviewStatus] = Counter()
        self._reported: Counter[ReviewStatus] = Counter()
        self._appeals: Counter[AppealState] = Counter()
        self._reasons: Counter[str] = Counter()
        self._waits_seconds: list[float] = []
        self._rewrite_states: Counter[RewriteState] = Counter()

    def add(self, cases: Iterable[CaseFacts]) -> None:
        for case in cases:
            self.in_queue += case.is_queued
            sent_at = case.sent_at.astimezone(self._zone)
            day = sent_at.date()
            if day in self._period:
                self._add_review(case)
                self.conduct.add(case, sent_at.hour)
            elif self._before and day in self._before:
                self.conduct_before.add(case, sent_at.hour)
            # A fixed post's score is that of its new text, which is not what was flagged.
            is_fixed = case.origin is Origin.FLAG and case.post_state is PostState.CLEARED
            if is_fixed or not case.is_scored or case.origin is Origin.PHRASE:
                continue
            if case.political is False:
                self.without_a_side += day in self._period and case.origin is Origin.FLAG
                continue
            position = Position(case.x, case.y)
            if day in self._period and case.origin is Origin.FLAG:
                self._add_flag(case, position)
            if day in self._history and case.status in _VERDICTS:
                self._add_ruling(case, position)

    def reviews(self) -> Reviews:
        waits = sorted(self._waits_seconds)
        has_a_tenth = len(waits) >= _FEWEST_FOR_A_TENTH
        return Reviews(
            cases=self._statuses.total(),
            confirmed=self._statuses[ReviewStatus.CONFIRMED],
            dismissed=self._statuses[ReviewStatus.DISMISSED],
            lapsed=self._statuses[ReviewStatus.LAPSED],
            open=self._statuses[ReviewStatus.OPEN],
            in_shadow=self._statuses[ReviewStatus.RECORDED],
            otherwise_closed=self._statuses[ReviewStatus.CLOSED],
            dismiss_reasons=self._reasons,
            appeals=self._appeals.total(),
            appeals_upheld=self._appeals[AppealState.UPHELD],
            appeals_rejected=self._appeals[AppealState.REJECTED],
            sent_by_members=self._reported.total(),
            misses=self._reported[ReviewStatus.CONFIRMED],
            median_seconds=median(waits) if waits else None,
            slowest_tenth_seconds=waits[math.ceil(0.9 * len(waits)) - 1] if has_a_tenth else None,
        )

    def rewrites(self) -> Rewrites:
        return Rewrites(
            made=len(self.moves),
            failed=self._rewrite_states[RewriteState.FAILED],
            deferred=self._rewrite_states[RewriteState.DEFERRED],
            before=fmean(move.post.magnitude for move in self.moves) if self.moves else None,
            after=fmean(move.rewrite.magnitude for move in self.moves) if self.moves else None,
        )

    def _add_review(self, case: CaseFacts) -> None:
        left_queue = case.status is ReviewStatus.OPEN and not case.is_open
        self._statuses[ReviewStatus.CLOSED if left_queue else case.status] += 1
        if case.origin is Origin.REPORT:
            self._reported[case.status] += 1
        if case.appeal_state:
            self._appeals[case.appeal_state] += 1
        if case.status is ReviewStatus.DISMISSED and case.dismiss_reason:
            self._reasons[case.dismiss_reason] += 1
        if case.status in _VERDICTS and case.decided_at:
            self._waits_seconds.append((case.decided_at - case.opened_at).total_seconds())

    def _add_flag(self, case: CaseFacts, position: Position) -> None:
        self.posts.append(position)
        self._rewrite_states[case.rewrite_state] += 1
        if case.rewrite_x is not None and case.rewrite_y is not None:
            self.moves.append(Arrow(position, Position(case.rewrite_x, case.rewrite_y)))

    def _add_ruling(self, case: CaseFacts, position: Position) -> None:
        # A flood dismissed at a stroke is one judgement. Once the text has expired, copies are
        # known by their score and the second of their decision.
        moment = case.decided_at and case.decided_at.replace(microsecond=0)
        text = hash((case.text_hash or (position, moment), case.status))
        if text in self._ruled_texts:
            return
        self._ruled_texts.add(text)
        ruling = Ruling(position, case.status is ReviewStatus.CONFIRMED)
        if case.origin is Origin.FLAG:
            self.flag_rulings.append(ruling)
        # No threshold changes the fate of a marked post, or of one that was missed while over it.
        was_screened_out = case.origin is Origin.REPORT and position.magnitude > self._threshold
        if MARKED.isdisjoint(case.reasons) and not was_screened_out:
            self.threshold_rulings.append(ruling)


class MessageTally:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._before = period.before
        self.has_seen_days_before = False
        self._days: set[date] = set()
        self._weeks: defaultdict[date, Counter[Outcome]] = defaultdict(Counter)
        self._channels: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)

    def add(self, counts: Iterable[Count]) -> None:
        for day, channel_id, outcome, messages in counts:
            self._weeks[monday_of(day)][outcome] += messages
            self.has_seen_days_before |= self._before is not None and day in self._before
            if day in self._period:
                self._days.add(day)
                self._channels[channel_id][outcome] += messages

    def active_days(self) -> tuple[date, date] | None:
        return (min(self._days), max(self._days)) if self._days else None

    def total(self) -> Messages:
        return Messages(sum(self._channels.values(), Counter[Outcome]()))

    def weeks(self) -> tuple[Week, ...]:
        """From the first week with a message. A gap after that is shown as one."""
        if not self._weeks:
            return ()
        is_everything = self._period.span is Timespan.EVERYTHING
        last = max(self._weeks) if is_everything else monday_of(self._period.last)
        length = min(WEEKS_OF_HISTORY, (last - min(self._weeks)) // WEEK + 1)
        mondays = (last - back * WEEK for back in reversed(range(length)))
        return tuple(Week(day, Messages(self._weeks.get(day, Counter()))) for day in mondays)

    def channels(self, names: Mapping[str, str]) -> tuple[ChannelFigures, ...]:
        channels = (
            ChannelFigures(channel_id, names.get(channel_id), Messages(outcomes))
            for channel_id, outcomes in self._channels.items()
        )
        return tuple(sorted(channels, key=lambda c: (-c.messages.flagged, -c.messages.seen, c.id)))


async def gather(database: Database, community: Community, period: Period) -> Report:
    policy = await database.read(communities.policy_for, community)
    zone = ZoneInfo(policy.time_zone)
    cases = CaseTally(period, zone, policy.threshold)
    history = period.with_history
    is_everything = period.span is Timespan.EVERYTHING
    since = None if is_everything else datetime.combine(history.first, time(), zone)
    await _read_cases(database, community, since, cases)
    messages = MessageTally(period)
    await _read_counts(database, community, history, messages)
    names = await database.read(reporting.channel_names, community)
    usage = await database.read(reporting.usage, community, period.first, period.last)
    expired = await database.read(reporting.expired_requests, community, period.first, period.last)

    conduct, before = await database.read(cases.conduct.total, community, period, zone), None
    if period.before and messages.has_seen_days_before:
        before = await database.read(cases.conduct_before.total, community, period.before, zone)

    def may_place(posts: int) -> bool:
        # Two ranges a day apart would give away that day's posts.
        is_anonymous = posts >= FEWEST_ANONYMOUS and period.span is not Timespan.RANGE
        return is_anonymous or not policy.hide_positions

    def sum_up() -> Report:
        rulings = cases.flag_rulings
        return Report(
            community=community,
            period=period,
            days=messages.active_days() if is_everything else (period.first, period.last),
            built_at=now().astimezone(zone),
            threshold=policy.threshold,
            messages=messages.total(),
            weeks=messages.weeks(),
            channels=messages.channels(names),
            compass=lay_out(cases.posts, cases.moves) if may_place(len(cases.posts)) else None,
            comparisons=compare_sides(rulings) if may_place(len(rulings)) else None,
            posts_on_compass=len(cases.posts),
            flags_without_a_side=cases.without_a_side,
            decided_flags=len(rulings),
            rewrites=cases.rewrites(),
            reviews=cases.reviews(),
            open_now=cases.in_queue,
            advice=advise(cases.threshold_rulings, policy.threshold),
            costs=_costs(usage),
            conduct=conduct,
            conduct_before=before,
            expired_requests=expired,
        )

    return await asyncio.to_thread(sum_up)


async def _read_cases(
    database: Database, community: Community, since: datetime | None, tally: CaseTally
) -> None:
    after_id: int | None = 0
    while after_id is not None:
        page, after_id = await database.read(
            reporting.case_facts, community, after_id=after_id, limit=CASES_AT_ONCE, since=since
        )
        await asyncio.to_thread(tally.add, page)


async def _read_counts(
    database: Database, community: Community, period: Period, tally: MessageTally
) -> None:
    first = period.first
    while page := await database.read(
        reporting.counts, community, first, period.last, days=DAYS_AT_ONCE
    ):
        await asyncio.to_thread(tally.add, page)
        if page[-1].day == period.last:
            return
        first = page[-1].day + timedelta(days=1)


def _costs(usage: Iterable[DailyUsage]) -> tuple[ModelCost, ...]:
    by_model = defaultdict(list)
    for day in usage:
        by_model[day.model].append(day)
    return tuple(
        ModelCost(
            model,
            calls=sum(day.calls for day in days),
            tokens=sum(day.input_tokens + day.output_tokens for day in days),
            usd=sum(day.cost_usd for day in days),
            unpriced_calls=sum(day.unpriced_calls for day in days),
        )
        for model, days in sorted(by_model.items())
    )


async def stored_reports(database: Database, span: Timespan, chosen_id: str | None) -> list[Report]:
    """One for each community, each in its own time zone."""
    known = [settings.community for settings in await database.read(communities.known)]
    reports = []
    for community in known if chosen_id is None else _chosen(known, chosen_id):
        policy = await database.read(communities.policy_for, community)
        reports.append(await gather(database, community, period_at(span, now(), policy)))
    return reports


def _chosen(known: Sequence[Community], chosen_id: str) -> list[Community]:
    if chosen := [each for each in known if chosen_id in (each.id, short_id(each))]:
        return chosen
    stored = ", ".join(community.id for community in known) or "none"
    raise InputError(f"There is no community {chosen_id!r}. Those stored are: {stored}.")
