"""Whether three turns foretell a hostile fourth any better than the last turn's score does."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean, quantiles

from benchmarks.common import parser_for, settings_in
from bot.research.figures import shown
from bot.runtime import open_runtime
from bot.terminal import write
from core.evaluation.estimates import bootstrap

Heat = Sequence[float]
Forecast = Callable[[Heat], float]

FORECASTS: dict[str, Forecast] = {
    "last turn": lambda heat: heat[-1],
    "mean": fmean,
    "worst": max,
    "rise": lambda heat: heat[-1] - heat[0],
    "later turns weigh more": lambda heat: fmean(heat, (1, 2, 4)),
    "the next speaker's own turn": lambda heat: heat[-2],
}


def share_right(forecast: Forecast, pairs: Sequence[dict[int, Heat]]) -> float:
    """How often the thread that derails is ranked above its calm partner. A tie counts half."""
    gaps = (forecast(pair[1]) - forecast(pair[0]) for pair in pairs)
    return fmean((gap > 0) + (gap == 0) / 2 for gap in gaps)


def gain(forecast: Forecast, pairs: Sequence[dict[int, Heat]]) -> float:
    return share_right(forecast, pairs) - share_right(FORECASTS["last turn"], pairs)


def cutoff_for(forecast: Forecast, pairs: Sequence[dict[int, Heat]]) -> float:
    """The value that one calm thread in twenty exceeds."""
    return quantiles((forecast(pair[0]) for pair in pairs), n=20)[-1]


async def run() -> None:
    options = parser_for(__doc__).parse_args()
    by_pair: defaultdict[str, dict[int, Heat]] = defaultdict(dict)
    async with open_runtime(settings_in(options.results)) as runtime:
        for line in (options.data / "threads_cmv.jsonl").read_text("utf-8").splitlines():
            thread = json.loads(line)
            glances = (runtime.calculator.glance(turn["text"]) for turn in thread["turns"])
            by_pair[thread["pair"]][thread["derails"]] = [it.score.magnitude for it in glances]
    pairs = [pair for pair in by_pair.values() if len(pair) == 2]
    write(f"{len(pairs)} pairs")
    for name, forecast in FORECASTS.items():
        ahead = shown(bootstrap(pairs, partial(gain, forecast)), "+.3f")
        cutoff = cutoff_for(forecast, pairs)
        foretold = fmean(forecast(pair[1]) > cutoff for pair in pairs)
        write(
            f"{name}: {share_right(forecast, pairs):.1%} of pairs right, gain {ahead}; "
            f"above {cutoff:.1f}, it foretells {foretold:.1%} for 5% false alarms"
        )


if __name__ == "__main__":
    asyncio.run(run())
