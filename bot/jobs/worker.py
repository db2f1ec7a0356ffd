"""Hands each job to its task, and brings back those that a provider's fault interrupted."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass

from bot.jobs.job import Job, Scheduler, Stage
from bot.jobs.notice_tasks import Announcer
from bot.jobs.rush import Rush
from bot.jobs.task import Workbench
from bot.jobs.tasks import TASKS
from bot.models import ModelState
from bot.pipeline.attempt import ModelWork, SuspectTextError
from bot.wiring import Toolkit
from core.errors import BudgetError, PlatformError, ProviderError
from core.platform import Platform
from core.trained_calculator import CalculatorMode

log = logging.getLogger(__name__)

# For a text on which the provider fails while it answers the probe.
CHANCES = 3
LONGEST_DELAY_SECONDS = 300.0
# A job that another process finishes is never heard of again here.
SETBACKS_KEPT = 10_000


@dataclass
class _Setbacks:
    strikes: int = 0
    delay_seconds: float = 0
    is_postponed: bool = False


class Worker:
    def __init__(
        self, toolkit: Toolkit, platforms: Mapping[str, Platform], scheduler: Scheduler, rush: Rush
    ) -> None:
        self._rush = rush
        self._toolkit = toolkit
        self._models = toolkit.models
        self._platforms = platforms
        self._scheduler = scheduler
        self._tasks = {task.name: task for task in TASKS}
        self._setbacks: dict[str, _Setbacks] = {}
        self._announcer = Announcer(toolkit, platforms, scheduler)
        self._models.watch(self._announcer.tell_of_models)

    async def perform(self, job: Job) -> None:
        setbacks = self._setbacks.get(job.key) or _Setbacks()
        if setbacks.is_postponed:
            return
        try:
            await self._perform(job, is_last_chance=setbacks.strikes + 1 >= CHANCES)
        except ProviderError as error:
            self._postpone(job, setbacks, error)
        except BudgetError as error:
            await self._announcer.tell_of_budget(job.community, error)
        except PlatformError as error:
            log.warning("Job %s waits for a later sweep. %s", job.key, error)
        else:
            self._setbacks.pop(job.key, None)

    async def _perform(self, job: Job, *, is_last_chance: bool) -> None:
        models = self._models
        if job.can_wait:
            await self._rush.wait_out(job.community)
        scores_by_model = self._toolkit.settings.calculator is not CalculatorMode.ENCODER
        if job.stage is Stage.REWRITING or (job.stage is Stage.SCORING and scores_by_model):
            # Before the row is read, so that a post deleted during an outage is never sent.
            if not await models.available():
                return
            await models.budget.check(job.community, costs_money=models.current.model.costs_money)
        work = ModelWork(self._toolkit, waits_for_provider=True, is_last_chance=is_last_chance)
        platform = self._platforms[job.community.platform]
        bench = Workbench(self._toolkit.database, platform, self._scheduler, work)
        with self._rush.scoring(job.community) if job.stage is Stage.SCORING else nullcontext():
            await self._tasks[job.task or job.stage].perform(bench, job)

    def _postpone(self, job: Job, setbacks: _Setbacks, error: ProviderError) -> None:
        """The job gives up its place meanwhile, so that one text cannot hold up the rest."""
        first = self._models.pause_seconds
        if not first:
            return
        setbacks.strikes += isinstance(error, SuspectTextError)
        if self._models.state is ModelState.MAIN or isinstance(error, SuspectTextError):
            longer = min(2 * setbacks.delay_seconds, LONGEST_DELAY_SECONDS)
            setbacks.delay_seconds = max(first, longer)
            log.info("Job %s comes back in %.3g s. %s", job.key, setbacks.delay_seconds, error)
        else:
            setbacks.delay_seconds = first
        setbacks.is_postponed = True
        self._setbacks[job.key] = setbacks
        if len(self._setbacks) > SETBACKS_KEPT:
            del self._setbacks[next(iter(self._setbacks))]
        self._models.in_background(self._bring_back(job, setbacks))

    async def _bring_back(self, job: Job, setbacks: _Setbacks) -> None:
        await asyncio.sleep(setbacks.delay_seconds)
        await self._models.available()
        setbacks.is_postponed = False
        await self._scheduler.enqueue([job])
