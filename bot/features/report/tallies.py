"""Adds up a report's cases and daily counts."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np

from bot.features.report.analysis import Advice, advise, magnitudes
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
    Week,
    monday_of,
)
from bot.features.report.outlook import Day, Outlook, outlook
from core.chat.policy import Policy
from core.scoring.reasons import MARKED, Reason, in_order
from core.scoring.sensitivity import sensitivity_to
from storage.reporting.facts import Facts, Kind
from storage.tables import Act, AppealState, Origin, Outcome, PostState, ReviewStatus, RewriteState

_FEWEST_FOR_A_TENTH = 10
DECISIONS_FOR_A_DISPUTE = 5
_HOUR, _DAY, _WEEK = 3600, 86_400, 604_800

Days = Mapping[date, Counter[Outcome]]


def is_confirmed(kind: Kind) -> bool:
    return kind.status is ReviewStatus.CONFIRMED


def is_flag(kind: Kind) -> bool:
    return kind.origin is Origin.FLAG


def has_its_score(kind: Kind) -> bool:
    """A fixed post's score is that of its new text, which is not what was flagged."""
    is_fixed = is_flag(kind) and kind.post_state is PostState.CLEARED
    return kind.is_scored and not is_fixed and kind.origin is not Origin.PHRASE


def is_placed(kind: Kind) -> bool:
    return has_its_score(kind) and kind.political is not False


def _is_dismissed(kind: Kind) -> bool:
    return kind.status is ReviewStatus.DISMISSED


def _is_decided(kind: Kind) -> bool:
    return is_confirmed(kind) or _is_dismissed(kind)


def _median_wait(cases: Facts) -> float | None:
    waits = cases.where(_is_decided).waits_seconds
    return float(np.median(waits)) if len(waits) else None


