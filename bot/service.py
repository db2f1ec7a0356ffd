"""The running bot, short of its connections: intake, queues, the sweep and the reports."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bot.chat.router import Router
from bot.jobs.queues import JobQueues
from bot.jobs.sweep import sweep
from bot.jobs.worker import Worker
from bot.listener import Listener
from bot.pipeline.exemptions import Exemptions
from bot.pipeline.intake import Intake
from bot.report.schedule import weekly_reports
from bot.wiring import Toolkit
from core.errors import InputError
from core.models import Screen
from core.platform import Inbound, Platform
from storage.database import Database
from storage.expiry import expire

log = logging.getLogger(__name__)

SWEEP_SECONDS = 60.0


@asynccontextmanager
async def running_bot(
    toolkit: Toolkit,
    screen: Screen,
    platforms: Iterable[Platform],
    *,
    sweep_seconds: float = SWEEP_SECONDS,
) -> AsyncIterator[Inbound]:
    database, home = toolkit.database, toolkit.settings.home
    by_name = {platform.name: platform for platform in platforms}
    queues = JobQueues(home, model_width=toolkit.gate.width)
    listener = Listener(database, Intake(database, screen, Exemptions(database, by_name)), queues)
    with _sole_use_of(home):
        async with (
            queues.running(Worker(toolkit, by_name, queues).perform),
            weekly_reports(database, by_name, every_seconds=sweep_seconds),
        ):
            background = [
                asyncio.create_task(listener.run()),
                asyncio.create_task(_keep_sweeping(database, queues, by_name, sweep_seconds)),
            ]
            try:
                yield Router(database, by_name, queues, listener, toolkit.settings)
            finally:
                await cancel_all(background)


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
    with lock:
        yield


async def _keep_sweeping(
    database: Database, queues: JobQueues, platforms: Collection[str], every_seconds: float
) -> None:
    while True:
        try:
            await sweep(database, queues, platforms)
            await expire(database)
            await queues.forget_finished()
        except Exception:
            log.exception("The sweep failed, and will be tried again.")
        await asyncio.sleep(every_seconds)
