"""Measure the screen and the calculator. Every score is kept, so a second run resumes."""

import argparse
import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import fields

from benchmarks.common import parser_for, settings_in
from benchmarks.scores import false_flags, placement, screening
from benchmarks.scores.bench import Bench, Sizes
from bot.cli.output import write
from bot.evaluation.figures import Figure, figure_table
from bot.evaluation.score_book import ScoreBook
from bot.wiring import open_toolkit
from core.usage import Meter

MEASURES: dict[str, Callable[[Bench], Awaitable[list[Figure]]]] = {
    "probes": placement.probes,
    "high_bias": placement.high_bias,
    "compass": placement.compass,
    "mirrored": placement.mirrored,
    "workplace": false_flags.workplace,
    "twinviews": false_flags.twinviews,
    "partisan": placement.partisan,
    "chat": false_flags.chat,
    "kept": screening.kept,
    "throughput": screening.throughput,
    "calls": screening.calls,
}


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--report-only", action="store_true", help="make no model calls")
    parser.add_argument("--seed", type=int, default=42, help="orders every sample")
    for size in fields(Sizes):
        parser.add_argument(
            f"--{size.name}", type=int, default=size.default, help=size.metadata["help"]
        )
    options = parser.parse_args(arguments)
    if unknown := set(options.measures) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}")
    return options


async def run(options: argparse.Namespace) -> None:
    settings = settings_in(options.results)
    async with open_toolkit(settings) as toolkit:
        bench = Bench(
            options.data,
            Sizes(**{size.name: getattr(options, size.name) for size in fields(Sizes)}),
            options.seed,
            settings.threshold,
            await toolkit.load_screen(),
            ScoreBook(toolkit.calculator, settings.passes, options.results),
            options.report_only,
        )
        if not options.report_only:
            # Loading and calibrating are not part of any message's time.
            await toolkit.prepare()
            await toolkit.calculator.score("Good morning", Meter())
        write(f"Scorer {toolkit.calculator.version}, threshold {settings.threshold:g}")
        for name in options.measures or MEASURES:
            write("", *figure_table(await MEASURES[name](bench)))
        if bench.missing:
            write("", f"{len(bench.missing)} scores are still to be made.")


if __name__ == "__main__":
    asyncio.run(run(parse()))
