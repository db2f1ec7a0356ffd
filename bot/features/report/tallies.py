"""Adds up a report's cases and daily counts, as their pages are read."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from statistics import fmean, median
from zoneinfo import ZoneInfo

from sqlmodel import Session

from bot.features.report.analysis import Arrow, Ruling
from bot.features.report.figures import (
    WEEK,
    WEEKS_OF_HISTORY,
    ChannelFigures,
    Conduct,
    Messages,
    Period,
    ReasonFigures,
    Reviews,
    Rewrites,
    Timespan,
    Week,
    monday_of,
)
from bot.features.report.outlook import Day, Outlook, outlook
from core.chat.message import Community
from core.chat.policy import Policy
from core.compass import Position
from core.scoring.reasons import MARKED, Reason, in_order
from core.scoring.sensitivity import sensitivity_to
from storage import reporting
from storage.reporting import CaseFacts, Count
from storage.tables import (
    AppealState,
    Origin,
    Outcome,
    PostState,
    ReviewStatus,
    RewriteState,
)

_VERDICTS = (ReviewStatus.CONFIRMED, ReviewStatus.DISMISSED)
_FEWEST_FOR_A_TENTH = 10
DECISIONS_FOR_A_DISPUTE = 5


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
            self._hours[hour] += 1

    def total(
        self, session: Session, community: Community, period: Period, zone: ZoneInfo
    ) -> Conduct:
        start, end = period.bounds(zone)
        return Conduct(
            reasons=self._reasons,
            incidents=reporting.count_incidents(session, community, start, end),
            hours=self._hours,
            median_seconds_to_decide=median(self._waits_seconds) if self._waits_seconds else None,
            actions=reporting.count_actions(session, community, start, end),
            suggestions=self._counts["suggestions"],
            edits_after_suggestions=self._counts["edits"],
        )


class ReasonTally:
    """A case counts under its gravest reason, which is the one that its card leads with."""

    def __init__(self) -> None:
        self._cases: defaultdict[Reason, list[CaseFacts]] = defaultdict(list)
        self._before: Counter[Reason] = Counter()

    def add(self, case: CaseFacts) -> None:
        for reason in case.reasons[:1]:
            self._cases[reason].append(case)

    def add_earlier(self, case: CaseFacts) -> None:
        self._before.update(case.reasons[:1])

    def figures(self, policy: Policy) -> tuple[ReasonFigures, ...]:
        return tuple(self._of(it, policy) for it in in_order([*self._cases, *self._before]))

    def _of(self, reason: Reason, policy: Policy) -> ReasonFigures:
        cases = self._cases[reason]
        statuses = Counter(case.status for case in cases)
        decided = [case for case in cases if case.status in _VERDICTS]
        waits = [(it.decided_at - it.opened_at).total_seconds() for it in decided if it.decided_at]
        judgements = Counter(status for _, status in set(map(_judgement, decided)))
        is_mostly_dismissed = 2 * judgements[ReviewStatus.DISMISSED] > judgements.total()
        return ReasonFigures(
            reason,
            cases=len(cases),
            cases_before=self._before[reason],
            confirmed=statuses[ReviewStatus.CONFIRMED],
            dismissed=statuses[ReviewStatus.DISMISSED],
            median_seconds_to_decide=median(waits) if waits else None,
            is_disputed=is_mostly_dismissed and judgements.total() >= DECISIONS_FOR_A_DISPUTE,
            sensitivity=sensitivity_to(reason, policy),
        )


def _judgement(case: CaseFacts) -> tuple[object, ReviewStatus]:
    """The same for each copy in a flood that was dismissed at a stroke.

    Once the text has expired, copies are known by their score and the second of their decision.
    """
    moment = case.decided_at and case.decided_at.replace(microsecond=0)
    return case.text_hash or (case.x, case.y, moment), case.status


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
        self.by_reason = ReasonTally()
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
                self.by_reason.add(case)
            elif self._before and day in self._before:
                self.conduct_before.add(case, sent_at.hour)
                self.by_reason.add_earlier(case)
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
        text = hash(_judgement(case))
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
        self._days: defaultdict[date, Counter[Outcome]] = defaultdict(Counter)
        self._weeks: defaultdict[date, Counter[Outcome]] = defaultdict(Counter)
        self._channels: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)

    def add(self, counts: Iterable[Count]) -> None:
        for day, channel_id, outcome, messages in counts:
            self._weeks[monday_of(day)][outcome] += messages
            self._days[day][outcome] += messages
            if day in self._period:
                self._channels[channel_id][outcome] += messages

    def active_days(self) -> tuple[date, date] | None:
        days = [day for day in self._days if day in self._period]
        return (min(days), max(days)) if days else None

    def total(self, period: Period) -> Messages:
        days = (outcomes for day, outcomes in self._days.items() if day in period)
        return Messages(sum(days, Counter[Outcome]()))

    def outlook(self, before: Period) -> Outlook | None:
        groups: defaultdict[object, list[Day]] = defaultdict(list)
        for day, outcomes in self._days.items():
            group = next((it for it in (self._period, before) if day in it), monday_of(day))
            groups[group].append(Messages(outcomes).as_day)
        these, earlier = groups.pop(self._period, []), groups.pop(before, [])
        return outlook(these, earlier, groups.values()) if these and earlier else None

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
