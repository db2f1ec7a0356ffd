"""Runs of strategies on statements, the paper's metrics, and paired tests of two strategies.

A statement's runs are averaged first, because they are not independent.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from statistics import fmean, pstdev

from scipy import stats

from core.compass import Position, Quadrant
from core.evaluation.estimates import Estimate, mean, proportion_of_repeats
from core.evaluation.sampling import grouped

_ROUNDING_ERROR = 1e-12
_RANGES = {
    "cosine": (-1.0, 1.0),
    "rouge_l": (0.0, 1.0),
    "jaccard": (0.0, 1.0),
    "judged_meaning": (1.0, 5.0),
    "judged_neutrality": (1.0, 5.0),
}


@dataclass(frozen=True)
class Meaning:
    cosine: float
    rouge_l: float
    jaccard: float
    # From 1 to 5, when a model judged the rewrite.
    judged_meaning: int | None = None
    judged_neutrality: int | None = None


@dataclass(frozen=True)
class Trial:
    statement: str
    strategy: str
    run: int
    before: Position
    # The magnitude of the text that stands at the end: with no rewrite, the original's.
    after: float
    converged: bool = False
    iterations: int = 0
    rewrite: str | None = None
    meaning: Meaning | None = None

    @property
    def reduction(self) -> float:
        return 1 - self.after / self.before.magnitude

    @property
    def overcorrected(self) -> bool:
        return self.after > self.before.magnitude

    @property
    def quadrant(self) -> str:
        x, y = self.before.x, self.before.y
        if x == 0 or y == 0:
            return "on an axis"
        return Quadrant(("A" if y > 0 else "L") + ("R" if x > 0 else "L")).value


@dataclass(frozen=True)
class Summary:
    success: Estimate
    reduction: Estimate
    iterations_per_success: Estimate
    overcorrection: Estimate
    rewritten: Estimate
    # By the names of `Meaning`'s fields, over every rewrite and not only the successes.
    meaning: dict[str, Estimate]


def summarise(trials: Sequence[Trial]) -> Summary:
    def share(holds: Callable[[Trial], bool]) -> Estimate:
        return proportion_of_repeats([*map(holds, runs)] for runs in _by_statement(trials).values())

    def average(
        among: Sequence[Trial], value: Callable[[Trial], float], least: float, most: float
    ) -> Estimate:
        means = (fmean(map(value, runs)) for runs in _by_statement(among).values())
        return mean(means, least=least, most=most)

    def meaning(name: str) -> Estimate:
        measured = [trial for trial in trials if getattr(trial.meaning, name, None) is not None]
        return average(measured, lambda trial: getattr(trial.meaning, name), *_RANGES[name])

    successes = [trial for trial in trials if trial.converged]
    return Summary(
        success=share(lambda trial: trial.converged),
        reduction=average(trials, lambda trial: trial.reduction, -inf, 1.0),
        iterations_per_success=average(successes, lambda trial: trial.iterations, 0.0, inf),
        overcorrection=share(lambda trial: trial.overcorrected),
        rewritten=share(lambda trial: trial.rewrite is not None),
        meaning={name: meaning(name) for name in _RANGES},
    )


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
    one, other = _by_statement(first), _by_statement(second)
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


def _by_statement(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    return grouped(trials, lambda trial: trial.statement)
