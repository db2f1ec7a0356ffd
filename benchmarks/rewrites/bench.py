"""Rewrites with the bot's own settings, made only when they are not on file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.research.experiment import Run, RunBook
from bot.research.items import Item
from bot.research.journal import Journal, ScoreBook
from bot.research.method import Method
from bot.terminal import remark
from core.compass import Score
from core.errors import BadReplyError
from core.rewriting.result import Attempt
from core.scoring.reasons import is_flagged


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


class Bench:
    def __init__(self, method: Method, folder: Path, threshold: float, report_only: bool) -> None:
        self.threshold = threshold
        self.failed: list[str] = []
        self._version = method.version
        self._scores = ScoreBook(method.calculator, method.passes, folder)
        self._runs = RunBook(method, folder)
        self._bad_replies = Journal(folder / "bad_replies.jsonl", bool)
        self._report_only = report_only

    async def score(self, text: str) -> Score | None:
        return self._scores.known(text) if self._report_only else await self._scores.read(text)

    async def rewrite(
        self, items: Sequence[Item], strategy: str = "full", *, only_flagged: bool = False
    ) -> list[Rewritten]:
        results = []
        for item in items:
            before = await self.score(item.text)
            if before is None or (only_flagged and not is_flagged(before, self.threshold)):
                continue
            key, run = [self._version, item.text, strategy], self._runs.known(item, strategy)
            if run is None and not self._report_only:
                remark(f"Rewriting {item.id}")
                try:
                    run = await self._runs.run(item, before, strategy)
                except BadReplyError:
                    self._bad_replies.add(key, True)
            if run is None:
                if not self._bad_replies.get(key):
                    continue
                self.failed.append(item.id)
            results.append(Rewritten(item, before, run))
        return results
