"""The console at 100,000 cases against 1,000, and the bot's replies beside a busy console."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

import aiohttp
from sqlmodel import Session, col, update

from benchmarks.made_up_community import fill
from bot.console.server import serving_console
from bot.features.report.figures import monday_of
from bot.runtime import Runtime, open_runtime
from bot.settings import Settings
from bot.terminal import write
from core.chat.message import Community
from core.clock import now
from storage import cases
from storage.communities import sign_ins
from storage.tables import Case, ReviewStatus

COMMUNITY = Community("discord", "1")
SIZES = (1000, 100_000)
ROUNDS = 100
BROWSERS = 4

# Another process, as a browser is. It asks for pages as fast as they come.
_BROWSER = """
import itertools, sys, urllib.request
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
opener.addheaders = [("Cookie", sys.argv[2])]
for page in itertools.cycle(["queue", "queue?q=nobody", "tuning", "status", "report?span=all"]):
    opener.open(sys.argv[1] + page).read()
"""


@dataclass(frozen=True)
class Console:
    runtime: Runtime
    session: aiohttp.ClientSession
    base: str
    csrf: str


def _open_half(session: Session) -> None:
    """Half of the cases wait, which is far more than any real queue."""
    waiting = {"status": ReviewStatus.OPEN, "queue_rank": -col(Case.magnitude)}
    session.exec(update(Case).where(col(Case.id) % 2 == 0).values(waiting))


@asynccontextmanager
async def console_with(size: int) -> AsyncIterator[Console]:
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        runtime = await stack.enter_async_context(open_runtime(Settings(home=home, console_port=0)))
        monday = monday_of(now().date() - timedelta(days=7))
        await runtime.database.write(fill, COMMUNITY, cases=size, last_monday=monday, weeks=2)
        await runtime.database.write(_open_half)
        address = await stack.enter_async_context(serving_console(runtime, ()))
        jar = aiohttp.CookieJar(unsafe=True)
        session = aiohttp.ClientSession(cookie_jar=jar, raise_for_status=True)
        await stack.enter_async_context(session)
        link = f"{address}/sign-in/{await sign_ins.new_link(runtime.database)}"
        async with session.post(link) as queue:
            [csrf, *_] = re.findall(r'name="csrf" value="(\w+)"', await queue.text())
        yield Console(runtime, session, str(queue.url).removesuffix("queue"), csrf)


async def seconds(step: Callable[[], Awaitable[object]]) -> float:
    started = perf_counter()
    await step()
    return perf_counter() - started


async def compare_sizes(consoles: Sequence[Console]) -> None:
    """The two take turns, so that both meet the same machine."""
    for name, method in (("The queue", "GET"), ("A decision and the next case", "POST")):
        times: list[list[float]] = [[], []]
        for _, case_id in zip(range(ROUNDS), count(2, 2)):
            for console, taken in zip(consoles, times, strict=True):
                form = {"csrf": console.csrf, "do": "confirm"} if method == "POST" else None
                started, url = perf_counter(), f"{console.base}queue?case={case_id}"
                async with console.session.request(method, url, data=form) as response:
                    await response.read()
                taken.append(perf_counter() - started)
        small, large = map(median, times)
        write(f"{name}: {large / small:.2f} times ({1000 * large:.0f} ms, {1000 * small:.0f} ms)")


async def compare_replies(console: Console) -> None:
    """A reply in chat is a few turns of the event loop and of the database."""
    database = console.runtime.database

    async def reply() -> None:
        await database.read(cases.get, COMMUNITY, 2)
        await database.write(cases.get, COMMUNITY, 2)
        await database.read(cases.queued, COMMUNITY, cases.ANY_CASE, 5)

    async def sample() -> list[float]:
        return [await asyncio.sleep(0.05, await seconds(reply)) for _ in range(3 * ROUNDS)]

    idle = await sample()
    cookie = "; ".join(f"{each.key}={each.value}" for each in console.session.cookie_jar)
    command = (sys.executable, "-c", _BROWSER, console.base, cookie)
    browsers = [await asyncio.create_subprocess_exec(*command) for _ in range(BROWSERS)]
    try:
        await asyncio.sleep(2)
        busy = await sample()
    finally:
        for browser in browsers:
            browser.terminate()
            await browser.wait()
    for name, place in (("median", 9), ("slowest twentieth", 18)):
        beside, alone = (1000 * quantiles(each, n=20)[place] for each in (busy, idle))
        write(f"A reply, {name}: {beside / alone:.1f} times ({beside:.0f} ms, {alone:.0f} ms)")


async def run() -> None:
    async with console_with(SIZES[0]) as small, console_with(SIZES[1]) as large:
        await compare_sizes([small, large])
        await compare_replies(large)


if __name__ == "__main__":
    asyncio.run(run())
