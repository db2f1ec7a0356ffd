"""Figures with their 95% confidence intervals."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from statistics import NormalDist, fmean, stdev
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

_DRAWS = 2000
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    # None when there is nothing to compute it from.
    value: float | None
    n: int
    low: float | None = None
    high: float | None = None


def proportion(outcomes: Iterable[float]) -> Estimate:
    """The share that is true, with Wilson's interval. An outcome may be true in part."""
    outcomes = list(outcomes)
    return wilson(fmean(outcomes), len(outcomes)) if outcomes else Estimate(None, 0)


def proportion_of_repeats(groups: Iterable[Sequence[bool]]) -> Estimate:
    """The mean of each item's share. Repeats are not independent, so n counts the items."""
    return proportion(map(fmean, groups))


def mean(values: Iterable[float], *, least: float = -inf, most: float = inf) -> Estimate:
    """With Student's t interval, which stops at the least and the most that a value can be."""
    # SciPy takes 70 MB, which the running bot should not pay for a proportion.
    from scipy import stats

    values = list(values)
    n = len(values)
    if n < 2:
        return Estimate(float(values[0]) if values else None, n)
    centre = fmean(values)
    margin = float(stats.t.ppf(0.975, n - 1)) * stdev(values) / n**0.5
    return Estimate(centre, n, max(least, centre - margin), min(most, centre + margin))


def paired_difference(pairs: Iterable[tuple[bool, bool]]) -> Estimate:
    """The first rate minus the second, with Bonett and Price's interval."""
    gaps = [first - second for first, second in pairs]
    if not gaps:
        return Estimate(None, 0)
    n = len(gaps)
    up, down = ((gaps.count(gap) + 1) / (n + 2) for gap in (1, -1))
    margin = _Z * ((up + down - (up - down) ** 2) / (n + 2)) ** 0.5
    return Estimate(fmean(gaps), n, max(-1.0, up - down - margin), min(1.0, up - down + margin))


def bootstrap(rows: Sequence[T], statistic: Callable[[Sequence[T]], float]) -> Estimate:
    """A statistic of rows, with a seeded bootstrap interval."""
    if not rows:
        return Estimate(None, 0)

    def of_drawn(numbers: np.ndarray) -> float:
        return statistic([rows[number] for number in numbers.tolist()])

    return _bootstrap((np.arange(len(rows)),), of_drawn, len(rows))


def auc(positives: Sequence[float], negatives: Sequence[float]) -> Estimate:
    """The chance that a positive outranks a negative, with a seeded bootstrap interval."""
    n = len(positives) + len(negatives)
    if not positives or not negatives:
        return Estimate(None, n)

    def area(first: np.ndarray, second: np.ndarray) -> float:
        ranked = np.sort(second)
        below = np.searchsorted(ranked, first, "left") + np.searchsorted(ranked, first, "right")
        return float(below.mean()) / (2 * len(second))

    return _bootstrap((positives, negatives), area, n)


def sign_accuracy(readings: Sequence[tuple[float, float]]) -> Estimate:
    """From (label, coordinate) pairs. A label of 0 is unrated; a coordinate of 0 is a miss.

    It is the mean of the two sides' hit rates, so that always giving one answer earns 50%.
    """
    first = [coordinate > 0 for label, coordinate in readings if label > 0]
    second = [coordinate < 0 for label, coordinate in readings if label < 0]
    n = len(first) + len(second)
    if not first or not second:
        return Estimate(None, n)
    random = np.random.default_rng(0)
    draws = (_likely_rates(first, random) + _likely_rates(second, random)) / 2
    return _around((fmean(first) + fmean(second)) / 2, n, *np.percentile(draws, [2.5, 97.5]))


def wilson(share: float, n: int) -> Estimate:
    # SciPy's own takes only whole counts.
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    margin = _Z * (share * (1 - share) / n + _Z**2 / (4 * n**2)) ** 0.5 / (1 + _Z**2 / n)
    return Estimate(
        share, n, max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))
    )


def _likely_rates(outcomes: Sequence[bool], random: np.random.Generator) -> np.ndarray:
    # Jeffreys' posterior: unlike a bootstrap, it stays uncertain after seeing no hits.
    hits = sum(outcomes)
    return random.beta(hits + 0.5, len(outcomes) - hits + 0.5, _DRAWS)


def _bootstrap(samples: Sequence[Any], statistic: Callable[..., float], n: int) -> Estimate:
    from scipy import stats

    arrays = [np.array(sample) for sample in samples]
    value = statistic(*arrays)
    if min(map(len, arrays)) < 2:
        return Estimate(value, n)
    low, high = stats.bootstrap(
        arrays, statistic, n_resamples=_DRAWS, vectorized=False, method="percentile", rng=0
    ).confidence_interval
    # Rows that are all alike would claim a certainty that they do not give.
    return Estimate(value, n) if low == high else _around(value, n, low, high)


def _around(value: float, n: int, low: float, high: float) -> Estimate:
    return Estimate(value, n, min(value, float(low)), max(value, float(high)))
