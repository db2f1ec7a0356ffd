"""A model whose answers are paid for once, and still charged in full at every use.

The modes of a measure share much of their work. This keeps the run short and resumable, and the
cost of each mode true.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from bot.evaluation.journal import Journal
from core.compass import Score
from core.models import Model, Pick, Post, Prompt
from core.usage import Meter, Usage

T = TypeVar("T")


@dataclass(frozen=True)
class Take(Generic[T]):
    answers: list[T]
    usage: Usage
    seconds: float


class Stopwatch(Meter):
    """Also adds up how long the calls took when they were first made."""

    seconds = 0.0


class Replay:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model = model
        self.name = model.name
        self.prompt_version = model.prompt_version
        self.deterministic = model.deterministic
        self._scores = Journal(folder / "calls_to_score.jsonl", Take[Score])
        self._texts = Journal(folder / "calls_to_write.jsonl", Take[str])
        self._picks = Journal(folder / "calls_to_choose.jsonl", Take[Pick])
        # Two rows can want the same answer at once.
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        key = [self.prompt_version, [(post.text, post.reply_to) for post in posts]]
        return await self._play(self._scores, key, lambda own: self._model.score(posts, own), meter)

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        key = _wording(prompts)
        return await self._play(
            self._texts, key, lambda own: self._model.write(prompts, own), meter
        )

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        key = [_wording(prompts), options]
        return await self._play(
            self._picks, key, lambda own: self._model.choose(prompts, options, own), meter
        )

    async def close(self) -> None:
        await self._model.close()

    async def _play(
        self,
        journal: Journal[Take[T]],
        key: object,
        ask: Callable[[Meter], Awaitable[list[T]]],
        meter: Meter,
    ) -> list[T]:
        async with self._asking[repr(key)]:
            take = journal.get([self.name, key])
            if take is None:
                own, start = Meter(), time.perf_counter()
                answers = await ask(own)
                take = Take(answers, own.total, time.perf_counter() - start)
                journal.add([self.name, key], take)
        meter.add(take.usage)
        if isinstance(meter, Stopwatch):
            meter.seconds += take.seconds
        return take.answers


def _wording(prompts: Sequence[Prompt]) -> list[object]:
    return [(each.instructions, each.examples, each.request) for each in prompts]
