"""Hands each job to its task."""

import logging
from collections.abc import Mapping

from bot.jobs.job import Job, Scheduler
from bot.jobs.task import Workbench
from bot.jobs.tasks import TASKS
from bot.pipeline.attempt import ModelWork
from bot.wiring import Toolkit
from core.errors import PlatformError, ProviderError
from core.platform import Platform

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self, toolkit: Toolkit, platforms: Mapping[str, Platform], scheduler: Scheduler
    ) -> None:
        models = ModelWork(toolkit, waits_for_provider=True)
        self._tasks = {task.name: task for task in TASKS}
        self._benches = {
            name: Workbench(toolkit.database, platform, scheduler, models)
            for name, platform in platforms.items()
        }

    async def perform(self, job: Job) -> None:
        task = self._tasks[job.task or job.stage]
        try:
            await task.perform(self._benches[job.community.platform], job)
        except (ProviderError, PlatformError) as error:
            log.warning("Job %s waits for a later sweep. %s", job.key, error)
