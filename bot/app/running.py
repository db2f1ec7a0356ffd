"""The running bot, short of its connections: intake, queues, the sweep and the reports."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bot import live_path
from bot.background import cancel_all
from bot.chat.router import Router
from bot.chat.routes import Route
from bot.features.authors import routes as authors_routes
from bot.features.flagging.catch_up import catching_up
from bot.features.flagging.listener import Listener
from bot.features.flagging.sources import Chat
from bot.features.incidents import jobs as incident_jobs
from bot.features.incidents import routes as incident_routes
from bot.features.lens import jobs as lens_jobs
from bot.features.lens import routes as lens_routes
from bot.features.neutralize import jobs as neutralize_jobs
from bot.features.neutralize import routes as neutralize_routes
from bot.features.privacy import routes as privacy_routes
from bot.features.report import cards as report_cards
from bot.features.report.schedule import weekly_reports
from bot.features.review import routes as review_routes
from bot.features.settings import notices
from bot.features.settings import routes as settings_routes
from bot.jobs.lease import Lease
from bot.jobs.queues import JobQueues
from bot.jobs.sweep import Feed, Sweeper
from bot.jobs.tasks import Scheduler, Task
from bot.jobs.worker import ScoringBacklog, Worker
from bot.runtime import Runtime
from core.chat.platform import Inbound, Platform
from core.errors import InputError
from storage.db.outage import failure

SWEEP_SECONDS = 60.0
# For the events that were accepted before a stop. Only an outage makes them take this long.
COMMIT_SECONDS = 10.0

TASKS: tuple[Task[Any], ...] = (
    *neutralize_jobs.TASKS,
    *notices.TASKS,
    *incident_jobs.TASKS,
    # Before the rewrites, whose queue it shares, or their backlog would keep it out.
    *lens_jobs.TASKS,
    *live_path.TASKS,
)
ROUTES: tuple[Route, ...] = (
    *neutralize_routes.ROUTES,
    *authors_routes.ROUTES,
    *lens_routes.ROUTES,
    *review_routes.ROUTES,
    *incident_routes.ROUTES,
    *report_cards.ROUTES,
    *settings_routes.ROUTES,
    *privacy_routes.ROUTES,
)


@asynccontextmanager
async def running_bot(
    runtime: Runtime,
    platforms: Iterable[Platform],
    *,
    sweep_seconds: float = SWEEP_SECONDS,
) -> AsyncIterator[Inbound]:
    database, settings = runtime.database, runtime.settings
    by_name = {platform.name: platform for platform in platforms}
    jobs = running_jobs(runtime, by_name, role="run", sweep_seconds=sweep_seconds)
    async with jobs as (scheduler, backlog):
        chat = Chat(database, by_name)
        intake = live_path.Intake(runtime, chat, backlog_limit=settings.backlog_limit)
        listener = Listener(database, by_name, intake.admit, scheduler, backlog, runtime.recent)
        listening = asyncio.create_task(listener.run())
        try:
            async with catching_up(database, listener, by_name, settings):
                yield Router(ROUTES, listener.hear, database, by_name, scheduler, settings)
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(listener.drain(), COMMIT_SECONDS)
            await cancel_all([listening])


@asynccontextmanager
async def running_jobs(
    runtime: Runtime,
    platforms: Mapping[str, Platform],
    *,
    role: str,
    sweep_seconds: float = SWEEP_SECONDS,
) -> AsyncIterator[tuple[Scheduler, ScoringBacklog]]:
    """All that a worker does. On the way out, running jobs have `drain_seconds` to finish."""
    database, settings = runtime.database, runtime.settings
    lease = Lease(database, role, platforms, settings.silence_seconds)
    with nullcontext() if database.is_shared else _sole_use_of(settings.home):
        queues = JobQueues(database, settings.home, lease, model_width=runtime.gate.width)
        feed = Feed(database, queues, TASKS)
        worker = Worker(runtime, platforms, TASKS, feed)
        async with (
            lease.joined(),
            queues.running(worker.perform, drain_seconds=settings.drain_seconds),
            weekly_reports(database, platforms, every_seconds=sweep_seconds, leading=lease.leading),
        ):
            database.on_change = feed.schedule
            sweeper = Sweeper(database, queues, feed)
            sweeping = asyncio.create_task(sweeper.run(every_seconds=sweep_seconds))
            try:
                yield feed, worker.backlog
            finally:
                await cancel_all([sweeping])
                database.on_change = lambda _: None
                await feed.background.close()
                runtime.models.stop_waiting()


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
