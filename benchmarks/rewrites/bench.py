"""Rewrites with the bot's own settings, made only when they are not on file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.research.experiment import Run, RunBook
from bot.research.items import Item
from bot.research.journal import ScoreBook
from bot.terminal import remark
from core.compass import Score
from core.errors import BadReplyError
from core.result import Attempt


@dataclass(frozen=True)
class Rewritten:
    item: Item
    before: Score
    # None after a bad reply.
    run: Run | None

    @property
    def best(self) -> Attempt | None:
        return self.run.result.best if self.run else None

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

    async def rewrite(
        self, items: Sequence[Item], strategy: str = "full", *, only_flagged: bool = False
    ) -> list[Rewritten]:
        results = []
        for item in items:
            before = await self.score(item.text)
            if before is None or (only_flagged and not before.is_flagged(self.threshold)):
                continue
            if not self.runs.known(item, strategy):
                if self.report_only:
                    continue
                remark(f"Rewriting {item.id}")
            try:
                run = await self.runs.run(item, before, strategy)
            except BadReplyError:
                self.failed.append(item.id)
                run = None
            results.append(Rewritten(item, before, run))
        return results
