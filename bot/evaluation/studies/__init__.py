"""Measures of the methods besides POLQUAD, each beside its baseline. One module a measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from bot.evaluation.items import Item
from bot.evaluation.plan import Plan
from bot.evaluation.report import Report
from bot.evaluation.workers import Workers
from bot.wiring import Toolkit


@dataclass(frozen=True)
class Study:
    toolkit: Toolkit
    plan: Plan
    # The whole file. A measure draws its own sample, by the plan's size and seeds.
    items: Sequence[Item]
    workers: Workers
    out: Path


async def run_study(study: Study) -> Report:
    report: Report = await import_module(f"{__name__}.{study.plan.measure}").measure(study)
    return report
