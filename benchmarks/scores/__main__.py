"""Measure the calculator. A language model's scores are cached, so a second run resumes."""

import argparse
import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence

from benchmarks.common import parser_for, settings_in
from benchmarks.scores import arguments, conversations, placement, speed
from benchmarks.scores.bench import Bench
from bot.research.figures import Figure, figure_table
from bot.runtime import open_runtime
from bot.terminal import write
from core.scoring.trained_calculator import CalculatorMode

MEASURES: dict[str, Callable[[Bench], Awaitable[list[Figure]]]] = {
    measure.__name__: measure
    for measure in (
        *(arguments.rubric, arguments.second_opinion, arguments.threats, arguments.chat),
        *(arguments.look_alikes, arguments.languages),
        *(conversations.judgement, conversations.evening, conversations.steadiness),
        *(placement.compass, placement.high_bias, placement.twinviews, placement.mirrored),
        *(placement.swaps, speed.running),
    )
}


def parse(given: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--calculator", type=CalculatorMode, default=CalculatorMode.ENCODER)
    parser.add_argument("--rows", type=int, help="the most to score of each group")
    parser.add_argument("--seed", type=int, default=42, help="orders every sample")
    options = parser.parse_args(given)
    if unknown := set(options.measures) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}")
    return options


async def run(options: argparse.Namespace) -> None:
    settings = settings_in(options.results).model_copy(update={"calculator": options.calculator})
    figures = []
    async with open_runtime(settings) as runtime:
        bench = Bench(options.data, options.results, options.seed, options.rows, runtime)
        for name in options.measures or MEASURES:
            print(f"{runtime.calculator.version}: {name}", file=sys.stderr, flush=True)
            figures += await MEASURES[name](bench)
    write(*figure_table(figures))


if __name__ == "__main__":
    asyncio.run(run(parse()))
