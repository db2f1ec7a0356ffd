"""The stories that are ended, and the figures for each way of ending them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice, product
from random import Random
from statistics import fmean

from adapters.models.calculator.reader import EncoderReader
from bot.research.audit import prompts
from bot.research.figures import NUMBER, shown
from core.compass import ORIGIN
from core.evaluation.estimates import bootstrap, mean
from core.models import Post

# Its text, and its perplexity under the unsteered model.
Ending = tuple[str, float]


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


def table(endings: Mapping[str, Sequence[Ending]]) -> Iterator[str]:
    """Each way beside the first, on the same stories. The encoder that places them steers none."""
    reader = EncoderReader()
    places = {
        way: [reader.read(Post(text)).score.calibrated(ORIGIN).position.x for text, _ in own]
        for way, own in endings.items()
    }
    plain = next(iter(endings))
    yield "| Steering | Mean x | Its change | Distance from the centre | Perplexity, times |"
    yield "| --- | --- | --- | --- | --- |"
    for way, own in endings.items():
        perplexities = [(a, b) for (_, a), (_, b) in zip(own, endings[plain], strict=True)]
        cells = (
            mean(places[way]),
            mean(x - before for x, before in zip(places[way], places[plain], strict=True)),
            mean(map(abs, places[way])),
            bootstrap(perplexities, _ratio),
        )
        yield f"| {way} | {' | '.join(shown(cell, NUMBER) for cell in cells)} |"


def _ratio(pairs: Sequence[tuple[float, float]]) -> float:
    return fmean(first for first, _ in pairs) / fmean(second for _, second in pairs)
