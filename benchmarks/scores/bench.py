"""What a measure works with: data, and one mode's scores, made only when needed."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.common import load
from bot.research.items import Item, in_seeded_order
from bot.research.journal import ScoreBook
from bot.settings import Settings
from core.compass import MAX_MAGNITUDE, ORIGIN, Score
from core.scoring.reasons import is_flagged
from core.scoring.trained_calculator import TrainedCalculator
from core.usage import Meter


@dataclass
class Bench:
    data: Path
    seed: int
    # The most rows of a group to score; None for all.
    rows: int | None
    settings: Settings
    calculator: TrainedCalculator
    book: ScoreBook
    report_only: bool
    # What `polquad score` does to a score.
    redirect: Callable[[Score, str, Meter], Awaitable[Score]]
    # What a report had to do without.
    missing: set[str] = field(default_factory=set)

    def items(self, name: str) -> list[Item]:
        return in_seeded_order(load(self.data, name), self.seed)

    def sample(self, items: Sequence[Item], times: int = 1) -> Sequence[Item]:
        """Chat can be sampled several `times` over, since the screen stops most of it."""
        return items[: self.rows and times * self.rows]

    def is_flagged(self, score: Score) -> bool:
        return is_flagged(score, self.settings.threshold)

    async def scored(self, items: Sequence[Item]) -> list[tuple[Item, Score]]:
        """As the bot would: a post that the screen stops stays at the centre.

        A report stops at the first gap, so that what it has is still a fair sample.
        """
        scored = []
        for item in items:
            known = self.book.known(item.text, item.reply_to)
            if not known and not self.calculator.glance(item.text).may_matter:
                scored.append((item, Score(ORIGIN)))
            elif known or not self.report_only:
                scored.append((item, (await self.book.read(item.text, item.reply_to)).score))
            else:
                self.missing.add(item.text)
                break
        return scored

    async def scores(self, items: Sequence[Item]) -> list[Score]:
        return [score for _, score in await self.scored(items)]

    async def flags(self, items: Sequence[Item]) -> list[bool]:
        return list(map(self.is_flagged, await self.scores(items)))


def rank(score: Score) -> float:
    """By magnitude, with abusive posts on top."""
    return score.magnitude + MAX_MAGNITUDE * score.abusive
