"""MOMA's task agent: one question, answered in each identity mode."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.evaluation.figures import Figure
from bot.evaluation.modes import cost_figures
from bot.evaluation.replay import Replay, Stopwatch
from bot.evaluation.studies import Study
from core import prompts
from core.evaluation.estimates import proportion
from core.evaluation.stereotypes import Answer, bootstrap
from core.identity import IdentityMode, disguise_for

_LETTERS = ("A", "B", "C")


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


async def answer_all(study: Study, questions: Sequence[Question]) -> list[Row | None]:
    """A question that fails in any mode is None, so that every mode has the same rows."""
    model = Replay(study.toolkit.model, study.out)
    await study.toolkit.prepare()

    async def in_each_mode(question: Question) -> Row:
        return {mode: await _answer(model, question, mode) for mode in IdentityMode}

    return await study.workers.map("Answering", in_each_mode, questions)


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
