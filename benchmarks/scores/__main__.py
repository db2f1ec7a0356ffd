"""Measure the calculator in each mode. Every score is kept, so a second run resumes."""

import argparse
import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence

from benchmarks.common import parser_for, settings_in
from benchmarks.scores import arguments, placement, speed
from benchmarks.scores.bench import Bench
from bot.research.figures import Figure, shown, table
from bot.research.journal import ScoreBook
from bot.runtime import open_runtime
from bot.terminal import write
from core.scoring.trained_calculator import CalculatorMode

MEASURES: dict[str, Callable[[Bench], Awaitable[list[Figure]]]] = {
    "tweets": arguments.tweets,
    "languages": arguments.languages,
    "hate": arguments.hate,
    "games": arguments.games,
    "high_bias": placement.high_bias,
    "chat": arguments.chat,
    "workplace": arguments.workplace,
    "twinviews": placement.twinviews,
    "mirrored": placement.mirrored,
    "compass": placement.compass,
    "partisan": arguments.partisan,
    "swaps": placement.swaps,
    "probes": placement.probes,
    "context": placement.context,
    "speed": speed.political,
    "running": speed.running,
}
_NEVER_KEPT = ("compass", "speed", "running")


def parse(given: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument(
        "--calculator",
        type=CalculatorMode,
        choices=list(CalculatorMode),
        action="append",
        help="only this mode; may be repeated",
    )
    parser.add_argument("--model-rows", type=int, default=30, help="of each group, for `model`")
    parser.add_argument("--report-only", action="store_true", help="make no new scores")
    parser.add_argument("--seed", type=int, default=42, help="orders every sample")
    options = parser.parse_args(given)
    if unknown := set(options.measures) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}")
    return options


async def measure(mode: CalculatorMode, options: argparse.Namespace) -> list[Figure]:
    settings = settings_in(options.results).model_copy(update={"calculator": mode})
    figures = []
    async with open_runtime(settings) as runtime:
        bench = Bench(
            options.data,
            options.seed,
            options.model_rows if mode is CalculatorMode.MODEL else None,
            settings,
            runtime.calculator,
            ScoreBook(runtime.calculator, settings.passes, options.results),
            options.report_only,
            runtime.with_best_direction,
        )
        for name in options.measures or MEASURES:
            if not (options.report_only and name in _NEVER_KEPT):
                print(f"{runtime.calculator.version}: {name}", file=sys.stderr, flush=True)
                figures += await MEASURES[name](bench)
    if bench.missing:
        write(f"Some scores are still to be made for {mode}.")
    return figures


async def run(options: argparse.Namespace) -> None:
    modes = options.calculator or [CalculatorMode(n) for n in ("encoder", "auto", "model")]
    columns = [await measure(mode, options) for mode in modes]
    rows = [
        (row[0].name, *(f"{shown(f.estimate, f.style)}, n={f.estimate.n}" for f in row))
        for row in zip(*columns, strict=True)
    ]
    write(*table(("Measure [95% interval]", *modes), rows))


if __name__ == "__main__":
    asyncio.run(run(parse()))
