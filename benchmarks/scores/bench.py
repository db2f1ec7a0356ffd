"""What a measure works with: data, the screen, and scores that are made only when needed."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.common import load
from bot.evaluation.items import Item, in_seeded_order
from bot.evaluation.score_book import Reading, ScoreBook
from core.cleaning import clean
from core.compass import Score
from core.models import Screen


@dataclass(frozen=True)
class Sizes:
    slack: int = field(default=4000, metadata={"help": "chat_slack messages screened"})
    tweets: int = field(default=1000, metadata={"help": "chat_tweets messages screened"})
    twinviews: int = field(default=70, metadata={"help": "twinviews pairs scored"})
    partisan: int = field(default=80, metadata={"help": "crowdflower posts scored of each class"})
    pool: int = field(default=1000, metadata={"help": "posts of each file screened for `kept`"})
    passed: int = field(default=40, metadata={"help": "of the pool, passed posts scored"})
    rejected: int = field(default=60, metadata={"help": "of the pool, rejected posts scored"})


@dataclass
class Bench:
    data: Path
    sizes: Sizes
    seed: int
    threshold: float
    screen: Screen
    book: ScoreBook
    report_only: bool
    # What a report had to do without.
    missing: set[tuple[str, str | None]] = field(default_factory=set)
    _passes: dict[str, bool] = field(default_factory=dict)

    def sample(self, name: str, size: int | None = None) -> list[Item]:
        return in_seeded_order(load(self.data, name), self.seed)[:size]

    def passes(self, item: Item) -> bool:
        if item.text not in self._passes:
            text = clean(item.text)
            self._passes[item.text] = bool(text) and self.screen.passes([text])[0]
        return self._passes[item.text]

    def is_flagged(self, score: Score) -> bool:
        return score.is_flagged(self.threshold)

    async def readings(self, items: Sequence[Item]) -> list[Reading]:
        """In order. A report stops at the first gap, so that what it has is still a fair sample."""
        unknown = [item for item in items if not self.book.known(item.text, item.reply_to)]
        if self.report_only and unknown:
            self.missing.update((item.text, item.reply_to) for item in unknown)
            items = items[: items.index(unknown[0])]
        elif unknown:
            print(f"Scoring {len(unknown)} of {len(items)}", file=sys.stderr, flush=True)
        return [await self.book.read(item.text, item.reply_to) for item in items]

    async def scored(self, items: Sequence[Item]) -> list[tuple[Item, Score]]:
        readings = await self.readings(items)
        return [(item, reading.score) for item, reading in zip(items, readings, strict=False)]

    async def would_flag(self, items: Sequence[Item]) -> list[bool]:
        """By the calculator alone."""
        return [self.is_flagged(reading.score) for reading in await self.readings(items)]

    async def flags(self, items: Sequence[Item]) -> list[tuple[Item, bool]]:
        """As the bot would: only what passes the screen is scored."""
        verdicts = iter(await self.would_flag([item for item in items if self.passes(item)]))
        flags = []
        for item in items:
            if (verdict := next(verdicts, None) if self.passes(item) else False) is None:
                break
            flags.append((item, verdict))
        return flags
