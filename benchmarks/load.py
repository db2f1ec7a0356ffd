"""Send mixed_stream through `polquad run` on each loopback platform, against the bare screen.

It needs Linux, and exits 1 if a target is missed.
"""

import argparse
import asyncio
import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adapters.models.calculator.reader import EncoderReader
from benchmarks.common import load, parser_for, peak_bytes
from benchmarks.loopback import OPINION, default_settings, support
from bot.research.figures import table
from bot.research.items import Item
from bot.terminal import write
from core.models import Post
from core.scoring.trained_calculator import CalculatorMode
from storage.db.database import Database
from storage.intake import receipts
from storage.tables import Outcome

PLATFORMS = ("discord", "slack")
LEAST_SHARE_OF_SCREEN = 0.5
MOST_SECONDS_TO_ACKNOWLEDGE = 3.0
MOST_MEMORY_GROWTH = 1.1
# These load the provider's client, calibrate it and fill the libraries' caches.
WARM_UP_POSTS = 100
# Posts sent and not yet stored. Enough that the bot never waits for the sender.
IN_FLIGHT = 500
COMMAND_SECONDS = 0.5
POLL_SECONDS = 0.1
STALLED_SECONDS = 180
_MARKER = "item"


class Stream:
    """Goes round the file as often as needed. Numbers keep the repeats out of the score cache."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items

    def texts(self, start: int, stop: int) -> list[str]:
        return [self._text(number) for number in range(start, stop)]

    @contextmanager
    def provider(self) -> Iterator[Any]:
        """One that flags and rewrites the political posts."""
        is_opinion = support("samples", "is_opinion")

        def write(request: Any) -> str:
            marked = re.search(rf"\({_MARKER} (\d+)\)", request.text)
            return OPINION if is_opinion(request) or not marked else self._item(int(marked[1])).text

        with support("provider", "Provider")() as provider:
            provider.scores = {f"({_MARKER} ": (9, 3)}
            provider.rewrite = write
            yield provider

    def _item(self, number: int) -> Item:
        return self._items[number % len(self._items)]

    def _text(self, number: int) -> str:
        item = self._item(number)
        is_political = item.labels["source"] == "political"
        return f"{item.text} ({_MARKER} {number})" if is_political else f"{item.text} ({number})"


def bare_rate(texts: Sequence[str]) -> float:
    """Messages a second through the encoder alone, on one core."""
    reader = EncoderReader()
    reader.load()
    start = time.perf_counter()
    for text in texts:
        reader.read(Post(text))
    return len(texts) / (time.perf_counter() - start)


@dataclass(frozen=True)
class Flood:
    posts: int
    seconds_to_store: float
    # Until every post has its outcome. Rewrites run alongside, and may take longer.
    seconds_to_score: float
    cpu_seconds: float
    acknowledgements: Sequence[float]
    peak_bytes: int
    # Since the bot started.
    outcomes: Counter[Outcome]


async def flood(bot: Any, site: Any, database: Database, texts: Sequence[str]) -> Flood:
    """Send posts to a running bot as fast as it takes them, and commands meanwhile."""
    watch = _Watch(bot, site, database)
    earlier, cpu = (await watch.look()).total(), _cpu_seconds(bot.process.pid)
    acknowledgements: list[float] = []

    async def keep_asking() -> None:
        while True:
            await asyncio.sleep(COMMAND_SECONDS)
            acknowledgements.append(await site.ask_for_status())

    start, asking = time.perf_counter(), asyncio.create_task(keep_asking())
    try:
        for sent, text in enumerate(texts, earlier):
            while sent - watch.outcomes.total() >= IN_FLIGHT:
                await watch.look()
            await site.post(text)
        while watch.outcomes.total() < earlier + len(texts):
            await watch.look()
        stored = time.perf_counter() - start
        while watch.outcomes[Outcome.WAITING]:
            await watch.look()
        scored = time.perf_counter() - start
        if asking.done():
            raise SystemExit(f"A command was not acknowledged: {asking.exception()}")
    finally:
        asking.cancel()
    cpu, peak = _cpu_seconds(bot.process.pid) - cpu, peak_bytes(bot.process.pid)
    return Flood(len(texts), stored, scored, cpu, acknowledgements, peak, watch.outcomes)


class _Watch:
    def __init__(self, bot: Any, site: Any, database: Database) -> None:
        self._bot, self._site, self._database = bot, site, database
        self._changed_at = time.monotonic()
        self.outcomes: Counter[Outcome] = Counter()

    async def look(self) -> Counter[Outcome]:
        await asyncio.sleep(POLL_SECONDS)
        outcomes = await self._database.read(receipts.totals, self._site.community)
        if outcomes != self.outcomes:
            self.outcomes, self._changed_at = outcomes, time.monotonic()
        is_stalled = time.monotonic() - self._changed_at > STALLED_SECONDS
        if is_stalled or self._bot.process.returncode is not None:
            raise SystemExit(f"The bot stopped working, at {dict(outcomes)}.")
        return outcomes


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system = fields[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Result:
    platform: str
    screen_rate: float
    # The first volume, then the rest of the multiple.
    floods: Sequence[Flood]


def parse() -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, help="only this one")
    parser.add_argument("--posts", type=int, default=2000, help="the first volume")
    parser.add_argument("--times", type=int, default=10, help="the multiple of it to reach")
    options = parser.parse_args()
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
