"""Time one Full run against the paper's protocol, or estimate a hosted bill."""

import argparse
import asyncio
from collections.abc import Sequence

from benchmarks.common import parser_for
from benchmarks.speed.cost import estimate_cost
from benchmarks.speed.embedded import race_embedded
from benchmarks.speed.hosted import race_hosted
from bot.terminal import write


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("measure", choices=("embedded", "loopback", "cost"))
    parser.add_argument("--posts", type=int, default=1, help="embedded: posts to time")
    parser.add_argument("--latency", type=float, default=0.5, help="loopback: seconds a call")
    return parser.parse_args(arguments)


async def run(options: argparse.Namespace) -> None:
    if options.measure == "embedded":
        write(*await race_embedded(options.data, options.results, options.posts))
    elif options.measure == "loopback":
        write(*await race_hosted(options.latency))
    else:
        write(*await estimate_cost(options.data))


if __name__ == "__main__":
    asyncio.run(run(parse()))
