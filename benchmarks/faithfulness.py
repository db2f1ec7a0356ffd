"""How often the faithfulness check rejects model-written rewrites, faithful and spoiled."""

import argparse
import asyncio
from collections import defaultdict
from tempfile import TemporaryDirectory

from benchmarks.common import OWN_DATA, load
from bot.research.figures import Figure, figure_table
from bot.runtime import open_runtime
from bot.settings import load_settings
from bot.terminal import write
from core.evaluation.estimates import proportion
from core.rewriting.faithfulness import Faithfulness
from core.usage import Meter


async def run(*, ask_writer: bool, every: int) -> None:
    rejected = defaultdict(list)
    with TemporaryDirectory() as home:
        async with open_runtime(load_settings(home=home)) as runtime:
            entailment = None if ask_writer else runtime.models.main.entailment
            check = Faithfulness(runtime.model, runtime.encoder, entailment)
            for item in load(OWN_DATA, "faithfulness")[::every]:
                faults = await check.faults(item.text, item.labels["rewrite"], Meter())
                rejected[item.labels["kind"]].append(bool(faults))
    figures = [Figure(f"Rejected: {kind}", proportion(found)) for kind, found in rejected.items()]
    write(*figure_table(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ask-writer", action="store_true", help="instead of the entailment model")
    parser.add_argument("--every", type=int, default=1, help="only every so many pairs")
    asyncio.run(run(**vars(parser.parse_args())))
