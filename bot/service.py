"""The running bot, short of its connections: intake, queues, the sweep and the reports."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from bot.catch_up import catching_up
from bot.chat.router import Router
from bot.jobs.feed import Feed
from bot.jobs.job import Scheduler
from bot.jobs.membership import Membership
from bot.jobs.queues import JobQueues
from bot.jobs.rush import Rush
from bot.jobs.sweep import Sweeper, unfinished
from bot.jobs.worker import Worker
from bot.listener import Listener
from bot.pipeline.exemptions import Exemptions
from bot.pipeline.intake import Intake
from bot.pipeline.settling import Settler, quote_from_chat
from bot.report.schedule import weekly_reports
from bot.wiring import Toolkit
from core.errors import InputError
from core.models import Screen
from core.platform import Inbound, Platform
from storage.outage import failure

SWEEP_SECONDS = 60.0
# For the events that were accepted before a stop. Only an outage makes them take this long.
COMMIT_SECONDS = 10.0


@asynccontextmanager
async def running_bot(
    toolkit: Toolkit,
    screen: Screen,
    platforms: Iterable[Platform],
    *,
    sweep_seconds: float = SWEEP_SECONDS,
) -> AsyncIterator[Inbound]:
    database, settings = toolkit.database, toolkit.settings
    by_name = {platform.name: platform for platform in platforms}
    rush = Rush(toolkit.gate.width)
    jobs = running_jobs(toolkit, by_name, role="run", sweep_seconds=sweep_seconds, rush=rush)
    async with jobs as scheduler:
        exemptions = Exemptions(database, by_name)
        settler = Settler(toolkit, partial(quote_from_chat, by_name))
        intake = Intake(
            database, screen, exemptions, backlog_limit=settings.backlog_limit, settler=settler
        )
        listener = Listener(database, intake, scheduler, rush, toolkit.recent)
        listening = asyncio.create_task(listener.run())
        try:
            async with catching_up(database, listener, by_name, settings):
                yield Router(database, by_name, scheduler, listener, settings)
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(listener.drain(), COMMIT_SECONDS)
            await cancel_all([listening])


@asynccontextmanager
async def running_jobs(
    toolkit: Toolkit,
    platforms: Mapping[str, Platform],
    *,
    role: str,
    sweep_seconds: float = SWEEP_SECONDS,
    rush: Rush | None = None,
) -> AsyncIterator[Scheduler]:
    """All that a worker does. On the way out, running jobs have `drain_seconds` to finish."""
    database, settings = toolkit.database, toolkit.settings
    membership = Membership(database, role, platforms, settings.silence_seconds)
    with nullcontext() if database.is_shared else _sole_use_of(settings.home):
        queues = JobQueues(database, settings.home, membership, model_width=toolkit.gate.width)
        feed = Feed(database, queues, unfinished)
        perform = Worker(toolkit, platforms, feed, rush or Rush(toolkit.gate.width)).perform
        async with (
            membership.joined(),
            queues.running(perform, drain_seconds=settings.drain_seconds),
            weekly_reports(
                database, platforms, every_seconds=sweep_seconds, leading=membership.leading
            ),
        ):
            sweeper = Sweeper(database, queues, feed, platforms)
            sweeping = asyncio.create_task(sweeper.run(every_seconds=sweep_seconds))
            try:
                yield feed
            finally:
                await cancel_all([sweeping])
                await queues.stop_taking_jobs()
                toolkit.models.stop_waiting()


async def cancel_all(tasks: Collection[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@contextmanager
def _sole_use_of(home: Path) -> Iterator[None]:
    try:
        lock = FileLock(home / "run.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another `polquad run` is using {home}. Stop it, or set POLQUAD_HOME."
        ) from None
    except OSError as error:
        raise failure(error) from None
    with lock:
        yield
