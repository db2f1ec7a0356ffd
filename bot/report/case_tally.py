"""Adds up cases a page at a time, and keeps only the few numbers of each that are needed."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import fmean, median
from zoneinfo import ZoneInfo

from bot.report.compass import Arrow
from bot.report.fairness import Ruling
from bot.report.figures import Reviews, Rewrites
from bot.report.period import Period
from core.compass import Position
from storage.reporting import CaseFacts
from storage.tables import AppealState, Origin, PostState, ReviewStatus, RewriteState

_VERDICTS = (ReviewStatus.CONFIRMED, ReviewStatus.DISMISSED)
_FEWEST_FOR_A_TENTH = 10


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
        self.in_queue = 0
        self._ruled_texts: set[int] = set()
        self._statuses: Counter[ReviewStatus] = Counter()
        self._reported: Counter[ReviewStatus] = Counter()
        self._appeals: Counter[AppealState] = Counter()
        self._reasons: Counter[str] = Counter()
        self._waits_seconds: list[float] = []
        self._rewrite_states: Counter[RewriteState] = Counter()

    def add(self, cases: Iterable[CaseFacts]) -> None:
        for case in cases:
            self.in_queue += case.is_open or case.appeal_state is AppealState.OPEN
            day = case.sent_at.astimezone(self._zone).date()
            if day in self._period:
                self._add_review(case)
            # A fixed post's score is that of its new text, which is not what was flagged.
            is_fixed = case.origin is Origin.FLAG and case.post_state is PostState.CLEARED
            if is_fixed or not case.is_scored:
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
        # No threshold changes the fate of abuse, or of a post that was missed while over it.
        was_screened_out = case.origin is Origin.REPORT and position.magnitude > self._threshold
        if not case.abusive and not was_screened_out:
            self.threshold_rulings.append(ruling)
