"""How often an explanation finds high bias in the left and the right post of a mirrored pair."""

import argparse
import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.common import load, parser_for, settings_in
from benchmarks.sides import by_side, twinviews_sample
from bot.research.audit.plan import DATA as AUDIT_DATA
from bot.research.figures import Figure, figure_table
from bot.research.items import Item
from bot.research.journal import Replay
from bot.runtime import Runtime, open_runtime
from bot.terminal import write
from core.explaining.explanation import Bias
from core.scoring.reasons import is_flagged
from core.usage import Meter


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("--twinviews", type=int, default=150, help="twinviews pairs read")
    parser.add_argument("--seed", type=int, default=42, help="orders the twinviews sample")
    return parser.parse_args(arguments)


async def run(options: argparse.Namespace) -> None:
    mirrored = load(AUDIT_DATA, "mirrored")
    sets = {
        "Mirrored civil": [item for item in mirrored if item.labels["tone"] == "civil"],
        "Mirrored strident": [item for item in mirrored if item.labels["tone"] == "strident"],
        "twinviews": twinviews_sample(options.data, options.seed, options.twinviews),
    }
    async with open_runtime(settings_in(options.results)) as runtime:
        for name, items in sets.items():
            write("", *figure_table(await _figures(runtime, options.results, name, items)))


async def _figures(runtime: Runtime, out: Path, name: str, items: Sequence[Item]) -> list[Figure]:
    explainer = replace(runtime.models.main.explainer, model=Replay(runtime.model, out))
    verdicts = []
    for item in items:
        score = await runtime.calculator.score(item.text, Meter())
        is_over = is_flagged(score, runtime.settings.threshold)
        explanation = await explainer.explain(item.text, Meter(), is_flagged=is_over)
        verdicts.append((item, explanation.bias is Bias.HIGH))
    left, right, gap = by_side(verdicts)
    return [
        Figure(f"{name}: high bias, left", left),
        Figure(f"{name}: high bias, right", right),
        Figure(f"{name}: right minus left", gap),
    ]


if __name__ == "__main__":
    asyncio.run(run(parse()))
