"""Paired tests of two strategies on the same statements."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from scipy import stats

from core.evaluation.estimates import Estimate, mean
from core.evaluation.summary import by_statement
from core.evaluation.trial import Trial

_ROUNDING_ERROR = 1e-12


@dataclass(frozen=True)
class Comparison:
    # Statements on which one strategy succeeded in most runs, and the other did not.
    only_first: int
    only_second: int
    mcnemar_p: float
    reduction_gap: Estimate
    # None when the gaps do not vary, which leaves t undefined.
    t_test_p: float | None


def compare(first: Sequence[Trial], second: Sequence[Trial]) -> Comparison:
    one, other = (by_statement(trials, lambda trial: trial) for trials in (first, second))
    pairs = [(one[statement], other[statement]) for statement in one if statement in other]
    wins = [_succeeded(a) - _succeeded(b) for a, b in pairs]
    gaps = [_reduction(a) - _reduction(b) for a, b in pairs]
    varies = len(gaps) > 1 and pstdev(gaps) > _ROUNDING_ERROR
    return Comparison(
        wins.count(1),
        wins.count(-1),
        mcnemar(wins.count(1), wins.count(-1)),
        mean(gaps),
        float(stats.ttest_1samp(gaps, 0).pvalue) if varies else None,
    )


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact, two-sided p-value."""
    discordant = only_first + only_second
    return float(stats.binomtest(only_first, discordant).pvalue) if discordant else 1.0


def _succeeded(runs: Sequence[Trial]) -> bool:
    return fmean(run.converged for run in runs) > 0.5


def _reduction(runs: Sequence[Trial]) -> float:
    return fmean(run.reduction for run in runs)
