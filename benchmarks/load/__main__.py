"""Send mixed_stream through `polquad run` on each loopback platform, against the bare screen.

It needs Linux, and exits 1 if a target is missed.
"""

import argparse
import asyncio
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from benchmarks.common import load, parser_for
from benchmarks.load.flood import Flood, flood
from benchmarks.load.stream import Stream, bare_rate
from benchmarks.loopback import default_settings, support
from bot.research.figures import table
from bot.terminal import write
from core.scoring.trained_calculator import CalculatorMode
from storage.db.database import Database
from storage.tables import Outcome

PLATFORMS = ("discord", "slack")
LEAST_SHARE_OF_SCREEN = 0.5
MOST_SECONDS_TO_ACKNOWLEDGE = 3.0
MOST_MEMORY_GROWTH = 1.1
# These load the provider's client, calibrate it and fill the libraries' caches.
WARM_UP_POSTS = 100


@dataclass(frozen=True)
class Result:
    platform: str
    screen_rate: float
    # The first volume, then the rest of the multiple.
    floods: Sequence[Flood]


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, help="only this one")
    parser.add_argument("--posts", type=int, default=2000, help="the first volume")
    parser.add_argument("--times", type=int, default=10, help="the multiple of it to reach")
    options = parser.parse_args(arguments)
    if options.posts < 1 or options.times < 2:
        parser.error("--posts must be at least 1, and --times at least 2")
    return options


async def measure(platform: str, stream: Stream, posts: int, times: int) -> Result:
    volumes = stream.texts(0, posts), stream.texts(posts, posts * times)
    warm_up = stream.texts(posts * times, posts * times + WARM_UP_POSTS)
    screen_rate = bare_rate(volumes[0])
    # The provider knows which posts to flag, and the encoder does not.
    _, *floods = await floods_of(platform, stream, [warm_up, *volumes], CalculatorMode.MODEL)
    return Result(platform, screen_rate, floods)


async def floods_of(
    platform: str, stream: Stream, volumes: Sequence[Sequence[str]], mode: CalculatorMode
) -> list[Flood]:
    """Send each volume in turn to one running bot."""
    with stream.provider() as provider, default_settings(provider) as settings:
        async with support("chat_sites", "SITES")[platform]().opened() as site:
            environment = provider.env | {"POLQUAD_CALCULATOR": mode}
            bot: Any = support("chat_process", "BotProcess")([site], settings.home, environment)
            await bot.watch(cards_per_hour=None)
            async with bot.running():
                await bot.connected()
                with closing(Database.open(settings.home)) as database:
                    floods = [await flood(bot, site, database, texts) for texts in volumes]
            # Late answers are reported with the other figures.
            site.server.violations[:] = [v for v in site.server.violations if not _is_late(v)]
    return floods


def _is_late(violation: str) -> bool:
    return violation.endswith(("after 3 s", "acknowledged late"))


def describe(result: Result) -> list[tuple[str, ...]]:
    def rate(posts: int, seconds: float) -> str:
        return f"{posts / seconds:.0f} ({posts / seconds / result.screen_rate:.2f})"

    return [
        (
            result.platform.title(),
            f"{each.posts:,}",
            f"{result.screen_rate:.0f}",
            rate(each.posts, each.seconds_to_store),
            rate(each.posts, each.seconds_to_score),
            f"{1000 * each.cpu_seconds / each.posts:.1f}",
            f"{max(each.acknowledgements, default=0):.2f} s of {len(each.acknowledgements)}",
            f"{each.peak_bytes / 1e6:.0f}",
        )
        for each in result.floods
    ]


def verdicts(result: Result) -> dict[str, bool]:
    first, last = result.floods
    share = min(each.posts / each.seconds_to_score for each in result.floods) / result.screen_rate
    slowest = max([*first.acknowledgements, *last.acknowledgements], default=float("inf"))
    growth = last.peak_bytes / first.peak_bytes
    lost = last.outcomes[Outcome.SHED] + last.outcomes[Outcome.FAILED]
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in last.outcomes.most_common())
    return {
        f"scored at {share:.2f} of the bare screen's rate": share >= LEAST_SHARE_OF_SCREEN,
        f"the slowest command took {slowest:.2f} s": slowest <= MOST_SECONDS_TO_ACKNOWLEDGE,
        f"peak memory grew {growth:.2f} times": growth <= MOST_MEMORY_GROWTH,
        f"with the warm-up, {outcomes}": not lost,
    }


async def run(options: argparse.Namespace) -> bool:
    stream = Stream(load(options.data, "mixed_stream"))
    platforms = [options.platform] if options.platform else PLATFORMS
    results = [await measure(name, stream, options.posts, options.times) for name in platforms]
    header = (
        *("Platform", "Posts", "Bare screen /s", "Stored /s (share)", "Scored /s (share)"),
        *("CPU ms a post", "Slowest command", "Peak MB"),
    )
    write(*table(header, [row for result in results for row in describe(result)]), "")
    checks = [(r.platform, *verdict) for r in results for verdict in verdicts(r).items()]
    write(*(f"{'met' if met else 'MISSED'}: {name.title()}: {what}" for name, what, met in checks))
    return all(met for _, _, met in checks)


if __name__ == "__main__":
    raise SystemExit(0 if asyncio.run(run(parse())) else 1)
