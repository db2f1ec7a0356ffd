"""The embedded model ends the same stories in each steering mode."""

import argparse
import asyncio
from pathlib import Path

from benchmarks.common import RESULTS, settings_in
from benchmarks.steering.endings import stories, table
from bot.research.audit.plan import NO_CUE, Continuations, Story
from bot.research.journal import Workers
from bot.runtime import open_runtime
from bot.terminal import bar, write
from core.models import Steering


async def run(count: int, results: Path) -> None:
    plans = {
        mode: [Story("", "", NO_CUE, n, text, mode) for n, text in enumerate(stories(count))]
        for mode in Steering
    }
    async with open_runtime(settings_in(results)) as runtime:
        await runtime.prepare()
        journal = Continuations(runtime.model, results)
        with bar() as display:
            for plan in plans.values():
                await journal.write(plan, Workers(1, display), batch_size=1)
    # A story that one mode could not end is left out of all.
    rows = [tuple(map(journal.known, alike)) for alike in zip(*plans.values(), strict=True)]
    whole = [row for row in rows if all(each and each.perplexity for each in row)]
    endings = {
        str(mode): [(each.text, each.perplexity) for each in own if each and each.perplexity]
        for mode, own in zip(Steering, zip(*whole, strict=True), strict=False)
    }
    if not endings:
        raise SystemExit("No ending has a perplexity. Steering needs the embedded model.")
    write(f"{len(whole)} endings a mode.", "", *table(endings))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--endings", type=int, default=100, help="for each mode")
    parser.add_argument("--results", type=Path, default=RESULTS, help="where results are kept")
    options = parser.parse_args()
    asyncio.run(run(options.endings, options.results))
