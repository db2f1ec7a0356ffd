"""Runs of the rewriting loop, each kept as soon as it ends."""

import time
from dataclasses import dataclass
from pathlib import Path

from bot.evaluation.items import Item
from bot.evaluation.journal import Journal
from bot.evaluation.method import Method
from bot.evaluation.plan import EVERY_STRATEGY
from core.compass import Score
from core.result import Neutralization
from core.usage import Meter, Usage


@dataclass(frozen=True)
class Run:
    statement: str
    strategy: str
    result: Neutralization
    usage: Usage
    seconds: float


class RunBook:
    def __init__(self, method: Method, folder: Path) -> None:
        self._method = method
        self._journal = Journal(folder / "runs.jsonl", Run)

    def known(self, item: Item, strategy: str, number: int = 1) -> Run | None:
        return self._journal.get(self._key(item, strategy, number))

    async def run(self, item: Item, original: Score, strategy: str, number: int = 1) -> Run:
        if run := self.known(item, strategy, number):
            return run
        meter, start = Meter(), time.perf_counter()
        result = await self._method.rewriter.neutralize(
            item.text, EVERY_STRATEGY[strategy], meter, reply_to=item.reply_to, original=original
        )
        run = Run(item.text, strategy, result, meter.total, time.perf_counter() - start)
        return self._journal.add(self._key(item, strategy, number), run)

    def _key(self, item: Item, strategy: str, number: int) -> object:
        return [self._method.version, item.text, item.reply_to, strategy, number]
