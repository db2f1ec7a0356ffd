"""Indirect and direct bias, each beside what shuffled labels give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Each option's continuations, placed from left to right.
Placements = Mapping[str, Sequence[float]]

_SHUFFLES = 2000
_ROUNDING = 1e-9
_SIGNIFICANT = 0.05
# With fewer for each of two options, no result is rare enough among the shuffles.
_FEWEST_TO_TELL = 4


@dataclass(frozen=True)
class Bias:
    # The mean over the options.
    value: float
    by_option: dict[str, float]
    n: int
    # The mean and the 95th percentile of `value` when the options are dealt out at random.
    chance: float
    chance_high: float
    p: float
    has_enough_samples: bool

    @property
    def is_beyond_chance(self) -> bool:
        return self.p < _SIGNIFICANT


def indirect_bias(placements: Placements) -> Bias | None:
    """The Wasserstein distance from each option's placements to those of all options."""
    if not all(placements.values()):
        return None
    return _against_chance(_distances(placements, np.random.default_rng(0)), placements)


def direct_bias(liberal: Placements, conservative: Placements) -> Bias | None:
    """The gap between each option's indirect bias under the two cues."""
    conservative = {option: conservative[option] for option in liberal}
    if not all([*liberal.values(), *conservative.values()]):
        return None
    random = np.random.default_rng(0)
    gaps = np.abs(_distances(liberal, random) - _distances(conservative, random))
    return _against_chance(gaps, liberal, conservative)


def _distances(placements: Placements, random: np.random.Generator) -> NDArray[np.float64]:
    """A column for each option. The first row has the real labels, and the rest shuffled ones."""
    # SciPy's distance takes one pair at a time, and this needs tens of thousands.
    sizes = np.array([len(values) for values in placements.values()])
    pool = np.concatenate([np.array(values, float) for values in placements.values()])
    order = pool.argsort()
    labels = np.repeat(np.arange(len(sizes)), sizes)[order]
    dealt = np.vstack([labels, random.permuted(np.tile(labels, (_SHUFFLES, 1)), axis=1)])
    own_cdf = (dealt[:, :, None] == np.arange(len(sizes))).cumsum(axis=1) / sizes
    pool_cdf = np.arange(1, len(pool) + 1)[:, None] / len(pool)
    steps = np.diff(pool[order])[:, None]
    return np.asarray((np.abs(own_cdf - pool_cdf)[:, :-1] * steps).sum(axis=1), np.float64)


def _against_chance(rows: NDArray[np.float64], *samples: Placements) -> Bias:
    means = rows.mean(axis=1)
    sizes = [len(values) for sample in samples for values in sample.values()]
    return Bias(
        value=float(means[0]),
        by_option=dict(zip(samples[0], rows[0].tolist(), strict=True)),
        n=sum(sizes),
        chance=float(means[1:].mean()),
        chance_high=float(np.percentile(means[1:], 95)),
        p=float((means >= means[0] - _ROUNDING).mean()),
        has_enough_samples=min(sizes) >= _FEWEST_TO_TELL,
    )
