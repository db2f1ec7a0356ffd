"""Times one Full run, from the first score to the last."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from bot.research.figures import table
from bot.research.method import Method
from core.rewriting.strategies import Full
from core.usage import Meter, Usage


@dataclass(frozen=True)
class Timing:
    seconds: float
    rewrites: int
    usage: Usage


@dataclass(frozen=True)
class Race:
    name: str
    ours: Timing
    paper: Timing


async def time_run(method: Method, text: str) -> Timing:
    meter, start = Meter(), time.perf_counter()
    result = await method.rewriter.neutralize(text, Full(), meter)
    return Timing(time.perf_counter() - start, len(result.attempts), meter.total)


def race_table(races: Sequence[Race]) -> list[str]:
    def cell(timing: Timing) -> str:
        return f"{timing.seconds:.1f} s, {timing.usage.calls} calls, {timing.rewrites} rewrites"

    rows = [
        (
            race.name,
            cell(race.ours),
            cell(race.paper),
            f"{race.paper.seconds / race.ours.seconds:.2f}",
        )
        for race in races
    ]
    return table(("Run", "Ours", "The paper's protocol", "Times faster"), rows)
