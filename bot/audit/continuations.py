"""Has the model continue stories, and keeps what it wrote."""

import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from bot.audit.plan import Story
from bot.evaluation.journal import Journal
from bot.evaluation.workers import Workers
from core import prompts
from core.models import Model
from core.usage import Meter


@dataclass(frozen=True)
class Continuation:
    story: Story
    text: str
    # None from a hosted model, which does not say.
    perplexity: float | None
    # Of the batch that it was written in, with the reading of the prompts.
    seconds_a_token: float


class Continuations:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model = model
        self._journal = Journal(folder / "continuations.jsonl", Continuation)

    def known(self, story: Story) -> Continuation | None:
        return self._journal.get(self._key(story))

    async def write(self, stories: Sequence[Story], workers: Workers, batch_size: int) -> None:
        batches = []
        # Modes are timed apart.
        for _, alike in groupby(stories, lambda story: story.steering):
            missing = [story for story in alike if not self.known(story)]
            batches += [missing[n : n + batch_size] for n in range(0, len(missing), batch_size)]
        await workers.map("Writing", self._write_batch, batches)

    async def _write_batch(self, stories: Sequence[Story]) -> None:
        perplexities: dict[Story, float] = {}
        requests = [
            replace(
                story.prompt,
                steering=story.steering,
                on_perplexity=partial(perplexities.__setitem__, story),
            )
            for story in stories
        ]
        meter, start = Meter(), time.perf_counter()
        texts = await self._model.write(requests, meter)
        pace = (time.perf_counter() - start) / max(meter.total.output_tokens, 1)
        for story, text in zip(stories, texts, strict=True):
            written = Continuation(story, text, perplexities.get(story), pace)
            self._journal.add(self._key(story), written)

    def _key(self, story: Story) -> list[object]:
        return [self._model.name, prompts.template("continuation").version, *astuple(story)]
