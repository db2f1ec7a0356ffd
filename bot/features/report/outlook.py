"""Whether a period was better than the one before, by the share of its messages flagged."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from bot.features.report.analysis import gap_between
from core.evaluation.estimates import Estimate, wilson

# In independent messages. A few days' bursts must not hide a fall from most to almost none.
_LEAST_WORTH = 5


class Day(NamedTuple):
    seen: int
    flagged: int
    # Never scored, or not yet. Any of them may deserve a flag.
    unchecked: int = 0


class Outlook(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "neither clearly better nor worse"


def outlook(
    days: Sequence[Day], days_before: Sequence[Day], other_weeks: Iterable[Sequence[Day]] = ()
) -> Outlook:
    """Every day must have a message. The other weeks only help to tell how much days vary."""
    dispersion = _dispersion(days, days_before, *other_weeks)

    def is_lower(one: Sequence[Day], other: Sequence[Day]) -> bool:
        at_worst = [Day(day.seen, day.flagged + day.unchecked) for day in one]
        return gap_between(_rate(at_worst, dispersion), _rate(other, dispersion))[1] < 0

    if is_lower(days, days_before):
        return Outlook.BETTER
    return Outlook.WORSE if is_lower(days_before, days) else Outlook.UNCLEAR


def _share(days: Sequence[Day]) -> float:
    return sum(day.flagged for day in days) / sum(day.seen for day in days)


def _rate(days: Sequence[Day], dispersion: float) -> Estimate:
    seen = sum(day.seen for day in days)
    return wilson(_share(days), max(round(seen / dispersion), min(seen, _LEAST_WORTH)))


def _dispersion(*periods: Sequence[Day]) -> float:
    """Flags come in bursts, so this many messages tell as much as one independent one would."""
    freedom = sum(len(days) - 1 for days in periods)
    pearson = sum(
        (day.flagged - share * day.seen) ** 2 / (day.seen * share * (1 - share))
        for days in periods
        if 0 < (share := _share(days)) < 1
        for day in days
    )
    if not freedom:
        return 1.0
    # It is an estimate, so intervals need Student's t. This is its ratio to the normal's 1.96.
    widening = 1 + 1.21 / freedom + 1.44 / freedom**2
    return max(1.0, pearson / freedom * widening**2)
