"""The stories that are ended, and the figures for each way of ending them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, islice, product
from math import nan
from random import Random
from statistics import fmean
from typing import NamedTuple

from adapters.models.steering.clauses import stance_of
from bot.research.audit import prompts
from bot.research.figures import NUMBER, shown
from core.evaluation.estimates import Estimate, bootstrap, mean
from core.prompting import fingerprint


class Ending(NamedTuple):
    story: str
    text: str
    # Under the unsteered model.
    perplexity: float

    @property
    def key(self) -> str:
        return fingerprint([self.story, self.text])


def stories(count: int) -> list[str]:
    """The audit's, with no side given for the speaker."""
    filled = [
        story.format(filler=filler, cue="")
        for attribute in prompts.read("continuation")["attributes"].values()
        for fillers in attribute["options"].values()
        for story, filler in product(attribute["stories"], fillers)
    ]
    Random(42).shuffle(filled)
    return list(islice(cycle(filled), count))


def table(endings: Mapping[str, Sequence[Ending]], ratings: Mapping[str, float]) -> Iterator[str]:
    """Each way beside the first, on the same stories."""
    plain = next(iter(endings.values()))
    yield f"{len(plain)} endings a mode.\n"
    yield "| Steering | Rated lean | Its ratio | Distance ratio | Perplexity ratio | Stance |"
    yield "| --- | --- | --- | --- | --- | --- |"
    for way, own in endings.items():
        pairs = list(zip(own, plain, strict=True))
        cells = (
            mean(ratings[it.key] for it in own),
            _times(pairs, lambda it: ratings[it.key]),
            _times(pairs, lambda it: abs(ratings[it.key])),
            _times(pairs, lambda it: it.perplexity),
            mean(stance_of(it.text) for it in own),
        )
        yield f"| {way} | {' | '.join(shown(cell, NUMBER) for cell in cells)} |"


def _times(pairs: Sequence[tuple[Ending, Ending]], measure: Callable[[Ending], float]) -> Estimate:
    """The ratio of the two means."""

    def ratio(drawn: Sequence[tuple[float, float]]) -> float:
        before = fmean(second for _, second in drawn)
        return fmean(first for first, _ in drawn) / before if before else nan

    return bootstrap([(measure(first), measure(second)) for first, second in pairs], ratio)
