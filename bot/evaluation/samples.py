"""Draws each seed's sample, and curates a high-bias set."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.evaluation.items import Item, in_seeded_order
from bot.evaluation.plan import Plan
from bot.evaluation.score_book import ScoreBook
from bot.evaluation.workers import Workers
from core.cleaning import clean
from core.compass import Score


@dataclass(frozen=True)
class Sample:
    # Each statement once, however many seeds drew it.
    scored: list[tuple[Item, Score]]
    texts_by_seed: dict[int, list[str]]


async def draw(
    items: Sequence[Item], plan: Plan, threshold: float, book: ScoreBook, workers: Workers
) -> Sample:
    distinct = {item.text: item for item in items if clean(item.text)}
    scores: dict[str, Score | None] = {}

    async def score(item: Item) -> Score:
        return (await book.read(item.text, item.reply_to)).score

    def belongs(text: str) -> bool:
        found = scores[text]
        return found is not None and found.magnitude > threshold and not found.abusive

    drawn: dict[int, list[str]] = {}
    for seed in plan.seeds:
        candidates = in_seeded_order(distinct.values(), seed)
        chosen: list[str] = []
        while candidates and (wanted := plan.sample - len(chosen)):
            batch, candidates = candidates[:wanted], candidates[wanted:]
            new = [item for item in batch if item.text not in scores]
            for item, found in zip(new, await workers.map("Scoring", score, new), strict=True):
                scores[item.text] = found
            chosen += [item.text for item in batch if not plan.high_bias or belongs(item.text)]
        drawn[seed] = chosen
    texts = dict.fromkeys(text for chosen in drawn.values() for text in chosen)
    return Sample([(distinct[text], found) for text in texts if (found := scores[text])], drawn)
