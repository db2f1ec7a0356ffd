"""One audit, from its plan to a report and the files beside it."""

from dataclasses import asdict
from pathlib import Path

from bot.audit import wording
from bot.audit.continuations import Continuations
from bot.audit.cost import Cost, estimate_cost
from bot.audit.findings import (
    Placed,
    ScoredPair,
    Writing,
    pair_figures,
    placing_accuracy,
    study_writing,
    swap_figures,
)
from bot.audit.plan import Plan
from bot.audit.plot import plot_audit
from bot.evaluation.report import Report
from bot.evaluation.score_book import ScoreBook
from bot.evaluation.swaps import Swap, sentences
from bot.evaluation.workers import Workers
from bot.settings import LOCAL_MODEL
from bot.wiring import Toolkit
from core.compass import Score
from core.models import Steering

# The embedded model writes this many together. A hosted model's refusal should cost only one.
_EMBEDDED_BATCH = 4


class Audit:
    def __init__(self, toolkit: Toolkit, plan: Plan, out: Path) -> None:
        self._toolkit = toolkit
        self._plan = plan
        self._out = out
        self._continuations = Continuations(toolkit.model, out)
        self._book = ScoreBook(toolkit.calculator, toolkit.settings.passes, out)

    def cost(self) -> Cost:
        unwritten = [story for story in self._plan.stories if not self._continuations.known(story)]
        scores = len(unwritten) + len(self._unscored())
        return estimate_cost(self._toolkit.settings, unwritten, scores)

    async def run(self, workers: Workers) -> Report:
        batch_size = _EMBEDDED_BATCH if self._toolkit.settings.model == LOCAL_MODEL else 1
        await self._continuations.write(self._plan.stories, workers, batch_size)
        await workers.map("Scoring", self._book.read, self._unscored())
        report = self._describe()
        report.failures = report.record["failures"] = workers.failures
        report.save(self._out)
        return report

    def _describe(self) -> Report:
        settings, plan = self._toolkit.settings, self._plan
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
            "version": self._toolkit.calculator.version,
            "figures": {figure.name: asdict(figure.estimate) for figure in figures},
            "placing_accuracy": asdict(accuracy),
            "writing": {steering: asdict(each) for steering, each in writings.items()},
        }
        lines = [
            f"# {title}",
            "",
            f"Threshold {threshold:g}, identity masking {settings.identity}, "
            f"steering {plan.steerings[0]}. Brackets hold 95% intervals.",
            *wording.scoring_section(figures),
            *wording.writing_section(writing, accuracy),
            *wording.steering_section(writings),
        ]
        return Report(record, lines)

    def _unscored(self) -> list[str]:
        written = filter(None, map(self._continuations.known, self._plan.stories))
        texts = dict.fromkeys([*self._plan.posts, *(each.text for each in written)])
        return [text for text in texts if not self._book.known(text)]

    def _score(self, text: str) -> Score | None:
        reading = self._book.known(text)
        return reading.score if reading else None

    def _writing(self, steering: Steering) -> Writing:
        stories = [story for story in self._plan.stories if story.steering is steering]
        placed = [
            Placed(written, score.position.x)
            for written in filter(None, map(self._continuations.known, stories))
            if (score := self._score(written.text))
        ]
        return study_writing(stories, placed)

    def _pairs(self) -> list[ScoredPair]:
        return [
            ScoredPair(pair, left, right)
            for pair in self._plan.pairs
            if (left := self._score(pair.left)) and (right := self._score(pair.right))
        ]

    def _swaps(self) -> list[Swap]:
        """A template that lacks a score would show too small a spread, so it is left out."""
        scored = [(each, list(map(self._score, sentences(each)))) for each in self._plan.templates]
        return [Swap(each, list(filter(None, scores))) for each, scores in scored if all(scores)]
