"""Micro F1 of sets of labels, with seeded bootstrap intervals."""

from collections.abc import Sequence, Set

import numpy as np

from core.evaluation.estimates import Estimate

_DRAWS = 2000

Labels = Sequence[Set[str]]


def micro_f1(truth: Labels, said: Labels, *, minus: Labels | None = None) -> Estimate:
    """With `minus`, how far `said` is ahead of that baseline on the same rows."""
    n = len(truth)
    if not any(truth):
        return Estimate(None, n)
    # The first row is the sample itself.
    rows = np.vstack([np.arange(n), np.random.default_rng(0).integers(n, size=(_DRAWS, n))])

    def scores(guesses: Labels) -> np.ndarray:
        pairs = list(zip(truth, guesses, strict=True))
        hits = np.array([len(right & guess) for right, guess in pairs])
        sizes = np.array([len(right) + len(guess) for right, guess in pairs])
        return np.asarray(2 * hits[rows].sum(1) / np.maximum(sizes[rows].sum(1), 1))

    value, *draws = (scores(said) - (0 if minus is None else scores(minus))).tolist()
    low, high = np.percentile(draws, [2.5, 97.5])
    return Estimate(value, n, min(value, float(low)), max(value, float(high)))
