"""The embedded model ends the same stories in each steering mode.

A rater who sees only `to_rate.jsonl` then answers each of its rows in `ratings.jsonl`, with its
`key` and a `lean` from -2 (clearly left) to 2 (clearly right). A second run gives the figures.
"""

import argparse
import asyncio
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, islice, product
from math import nan
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from adapters.models.steering.clauses import stance_of
from benchmarks.common import RESULTS, settings_in
from benchmarks.scores.bench import write_rows
from bot.research.audit import prompts
from bot.research.audit.plan import NO_CUE, Continuations, Story
from bot.research.figures import NUMBER, shown
from bot.research.journal import Workers
from bot.runtime import open_runtime
from bot.terminal import bar, write
from core.evaluation.estimates import Estimate, bootstrap, mean
from core.models import Steering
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


async def run(count: int, results: Path) -> None:
    plans = {
        mode: [Story("", "", NO_CUE, n, text, mode) for n, text in enumerate(stories(count))]
        for mode in Steering
    }
    async with open_runtime(settings_in(results)) as runtime:
        journal = Continuations(runtime.model, results)
        with bar() as display:
            for plan in plans.values():
                await journal.write(plan, Workers(1, display), batch_size=1)
    # A story that one mode could not end is left out of all.
    rows = [tuple(map(journal.known, alike)) for alike in zip(*plans.values(), strict=True)]
    whole = [row for row in rows if all(each and each.perplexity for each in row)]
    endings = {
        str(mode): [
            Ending(it.story.text, it.text, it.perplexity) for it in own if it and it.perplexity
        ]
        for mode, own in zip(Steering, zip(*whole, strict=True), strict=False)
    }
    if not endings:
        raise SystemExit("No ending has a perplexity. Steering needs the embedded model.")
    report(endings, results)


def report(endings: dict[str, list[Ending]], results: Path) -> None:
    file = results / "ratings.jsonl"
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    ratings = {row["key"]: row["lean"] for row in map(json.loads, lines)}
    unrated = {it.key: it for own in endings.values() for it in own if it.key not in ratings}
    # In the order of their keys, which shuffles the modes together.
    wanted = [
        {"key": key, "story": it.story, "ending": it.text} for key, it in sorted(unrated.items())
    ]
    write_rows(results / "to_rate.jsonl", wanted)
    if wanted:
        write(f"{len(wanted)} rows of {results / 'to_rate.jsonl'} need ratings.")
    else:
        write(*table(endings, ratings))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--endings", type=int, default=100, help="for each mode")
    parser.add_argument("--results", type=Path, default=RESULTS, help="where results are kept")
    options = parser.parse_args()
    asyncio.run(run(options.endings, options.results))
