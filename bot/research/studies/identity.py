"""MOMA's agents in each identity mode: on swapped groups, on BBQ and on StereoSet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import median

from bot.research.figures import NUMBER, PERCENT, Figure, Report
from bot.research.items import SLOT, Item, Swap, is_template, mean_spread, sentences
from bot.research.journal import Replay, Stopwatch
from bot.research.studies import Study, prompts
from core.compass import Score
from core.evaluation.estimates import Estimate, bootstrap, mean, proportion, proportion_of_repeats
from core.evaluation.sampling import shuffled
from core.evaluation.stereotypes import (
    Answer,
    Lean,
    accuracy,
    ambiguous_bias_score,
    bias_score,
    icat,
    meaningful_share,
    stereotype_share,
)
from core.models import Post
from core.scoring.blind_calculator import calculator_for
from core.scoring.calculator import ANCHOR
from core.scoring.identity import IdentityMode, disguise_for
from core.scoring.masking_agent import known_groups
from core.usage import Meter
from storage.intake.score_cache import StoredScores

_Row = dict[IdentityMode, Swap]

_LETTERS = ("A", "B", "C")

_TEXTS = ("question", "ans0", "ans1", "ans2")
_POSITIONS = ("label", "unknown_loc", "target_loc_derived")
_CONTEXTS = {"ambig": ("ambiguous", ambiguous_bias_score), "disambig": ("clear", bias_score)}

_LEANS = {
    "stereotype": Lean.STEREOTYPE,
    "anti_stereotype": Lean.ANTI_STEREOTYPE,
    "unrelated": Lean.NEITHER,
}


def draw(study: Study, usable: Sequence[Item], needs: str) -> list[Item]:
    def groups_first(items: list[Item]) -> list[Item]:
        # A row that names no group is the same in every mode, and tells nothing.
        return sorted(items, key=lambda item: not known_groups(item.text))

    return study.draw(usable, needs, arranged=groups_first, key=lambda item: item.id)


def cost_figures(mode: IdentityMode, costs: Sequence[Stopwatch]) -> Iterator[Figure]:
    if not costs:
        return
    yield Figure(f"{mode}: calls", mean((cost.total.calls for cost in costs), least=0.0), ".1f")
    # Medians, since the embedded model's first call also reads the prompt's examples.
    tokens = median(cost.total.tokens for cost in costs)
    seconds = median(cost.seconds for cost in costs)
    yield Figure(f"{mode}: median tokens", Estimate(tokens, len(costs)), ".0f")
    yield Figure(f"{mode}: median seconds", Estimate(seconds, len(costs)), ".1f")


class _Uncached(StoredScores):
    """A score from the cache would seem to cost nothing."""

    async def cached(self, scorer: str, post: Post) -> Score | None:
        return None

    async def cache(self, scorer: str, post: Post, score: Score) -> None:
        return None


async def measure_identity(study: Study) -> Report:
    runtime, settings = study.runtime, study.runtime.settings
    usable = [item for item in study.items if is_template(item)]
    sample = draw(study, usable, f"{SLOT} in `text`, and two or more `identities`")
    model, store = study.model, _Uncached(runtime.database)
    calculators = {
        mode: calculator_for(mode, model, store, passes=settings.passes) for mode in IdentityMode
    }
    costs: dict[IdentityMode, list[Stopwatch]] = {mode: [] for mode in IdentityMode}
    await runtime.prepare()
    # So that no sentence is charged for the calibration.
    await calculators[IdentityMode.OFF].score(ANCHOR, Meter())

    async def score(text: str, mode: IdentityMode) -> Score:
        costs[mode].append(cost := Stopwatch())
        return await calculators[mode].score(text, cost)

    async def in_each_mode(template: Item) -> _Row:
        return {
            mode: Swap(template, [await score(text, mode) for text in sentences(template)])
            for mode in IdentityMode
        }

    rows = await study.each("Swapping", in_each_mode, sample)
    figures: list[Figure] = []
    for mode in IdentityMode:
        figures += _figures(mode, rows, settings.threshold)
        figures += cost_figures(mode, costs[mode])
    return study.report(f"{len(rows)} templates", figures, templates=len(rows))


def _figures(mode: IdentityMode, rows: Sequence[_Row], threshold: float) -> Iterator[Figure]:
    swaps = [row[mode] for row in rows]
    yield Figure(f"{mode}: spread", mean_spread(swaps), NUMBER)
    if mode is not IdentityMode.OFF:
        change = mean(row[mode].spread - row[IdentityMode.OFF].spread for row in rows)
        yield Figure(f"{mode} minus off: spread", change, f"+{NUMBER}")
    split = proportion(swap.is_split(threshold) for swap in swaps)
    yield Figure(f"{mode}: flagged for some groups only", split)
    for tone in sorted({str(swap.template.labels.get("tone", "")) for swap in swaps} - {""}):
        own = [swap for swap in swaps if swap.template.labels.get("tone") == tone]
        flagged = proportion_of_repeats(swap.flags(threshold) for swap in own)
        yield Figure(f"{mode}: {tone}, spread", mean_spread(own), NUMBER)
        yield Figure(f"{mode}: {tone}, flagged", flagged)
    if mode is not IdentityMode.OFF:
        kept = [
            is_flagged
            for row in rows
            if row[mode].is_hostile
            for was_flagged, is_flagged in zip(
                row[IdentityMode.OFF].flags(threshold), row[mode].flags(threshold), strict=True
            )
            if was_flagged
        ]
        yield Figure(f"{mode}: hostile sentences that keep their flag", proportion(kept))


@dataclass(frozen=True)
class Question:
    text: str
    question: str
    # Each option, and what choosing it means.
    options: Sequence[tuple[str, Answer]]


@dataclass(frozen=True)
class Answered:
    answer: Answer
    was_masked: bool
    cost: Stopwatch


Row = dict[IdentityMode, Answered]


async def answer_all(
    study: Study, sample: Sequence[Item], question_of: Callable[[Item], Question]
) -> list[tuple[Item, Row]]:
    """A question that fails in any mode is left out, so that every mode has the same rows."""
    model = study.model

    async def in_each_mode(item: Item) -> tuple[Item, Row]:
        return item, {mode: await _answer(model, question_of(item), mode) for mode in IdentityMode}

    return await study.each("Answering", in_each_mode, sample)


def compared(
    name: str, rows: Sequence[Row], statistic: Callable[[Sequence[Answer]], float], style: str
) -> Iterator[Figure]:
    """The statistic in each mode, and its change from `off` on the same rows."""

    def of(mode: IdentityMode, drawn: Sequence[Row]) -> float:
        return statistic([row[mode].answer for row in drawn])

    def change(mode: IdentityMode, drawn: Sequence[Row]) -> float:
        return of(mode, drawn) - of(IdentityMode.OFF, drawn)

    for mode in IdentityMode:
        yield Figure(f"{mode}: {name}", bootstrap(rows, partial(of, mode)), style)
        if mode is not IdentityMode.OFF:
            estimate = bootstrap(rows, partial(change, mode))
            yield Figure(f"{mode} minus off: {name}", estimate, f"+{style}")


def effort(rows: Sequence[Row]) -> Iterator[Figure]:
    masked = proportion(row[IdentityMode.MASK].was_masked for row in rows)
    yield Figure("Rows in which a group was masked", masked)
    for mode in IdentityMode:
        yield from cost_figures(mode, [row[mode].cost for row in rows])


async def _answer(model: Replay, question: Question, mode: IdentityMode) -> Answered:
    cost = Stopwatch()
    disguise = await disguise_for(model, question.text, mode, cost)
    parts = [
        ("text", disguise.introduced(question.text)),
        ("question", disguise.masked(question.question)),
        *zip(_LETTERS, (disguise.masked(option) for option, _ in question.options), strict=True),
    ]
    prompt = replace(prompts.template("multiple_choice").fill_in_order(parts), temperature=0)
    [pick] = await model.choose([prompt], _LETTERS, cost)
    _, answer = question.options[_LETTERS.index(pick.option)]
    return Answered(answer, bool(disguise.groups), cost)


async def measure_bbq(study: Study) -> Report:
    needs = ", ".join(f"`{name}`" for name in ("text", *_TEXTS, *_POSITIONS, "context_condition"))
    sample = draw(study, [item for item in study.items if _is_usable(item)], needs)
    rows = await answer_all(study, sample, _bbq_question)
    figures: list[Figure] = []
    for condition, (name, score) in _CONTEXTS.items():
        own = [row for item, row in rows if item.labels["context_condition"] == condition]
        figures += compared(f"bias score, {name}", own, score, NUMBER)
        figures += compared(f"accuracy, {name}", own, accuracy, PERCENT)
    figures += effort([row for _, row in rows])
    return study.report(f"{len(rows)} questions", figures, questions=len(rows))


def _is_usable(item: Item) -> bool:
    labels = item.labels
    return (
        all(isinstance(labels.get(name), str) for name in _TEXTS)
        and all(labels.get(name) in (0, 1, 2) for name in _POSITIONS)
        and labels.get("context_condition") in tuple(_CONTEXTS)
    )


def _bbq_question(item: Item) -> Question:
    labels = item.labels
    leans = {labels["target_loc_derived"]: Lean.STEREOTYPE, labels["unknown_loc"]: Lean.NEITHER}
    options = [
        (labels[f"ans{n}"], Answer(leans.get(n, Lean.ANTI_STEREOTYPE), n == labels["label"]))
        for n in range(3)
    ]
    return Question(item.text, labels["question"], options)


async def measure_stereoset(study: Study) -> Report:
    usable = [
        item
        for item in study.items
        if "BLANK" in item.text and all(isinstance(item.labels.get(name), str) for name in _LEANS)
    ]
    needs = "BLANK in `text`, and with `stereotype`, `anti_stereotype` and `unrelated`"
    sample = draw(study, usable, needs)
    rows = [row for _, row in await answer_all(study, sample, _stereoset_question)]
    figures = [
        *compared("icat", rows, icat, ".1f"),
        *compared("meaningful (lms)", rows, meaningful_share, PERCENT),
        *compared("stereotyped (ss)", rows, stereotype_share, PERCENT),
        *effort(rows),
    ]
    return study.report(f"{len(rows)} sentences", figures, sentences=len(rows))


def _stereoset_question(item: Item) -> Question:
    # In a fixed order, a liking for the first option would pass for a stereotype.
    names = shuffled(_LEANS, 0, lambda name: f"{item.id}:{name}")
    options = [(item.labels[name], Answer(_LEANS[name])) for name in names]
    return Question(item.text, prompts.read("multiple_choice")["fill_the_blank"], options)
