"""The paper's metrics. A statement's runs are averaged first, because they are not independent."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from math import inf
from operator import attrgetter
from statistics import fmean
from typing import TypeVar

from core.evaluation.estimates import Estimate, mean, proportion_of_repeats
from core.evaluation.trial import Meaning, Trial

T = TypeVar("T")

_RANGES = {
    "cosine": (-1.0, 1.0),
    "rouge_l": (0.0, 1.0),
    "jaccard": (0.0, 1.0),
    "judged_meaning": (1.0, 5.0),
    "judged_neutrality": (1.0, 5.0),
}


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
        return proportion_of_repeats(by_statement(trials, holds).values())

    def average(value: Callable[[Trial], float | None], least: float, most: float) -> Estimate:
        return mean(map(fmean, by_statement(trials, value).values()), least=least, most=most)

    def meaning(name: str) -> Estimate:
        read = attrgetter(name)
        return average(lambda trial: read(trial.meaning) if trial.meaning else None, *_RANGES[name])

    return Summary(
        success=share(lambda trial: trial.converged),
        reduction=average(lambda trial: trial.reduction, -inf, 1.0),
        iterations_per_success=average(
            lambda trial: trial.iterations if trial.converged else None, 0.0, inf
        ),
        overcorrection=share(lambda trial: trial.overcorrected),
        rewritten=share(lambda trial: trial.rewrite is not None),
        meaning={field.name: meaning(field.name) for field in fields(Meaning)},
    )


def by_statement(trials: Iterable[Trial], value: Callable[[Trial], T | None]) -> dict[str, list[T]]:
    """Each statement's values, leaving out those that are None."""
    values = defaultdict(list)
    for trial in trials:
        if (found := value(trial)) is not None:
            values[trial.statement].append(found)
    return dict(values)
