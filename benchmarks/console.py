"""Each page at 10,000 cases against 1,000, and the bot's replies beside a busy console."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import aiohttp
from sqlmodel import Session, col, select, update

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
from storage.tables import Case, Digest, ReviewStatus

COMMUNITY = Community("discord", "1")
FEW, MANY = 1000, 10_000
WEEKS = 12
PAGES = (
    *("queue", "queue?status=any", "queue?q=nobody", "incidents", "incidents/1"),
    *("report", "report?span=last", "report?span=all", "tuning", "try", "status"),
)
DECISION = "a decision, and the next case"
ROUNDS = 15
REPLIES = 300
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


def _age(session: Session) -> None:
    """Half of two weeks' cases wait. One in ten is in an argument, and a raid is the newest."""
    session.exec(
        update(Case).values(status=ReviewStatus.LAPSED, queue_rank=None).where(Case.is_open)
    )
    waiting = {"status": ReviewStatus.OPEN, "queue_rank": -col(Case.magnitude)}
    is_recent = col(Case.sent_at) > now() - timedelta(weeks=2)
    session.exec(update(Case).where(is_recent, col(Case.id) % 2 == 0).values(waiting))
    posts = session.exec(select(Case.id, Case.sent_at).order_by(col(Case.sent_at))).all()
    arguments = [posts[start : start + 10] for start in range(0, len(posts), 100)]
    for inside in (*arguments, posts[-len(posts) // 20 :]):
        incident = Digest(
            platform=COMMUNITY.platform,
            community_id=COMMUNITY.id,
            home_channel_id="0",
            channel_id="0",
            first_post_at=inside[0][1],
            last_post_at=inside[-1][1],
        )
        session.add(incident)
        session.flush()
        joining = col(Case.id).in_([id_ for id_, _ in inside])
        session.exec(update(Case).where(joining).values(digest_id=incident.id))


@asynccontextmanager
async def console_with(size: int, weeks: int) -> AsyncIterator[Console]:
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        runtime = await stack.enter_async_context(open_runtime(Settings(home=home, console_port=0)))
        monday = monday_of(now().date() - timedelta(days=7))
        await runtime.database.write(fill, COMMUNITY, cases=size, last_monday=monday, weeks=weeks)
        await runtime.database.write(_age)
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


async def cpu_seconds(console: Console, page: str) -> float:
    """Of this process, which is both the server and its client."""
    method, form = "GET", None
    if page == DECISION:
        [case] = await console.runtime.database.read(cases.queued, COMMUNITY, cases.ANY_CASE, 1)
        method, page, form = (
            "POST",
            f"queue?case={case.id}",
            {"csrf": console.csrf, "do": "confirm"},
        )
    started = process_time()
    async with console.session.request(method, console.base + page, data=form) as response:
        await response.read()
    return process_time() - started


async def compare_sizes(consoles: Sequence[Console]) -> None:
    """They take turns, so that all meet the same machine."""
    write(f"{'CPU time':32}{FEW:>8,}{f'{MANY:,}, older':>16}{f'{MANY:,}, busier':>16}")
    for page in (*PAGES, DECISION):
        rounds = [[await cpu_seconds(it, page) for it in consoles] for _ in range(ROUNDS)]
        few, older, busier = map(median, zip(*rounds, strict=True))
        write(f"{page:32}{1000 * few:5.0f} ms{older / few:10.1f} times{busier / few:10.1f} times")


async def compare_replies(console: Console) -> None:
    """A reply in chat is a few turns of the event loop and of the database."""
    database = console.runtime.database

    async def reply() -> None:
        await database.read(cases.get, COMMUNITY, 2)
        await database.write(cases.get, COMMUNITY, 2)
        await database.read(cases.queued, COMMUNITY, cases.ANY_CASE, 5)

    async def sample() -> list[float]:
        return [await asyncio.sleep(0.05, await seconds(reply)) for _ in range(REPLIES)]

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
    """Ten times the cases come from running ten times as long, or from being ten times as busy."""
    async with (
        console_with(FEW, WEEKS) as few,
        console_with(MANY, WEEKS * MANY // FEW) as older,
        console_with(MANY, WEEKS) as busier,
    ):
        await compare_sizes([few, older, busier])
        await compare_replies(busier)


if __name__ == "__main__":
    asyncio.run(run())
