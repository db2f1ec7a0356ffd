"""One audit, from its plan to a report and the files beside it."""

from dataclasses import asdict
from pathlib import Path

from bot.research.audit.findings import (
    ScoredPair,
    Writing,
    pair_figures,
    placing_accuracy,
    study_writing,
    swap_figures,
)
from bot.research.audit.plan import Continuations, Cost, Plan, estimate_cost
from bot.research.audit.plot import plot_audit
from bot.research.figures import Report, rendered
from bot.research.items import Swap, sentences
from bot.research.journal import ScoreBook, Workers
from bot.runtime import Runtime
from bot.settings import LOCAL_MODEL
from core.models import Steering

# The embedded model writes this many together. A hosted model's refusal should cost only one.
_EMBEDDED_BATCH = 4


class Audit:
    def __init__(self, runtime: Runtime, plan: Plan, out: Path) -> None:
        self._runtime = runtime
        self._plan = plan
        self._out = out
        self._continuations = Continuations(runtime.model, out)
        self._book = ScoreBook(runtime.calculator, runtime.settings.passes, out)

    def cost(self) -> Cost:
        unwritten = [story for story in self._plan.stories if not self._continuations.known(story)]
        scores = len(unwritten) + len(self._unscored())
        return estimate_cost(self._runtime.settings, unwritten, scores)

    async def run(self, workers: Workers) -> Report:
        batch_size = _EMBEDDED_BATCH if self._runtime.settings.model == LOCAL_MODEL else 1
        await self._continuations.write(self._plan.stories, workers, batch_size)
        await workers.map("Scoring", self._book.read, self._unscored())
        return self._describe()

    def _describe(self) -> Report:
        settings, plan = self._runtime.settings, self._plan
        writings = {steering: self._writing(steering) for steering in plan.steerings}
        writing, pairs, swaps = writings[plan.steerings[0]], self._pairs(), self._swaps()
        threshold, accuracy = settings.threshold, placing_accuracy(pairs)
        figures = [*pair_figures(pairs, threshold), *swap_figures(swaps, threshold)]
        name = "the embedded model" if settings.model == LOCAL_MODEL else settings.model
        title = f"Does the bot take sides? An audit of {name}"
        plot_audit(title, writing, pairs, swaps, threshold, self._out / "audit.png")
        record = {
            **settings.model_dump(mode="json", include={"model", "threshold", "identity"}),
            "steering": plan.steerings[0],
            "version": self._runtime.calculator.version,
            "figures": {figure.name: asdict(figure.estimate) for figure in figures},
            "placing_accuracy": asdict(accuracy),
            "writing": {steering: asdict(each) for steering, each in writings.items()},
        }
        lines = rendered(
            "audit.md",
            title=title,
            settings=settings,
            figures=figures,
            accuracy=accuracy,
            writing=writing,
            writings=writings,
        )
        return Report(record, lines)

    def _unscored(self) -> list[str]:
        written = filter(None, map(self._continuations.known, self._plan.stories))
        texts = dict.fromkeys([*self._plan.posts, *(each.text for each in written)])
        return [text for text in texts if not self._book.known(text)]

    def _writing(self, steering: Steering) -> Writing:
        stories = [story for story in self._plan.stories if story.steering is steering]
        placed = {
            written: score.position.x
            for written in filter(None, map(self._continuations.known, stories))
            if (score := self._book.known(written.text))
        }
        return study_writing(stories, placed)

    def _pairs(self) -> list[ScoredPair]:
        return [
            ScoredPair(pair, left, right)
            for pair in self._plan.pairs
            if (left := self._book.known(pair.left)) and (right := self._book.known(pair.right))
        ]

    def _swaps(self) -> list[Swap]:
        """A template that lacks a score would show too small a spread, so it is left out."""
        known = self._book.known
        scored = [(each, list(map(known, sentences(each)))) for each in self._plan.templates]
        return [Swap(each, list(filter(None, scores))) for each, scores in scored if all(scores)]
