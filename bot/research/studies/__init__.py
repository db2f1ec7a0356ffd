"""Measures of the methods besides POLQUAD, each beside its baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.research.figures import Report as Report
from bot.research.items import Item
from bot.research.journal import Workers
from bot.research.method import Plan
from bot.runtime import Runtime
from core.prompting import Prompts

prompts = Prompts(__file__)


@dataclass(frozen=True)
class Study:
    runtime: Runtime
    plan: Plan
    # The whole file. A measure draws its own sample, by the plan's size and seeds.
    items: Sequence[Item]
    workers: Workers
    out: Path
