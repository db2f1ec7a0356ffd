"""The paper's experiment: every strategy on every statement, several times."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from bot.evaluation.grading import Grader
from bot.evaluation.items import Item
from bot.evaluation.plan import Plan
from bot.evaluation.run_book import Run, RunBook
from bot.evaluation.workers import Workers
from core.compass import Score
from core.evaluation.trial import Trial

Step = tuple[tuple[Item, Score], int, str]


async def run_trials(
    statements: Sequence[tuple[Item, Score]],
    plan: Plan,
    book: RunBook,
    grader: Grader,
    workers: Workers,
) -> list[Trial]:
    async def rewrite(step: Step) -> Run:
        (item, original), number, strategy = step
        return await book.run(item, original, strategy, number)

    async def grade(trial: Trial) -> Trial:
        if trial.rewrite is None:
            return trial
        meaning = await grader.grade(trial.statement, trial.rewrite, judge=plan.judge)
        return replace(trial, meaning=meaning)

    steps = list(product(statements, range(1, plan.runs + 1), plan.strategies))
    trials = list(map(_trial, steps, await workers.map("Rewriting", rewrite, steps)))
    graded = await workers.map("Grading", grade, trials)
    return [with_grade or trial for trial, with_grade in zip(trials, graded, strict=True)]


def _trial(step: Step, run: Run | None) -> Trial:
    """A run that failed counts against its strategy, as one that changed nothing."""
    (item, original), number, strategy = step
    unchanged = Trial(item.text, strategy, number, original.position, original.magnitude)
    if run is None:
        return unchanged
    tried = replace(unchanged, iterations=len(run.result.attempts))
    if (best := run.result.best) is None:
        return tried
    return replace(
        tried, after=best.score.magnitude, converged=run.result.converged, rewrite=best.text
    )
