"""Measures of the methods besides POLQUAD, each beside its baseline."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from bot.research.figures import Figure, Report
from bot.research.items import Item, in_seeded_order
from bot.research.journal import Replay, Workers
from bot.research.method import Plan
from bot.runtime import Runtime
from core.errors import InputError
from core.prompting import Prompts

R = TypeVar("R")

prompts = Prompts(__file__)


@dataclass(frozen=True)
class Study:
    runtime: Runtime
    plan: Plan
    # The whole file. A measure draws its own sample.
    items: Sequence[Item]
    workers: Workers
    out: Path

    @cached_property
    def model(self) -> Replay:
        return Replay(self.runtime.model, self.out)

    def draw(
        self,
        usable: Sequence[Item],
        needs: str,
        *,
        arranged: Callable[[list[Item]], list[Item]] = list,
        key: Callable[[Item], str] = lambda item: item.text,
    ) -> list[Item]:
        """The first items in each seed's order, once `arranged`. Each `key` comes once."""
        plan = self.plan
        if not usable:
            raise InputError(f"--measure {plan.measure} needs JSON Lines with {needs}.")
        samples = (arranged(in_seeded_order(usable, seed))[: plan.sample] for seed in plan.seeds)
        return list({key(item): item for sample in samples for item in sample}.values())

    async def each(
        self, title: str, step: Callable[[Item], Awaitable[R]], sample: Sequence[Item]
    ) -> list[R]:
        """The step's results, without the items that drew a bad reply."""
        await self.runtime.prepare()
        return [row for row in await self.workers.map(title, step, sample) if row]

    def report(
        self, counted: str, figures: Sequence[Figure], *notes: str, **record: object
    ) -> Report:
        """`counted` opens the heading, and `record` says the same in the JSON."""
        model, seeds = self.runtime.settings.model, self.plan.seeds
        heading = f"{counted}, model {model}, seed {', '.join(map(str, seeds))}."
        report = Report(
            {"measure": self.plan.measure, "model": model, "seeds": seeds, **record},
            [f"{heading} Brackets hold 95% intervals.", *notes],
        )
        report.add_figures(figures)
        return report
