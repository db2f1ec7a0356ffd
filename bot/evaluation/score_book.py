"""Scores that are paid for once, however many measures use them."""

import time
from dataclasses import dataclass
from pathlib import Path

from bot.evaluation.journal import Journal
from core.calculator import TextScorer
from core.compass import Score
from core.usage import Meter


@dataclass(frozen=True)
class Reading:
    text: str
    score: Score
    # 0 when the calculator had it cached.
    calls: int
    seconds: float


class ScoreBook:
    def __init__(self, calculator: TextScorer, passes: int, folder: Path) -> None:
        self._calculator = calculator
        self._scorer = (calculator.version, passes)
        self._journal = Journal(folder / "scores.jsonl", Reading)

    def known(self, text: str, reply_to: str | None = None) -> Reading | None:
        return self._journal.get([self._scorer, text, reply_to])

    async def read(self, text: str, reply_to: str | None = None) -> Reading:
        if reading := self.known(text, reply_to):
            return reading
        meter, start = Meter(), time.perf_counter()
        score = await self._calculator.score(text, meter, reply_to=reply_to)
        reading = Reading(text, score, meter.total.calls, time.perf_counter() - start)
        return self._journal.add([self._scorer, text, reply_to], reading)
