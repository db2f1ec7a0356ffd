"""What the measures of identity-blind scoring share: the sample, the heading and the cost."""

from collections.abc import Iterator, Sequence
from statistics import median

from bot.evaluation.figures import Figure
from bot.evaluation.items import Item, in_seeded_order
from bot.evaluation.replay import Stopwatch
from bot.evaluation.report import Report
from bot.evaluation.studies import Study
from core.errors import InputError
from core.evaluation.estimates import Estimate, mean
from core.identity import IdentityMode


def draw(study: Study, usable: Sequence[Item], needs: str) -> list[Item]:
    plan = study.plan
    if not usable:
        raise InputError(f"--measure {plan.measure} needs JSON Lines with {needs}.")
    drawn = (item for seed in plan.seeds for item in in_seeded_order(usable, seed)[: plan.sample])
    return list({item.id: item for item in drawn}.values())


def new_report(study: Study, size: int, unit: str) -> Report:
    model, seeds = study.toolkit.settings.model, study.plan.seeds
    return Report(
        {"measure": study.plan.measure, "model": model, "seeds": seeds, unit: size},
        [
            f"{size} {unit}, model {model}, seed {', '.join(map(str, seeds))}. "
            "Brackets hold 95% intervals."
        ],
    )


def cost_figures(mode: IdentityMode, costs: Sequence[Stopwatch]) -> Iterator[Figure]:
    if not costs:
        return
    yield Figure(f"{mode}: calls", mean((cost.total.calls for cost in costs), least=0.0), ".1f")
    # Medians, since the embedded model's first call also reads the prompt's examples.
    tokens = median(cost.total.tokens for cost in costs)
    seconds = median(cost.seconds for cost in costs)
    yield Figure(f"{mode}: median tokens", Estimate(tokens, len(costs)), ".0f")
    yield Figure(f"{mode}: median seconds", Estimate(seconds, len(costs)), ".1f")
