"""Rewrites with the bot's own settings, made only when they are not on file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.cli.output import remark
from bot.evaluation.items import Item
from bot.evaluation.run_book import RunBook
from bot.evaluation.score_book import ScoreBook
from core.compass import Score
from core.errors import BadReplyError
from core.result import Attempt


@dataclass(frozen=True)
class Rewritten:
    item: Item
    before: Score
    best: Attempt | None

    @property
    def is_halved(self) -> bool:
        return self.best is not None and self.best.score.magnitude <= self.before.magnitude / 2


@dataclass
class Bench:
    scores: ScoreBook
    runs: RunBook
    threshold: float
    report_only: bool
    failed: list[str] = field(default_factory=list)

    async def score(self, text: str) -> Score | None:
        reading = self.scores.known(text) if self.report_only else await self.scores.read(text)
        return reading.score if reading else None

    async def rewrite(self, items: Sequence[Item], *, only_flagged: bool) -> list[Rewritten]:
        results = []
        for item in items:
            before = await self.score(item.text)
            if before is None or (only_flagged and not before.is_flagged(self.threshold)):
                continue
            if not self.runs.known(item, "full"):
                if self.report_only:
                    continue
                remark(f"Rewriting {item.id}")
            try:
                best = (await self.runs.run(item, before, "full")).result.best
            except BadReplyError:
                self.failed.append(item.id)
                best = None
            results.append(Rewritten(item, before, best))
        return results
