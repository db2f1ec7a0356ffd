"""Macro F1 of yes-or-no verdicts, with seeded bootstrap intervals."""

from collections.abc import Sequence

import numpy as np

from core.evaluation.estimates import Estimate

_DRAWS = 2000


def macro_f1(truth: Sequence[bool], verdicts: Sequence[bool]) -> Estimate:
    """The mean of the two classes' F1. There is none unless the truth has both."""
    return _estimate(truth, [(1, verdicts)])


def macro_f1_gain(
    truth: Sequence[bool], verdicts: Sequence[bool], baseline: Sequence[bool]
) -> Estimate:
    """How far the verdicts are ahead of the baseline's, on the same rows."""
    return _estimate(truth, [(1, verdicts), (-1, baseline)])


def _estimate(truth: Sequence[bool], terms: Sequence[tuple[int, Sequence[bool]]]) -> Estimate:
    n = len(truth)
    if len(set(truth)) < 2:
        return Estimate(None, n)
    labels = np.array(truth)
    signed = [(sign, np.array(verdicts)) for sign, verdicts in terms]

    def on(rows: np.ndarray) -> float:
        return sum(sign * _macro_f1(labels[rows], said[rows]) for sign, said in signed)

    random = np.random.default_rng(0)
    value = on(np.arange(n))
    low, high = np.percentile([on(random.integers(n, size=n)) for _ in range(_DRAWS)], [2.5, 97.5])
    return Estimate(value, n, min(value, float(low)), max(value, float(high)))


def _macro_f1(truth: np.ndarray, said: np.ndarray) -> float:
    wrong = int((truth != said).sum())
    hits = (int((truth & said).sum()), int((~truth & ~said).sum()))
    return sum(2 * hit / (2 * hit + wrong) for hit in hits if hit) / 2
