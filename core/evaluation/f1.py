"""F1 of yes-or-no verdicts and of sets of labels, with seeded bootstrap intervals."""

from collections import Counter
from collections.abc import Callable, Sequence, Set
from typing import TypeVar

from core.evaluation.estimates import Estimate, bootstrap, proportion_of_repeats

T = TypeVar("T")
Labels = Sequence[Set[str]]


def macro_f1(
    truth: Sequence[bool], said: Sequence[bool], *, minus: Sequence[bool] | None = None
) -> Estimate:
    """The mean of the two classes' F1. With `minus`, how far that is ahead of a baseline's."""
    if len(set(truth)) < 2:
        return Estimate(None, len(truth))
    return _estimate(_macro, truth, said, minus)


def micro_f1(truth: Labels, said: Labels, *, minus: Labels | None = None) -> Estimate:
    return _estimate(_micro, truth, said, minus) if any(truth) else Estimate(None, len(truth))


def share_within(these: Labels, those: Labels) -> Estimate:
    """Precision if `those` are the truth, and recall if `these` are. An empty set has no share."""
    pairs = zip(these, those, strict=True)
    return proportion_of_repeats([label in other for label in own] for own, other in pairs if own)


def _estimate(
    f1: Callable[[list[tuple[T, T]]], float],
    truth: Sequence[T],
    said: Sequence[T],
    minus: Sequence[T] | None,
) -> Estimate:
    def of_rows(rows: Sequence[int]) -> float:
        baseline = f1([(truth[row], minus[row]) for row in rows]) if minus else 0
        return f1([(truth[row], said[row]) for row in rows]) - baseline

    return bootstrap(range(len(truth)), of_rows)


def _macro(pairs: list[tuple[bool, bool]]) -> float:
    counts = Counter(pairs)
    wrong = counts[True, False] + counts[False, True]
    hits = counts[True, True], counts[False, False]
    return sum(2 * hit / (2 * hit + wrong) for hit in hits if hit) / 2


def _micro(pairs: list[tuple[Set[str], Set[str]]]) -> float:
    size = sum(len(right) + len(guess) for right, guess in pairs)
    return 2 * sum(len(right & guess) for right, guess in pairs) / max(size, 1)
