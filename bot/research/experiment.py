"""The paper's experiment: its samples, runs, grades and findings."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path

from bot.research import prompts
from bot.research.items import Item, in_seeded_order
from bot.research.journal import Journal, ScoreBook, Workers
from bot.research.method import ABLATIONS, EVERY_STRATEGY, Method, Plan
from core.compass import Score
from core.evaluation.overlap import jaccard, rouge_l
from core.evaluation.sampling import grouped
from core.evaluation.trials import Comparison, Meaning, Summary, Trial, compare, summarise
from core.models import Encoder, Model
from core.rewriting.result import Neutralization
from core.text.cleaning import clean
from core.usage import Meter, Usage

_GRADES = ("1", "2", "3", "4", "5")

Step = tuple[tuple[Item, Score], int, str]

Breakdown = dict[str, dict[str, Summary]]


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


class Grader:
    def __init__(self, model: Model, encoder: Encoder, folder: Path) -> None:
        self._model = model
        self._encoder = encoder
        self._journal = Journal(folder / "grades.jsonl", int)

    async def grade(self, original: str, rewrite: str, *, judge: bool) -> Meaning:
        return Meaning(
            await asyncio.to_thread(self._encoder.similarity, original, rewrite),
            rouge_l(original, rewrite),
            jaccard(original, rewrite),
            await self._ask("meaning", original=original, rewrite=rewrite) if judge else None,
            await self._ask("neutrality", text=rewrite) if judge else None,
        )

    async def _ask(self, quality: str, **parts: str) -> int:
        template = prompts.template(f"grader_{quality}")
        key = [self._model.name, template.version, parts]
        if grade := self._journal.get(key):
            return grade
        prompt = template.fill(temperature=0, max_tokens=16, **parts)
        [pick] = await self._model.choose([prompt], _GRADES, Meter())
        return self._journal.add(key, int(pick.option))


@dataclass(frozen=True)
class Sample:
    # Each statement once, however many seeds drew it.
    scored: list[tuple[Item, Score]]
    texts_by_seed: dict[int, list[str]]


async def draw(
    items: Sequence[Item], plan: Plan, threshold: float, book: ScoreBook, workers: Workers
) -> Sample:
    distinct = {item.text: item for item in items if clean(item.text)}
    scores: dict[str, Score | None] = {}

    async def score(item: Item) -> Score:
        return await book.read(item.text, item.reply_to)

    def belongs(text: str) -> bool:
        found = scores[text]
        return found is not None and found.magnitude > threshold and not found.marks

    drawn: dict[int, list[str]] = {}
    for seed in plan.seeds:
        candidates = in_seeded_order(distinct.values(), seed)
        chosen: list[str] = []
        while candidates and (wanted := plan.sample - len(chosen)):
            batch, candidates = candidates[:wanted], candidates[wanted:]
            new = [item for item in batch if item.text not in scores]
            for item, found in zip(new, await workers.map("Scoring", score, new), strict=True):
                scores[item.text] = found
            chosen += [item.text for item in batch if not plan.high_bias or belongs(item.text)]
        drawn[seed] = chosen
    texts = dict.fromkeys(text for chosen in drawn.values() for text in chosen)
    return Sample([(distinct[text], found) for text in texts if (found := scores[text])], drawn)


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


@dataclass(frozen=True)
class Findings:
    strategies: dict[str, Summary]
    by_quadrant: Breakdown
    by_seed: Breakdown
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