def _hours(moments: np.ndarray, zone: ZoneInfo) -> Counter[int]:
    """The zone is asked about each moment only in a week when its clocks change."""

    def offsets(seconds: np.ndarray) -> np.ndarray:
        found = (datetime.fromtimestamp(it, zone).utcoffset() for it in seconds.tolist())
        return np.array([it.total_seconds() if it else 0 for it in found], np.int64)

    weeks, of_moment = np.unique(moments // _WEEK * _WEEK, return_inverse=True)
    at_start, at_end = offsets(weeks), offsets(weeks + _WEEK)
    ahead, changes = at_start[of_moment], (at_start != at_end)[of_moment]
    ahead[changes] = offsets(moments[changes])
    counts = np.bincount((moments + ahead) % _DAY // _HOUR)
    return +Counter(dict(enumerate(counts.tolist())))


def conduct(cases: Facts, zone: ZoneInfo, incidents: int, actions: Counter[Act]) -> Conduct:
    # A dismissed flag was the bot's mistake, and says nothing of the community.
    standing = cases.where(lambda it: not _is_dismissed(it))
    return Conduct(
        reasons=standing.count(lambda it: it.reasons),
        incidents=incidents,
        hours=_hours(standing.sent_at, zone),
        median_seconds_to_decide=_median_wait(cases),
        actions=actions,
        suggestions=sum(it.suggestions for it in cases.kinds),
        edits_after_suggestions=sum(it.edits_after_suggestions for it in cases.kinds),
    )


def by_reason(cases: Facts, earlier: Facts, policy: Policy) -> tuple[ReasonFigures, ...]:
    """A case counts under its gravest reason, which is the one that its card leads with."""
    before = earlier.count(lambda it: it.reasons[:1])

    def of(reason: Reason) -> ReasonFigures:
        own = cases.where(lambda it: it.reasons[:1] == (reason,))
        dismissed = own.where(_is_decided).distinct().are(_is_dismissed)
        return ReasonFigures(
            reason,
            cases=len(own),
            cases_before=before[reason],
            confirmed=len(own.where(is_confirmed)),
            dismissed=len(own.where(_is_dismissed)),
            median_seconds_to_decide=_median_wait(own),
            is_disputed=2 * int(dismissed.sum()) > len(dismissed) >= DECISIONS_FOR_A_DISPUTE,
            sensitivity=sensitivity_to(reason, policy),
        )

    return tuple(map(of, in_order([*cases.count(lambda it: it.reasons[:1]), *before])))


def reviews(cases: Facts) -> Reviews:
    statuses = cases.count(lambda it: [it.status])
    appeals = cases.count(lambda it: [it.appeal_state])
    reported = cases.where(lambda it: it.origin is Origin.REPORT)
    still_open = len(cases.where(lambda it: it.is_open))
    waits = np.sort(cases.where(_is_decided).waits_seconds)
    has_a_tenth = len(waits) >= _FEWEST_FOR_A_TENTH
    return Reviews(
        cases=len(cases),
        confirmed=statuses[ReviewStatus.CONFIRMED],
        dismissed=statuses[ReviewStatus.DISMISSED],
        lapsed=statuses[ReviewStatus.LAPSED],
        open=still_open,
        in_shadow=statuses[ReviewStatus.RECORDED],
        otherwise_closed=statuses[ReviewStatus.CLOSED] + statuses[ReviewStatus.OPEN] - still_open,
        dismiss_reasons=cases.where(_is_dismissed).count(lambda it: [it.dismiss_reason]),
        appeals=appeals.total(),
        appeals_upheld=appeals[AppealState.UPHELD],
        appeals_rejected=appeals[AppealState.REJECTED],
        sent_by_members=len(reported),
        misses=len(reported.where(is_confirmed)),
        slowest_tenth_seconds=float(waits[math.ceil(0.9 * len(waits)) - 1])
        if has_a_tenth
        else None,
    )


def rewrites(flags: Facts, made: np.ndarray) -> Rewrites:
    states = flags.count(lambda it: [it.rewrite_state])
    before, after = (float(magnitudes(it).mean()) if len(it) else None for it in np.hsplit(made, 2))
    return Rewrites(
        len(made), states[RewriteState.FAILED], before, after, states[RewriteState.DEFERRED]
    )


def rulings(cases: Facts) -> Facts:
    """Moderators' decisions on posts that have a place, with copies of one text counted once."""
    return cases.where(lambda it: is_placed(it) and _is_decided(it)).distinct()


def advice(decided: Facts, threshold: float) -> Advice:
    # No threshold changes the fate of a marked post, or of one that was missed while over it.
    unmarked = decided.where(lambda it: MARKED.isdisjoint(it.reasons))
    heats = magnitudes(unmarked.posts)
    counted = ~(unmarked.are(lambda it: it.origin is Origin.REPORT) & (heats > threshold))
    return advise(heats[counted], unmarked.are(is_confirmed)[counted], threshold)


def messages_in(days: Days, period: Period) -> Messages:
    return Messages.together(it for day, it in days.items() if day in period)


def outlook_for(days: Days, period: Period, before: Period) -> Outlook | None:
    groups: defaultdict[object, list[Day]] = defaultdict(list)
    for day, outcomes in days.items():
        group = next((it for it in (period, before) if day in it), monday_of(day))
        groups[group].append(Messages(outcomes).as_day)
    these, earlier = groups.pop(period, []), groups.pop(before, [])
    return outlook(these, earlier, groups.values()) if these and earlier else None


def weeks(days: Days, first: date, last: date) -> tuple[Week, ...]:
    """The latest of those from `first` to `last`. One with no message is shown as a gap."""
    found: defaultdict[date, Counter[Outcome]] = defaultdict(Counter)
    for day, outcomes in days.items():
        found[monday_of(day)].update(outcomes)
    length = min(WEEKS_OF_HISTORY, (monday_of(last) - monday_of(first)) // WEEK + 1)
    mondays = (monday_of(last) - back * WEEK for back in reversed(range(length)))
    return tuple(Week(monday, Messages(found[monday])) for monday in mondays)


def channels(
    counts: Mapping[str, Counter[Outcome]], names: Mapping[str, str]
) -> tuple[ChannelFigures, ...]:
    found = (ChannelFigures(id_, names.get(id_), Messages(it)) for id_, it in counts.items())
    return tuple(sorted(found, key=lambda c: (-c.messages.flagged, -c.messages.seen, c.id)))
