"""The paper's experiment: its samples, runs, grades and findings."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations, islice, product

from adapters.models.encoder import SentenceEncoder
from bot.research import prompts
from bot.research.items import Item, in_seeded_order
from bot.research.journal import Journal, ScoreBook
from bot.research.method import ABLATIONS, EVERY_STRATEGY, Method
from bot.research.studies import Study
from core.compass import Score
from core.evaluation.overlap import jaccard, rouge_l
from core.evaluation.sampling import grouped
from core.evaluation.trials import Comparison, Meaning, Summary, Trial, compare, summarise
from core.rewriting.result import Neutralization
from core.text.cleaning import clean
from core.usage import Meter, Usage

_GRADES = ("1", "2", "3", "4", "5")

# A statement with its score, the number of the run, and the strategy.
Step = tuple[tuple[Item, Score], int, str]


@dataclass(frozen=True)
class Sample:
    # Each statement once, however many seeds drew it.
    scored: list[tuple[Item, Score]]
    texts_by_seed: dict[int, list[str]]


async def draw(study: Study, book: ScoreBook) -> Sample:
    plan, threshold = study.plan, study.runtime.settings.threshold
    distinct = {item.text: item for item in study.items if clean(item.text)}
    scores: dict[str, Score | None] = {}

    async def score(text: str) -> Score:
        return await book.read(text, distinct[text].reply_to)

    def is_high(text: str) -> bool:
        found = scores[text]
        return found is not None and found.magnitude > threshold and not found.marks

    drawn: dict[int, list[str]] = {seed: [] for seed in plan.seeds}
    for seed, chosen in drawn.items():
        candidates = (item.text for item in in_seeded_order(distinct.values(), seed))
        while batch := list(islice(candidates, plan.sample - len(chosen))):
            new = [text for text in batch if text not in scores]
            scores.update(zip(new, await study.workers.map("Scoring", score, new), strict=True))
            chosen += filter(is_high, batch) if plan.high_bias else batch
    texts = dict.fromkeys(chain(*drawn.values()))
    return Sample([(distinct[text], found) for text in texts if (found := scores[text])], drawn)


@dataclass(frozen=True)
class Run:
    statement: str
    strategy: str
    result: Neutralization
    usage: Usage
    seconds: float


class Experiment:
    def __init__(self, study: Study, method: Method) -> None:
        self._study = study
        self._method = method
        self._runs = Journal(study.out / "runs.jsonl", Run)
        self._grades = Journal(study.out / "grades.jsonl", int)

    async def trials(self, statements: Sequence[tuple[Item, Score]]) -> list[Trial]:
        plan, workers = self._study.plan, self._study.workers
        steps = list(product(statements, range(1, plan.runs + 1), plan.strategies))
        trials = list(map(_trial, steps, await workers.map("Rewriting", self._run, steps)))
        graded = await workers.map("Grading", self._graded, trials)
        return [with_grade or trial for trial, with_grade in zip(trials, graded, strict=True)]

    async def _run(self, step: Step) -> Run:
        (item, original), number, strategy = step
        key = [self._method.version, item.text, item.reply_to, strategy, number]
        if run := self._runs.get(key):
            return run
        meter, start = Meter(), time.perf_counter()
        result = await self._method.rewriter.neutralize(
            item.text, EVERY_STRATEGY[strategy], meter, reply_to=item.reply_to, original=original
        )
        run = Run(item.text, strategy, result, meter.total, time.perf_counter() - start)
        return self._runs.add(key, run)

    async def _graded(self, trial: Trial) -> Trial:
        original, rewrite, judge = trial.statement, trial.rewrite, self._study.plan.judge
        if rewrite is None:
            return trial
        meaning = Meaning(
            await asyncio.to_thread(SentenceEncoder().similarity, original, rewrite),
            rouge_l(original, rewrite),
            jaccard(original, rewrite),
            await self._grade("meaning", original=original, rewrite=rewrite) if judge else None,
            await self._grade("neutrality", text=rewrite) if judge else None,
        )
        return replace(trial, meaning=meaning)

    async def _grade(self, quality: str, **parts: str) -> int:
        model, template = self._study.runtime.model, prompts.template(f"grader_{quality}")
        key = [model.name, template.version, parts]
        if grade := self._grades.get(key):
            return grade
        prompt = template.fill(temperature=0, max_tokens=16, **parts)
        [pick] = await model.choose([prompt], _GRADES, Meter())
        return self._grades.add(key, int(pick.option))


def _trial(step: Step, run: Run | None) -> Trial:
    """A run that failed counts against its strategy, as one that changed nothing."""
    (item, original), number, strategy = step
    trial = partial(Trial, item.text, strategy, number, original.position)
    iterations = len(run.result.attempts) if run else 0
    if run and (best := run.result.best):
        return trial(best.score.magnitude, run.result.converged, iterations, best.text)
    return trial(original.magnitude, iterations=iterations)


@dataclass(frozen=True)
class Findings:
    strategies: dict[str, Summary]
    by_quadrant: dict[str, dict[str, Summary]]
    by_seed: dict[str, dict[str, Summary]]
    comparisons: dict[str, Comparison]


def analyse(trials: Sequence[Trial], texts_by_seed: Mapping[int, Sequence[str]]) -> Findings:
    groups = _by_strategy(trials)
    quadrants = grouped(trials, lambda trial: trial.quadrant)
    return Findings(
        _summaries(trials),
        {quadrant: _summaries(quadrants[quadrant]) for quadrant in sorted(quadrants)},
        {
            str(seed): _summaries([trial for trial in trials if trial.statement in texts])
            for seed, texts in texts_by_seed.items()
        },
        {
            f"{first} vs {second}": compare(groups[first], groups[second])
            for first, second in combinations(groups, 2)
            # An ablation is a question about Full.
            if "full" in (first, second) or not {first, second} & set(ABLATIONS)
        },
    )


def _by_strategy(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    return grouped(trials, lambda trial: trial.strategy)


def _summaries(trials: Sequence[Trial]) -> dict[str, Summary]:
    return {name: summarise(group) for name, group in _by_strategy(trials).items()}
