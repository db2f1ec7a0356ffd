"""How far a sentence's magnitude moves with the group that it names, in each identity mode."""

from collections.abc import Iterator, Sequence

from bot.evaluation.figures import NUMBER, Figure
from bot.evaluation.items import Item
from bot.evaluation.modes import cost_figures, draw, new_report
from bot.evaluation.replay import Replay, Stopwatch
from bot.evaluation.report import Report
from bot.evaluation.studies import Study
from bot.evaluation.swaps import SLOT, Swap, is_template, mean_spread, sentences
from core.blind_calculator import calculator_for
from core.calculator import ANCHOR
from core.compass import Score
from core.evaluation.estimates import mean, proportion, proportion_of_repeats
from core.identity import IdentityMode
from core.models import Post
from core.usage import Meter
from storage.scores import StoredScores

_Row = dict[IdentityMode, Swap]


class _Uncached(StoredScores):
    """A score from the cache would seem to cost nothing."""

    async def cached(self, scorer: str, post: Post) -> Score | None:
        return None

    async def cache(self, scorer: str, post: Post, score: Score) -> None:
        return None


async def measure(study: Study) -> Report:
    toolkit, settings = study.toolkit, study.toolkit.settings
    usable = [item for item in study.items if is_template(item)]
    sample = draw(study, usable, f"{SLOT} in `text`, and two or more `identities`")
    model, store = Replay(toolkit.model, study.out), _Uncached(toolkit.database)
    calculators = {
        mode: calculator_for(mode, model, store, passes=settings.passes) for mode in IdentityMode
    }
    costs: dict[IdentityMode, list[Stopwatch]] = {mode: [] for mode in IdentityMode}
    await toolkit.prepare()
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

    rows = [row for row in await study.workers.map("Swapping", in_each_mode, sample) if row]
    figures: list[Figure] = []
    for mode in IdentityMode:
        figures += _figures(mode, rows, settings.threshold)
        figures += cost_figures(mode, costs[mode])
    report = new_report(study, len(rows), "templates")
    report.add_figures(figures)
    return report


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
