"""Hands each job to its task, and brings back those that a provider's fault interrupted."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bot.jobs.attempts import ModelWork, SuspectTextError
from bot.jobs.tasks import Job, JobContext, Scheduler, Stage, Task
from bot.runtime import Runtime
from core.chat.message import Community
from core.chat.platform import Platform
from core.errors import BudgetError, PlatformError, ProviderError, StorageError
from core.scoring.trained_calculator import CalculatorMode
from storage.communities import notices
from storage.tables import Topic

log = logging.getLogger(__name__)

# Bridges the gap between two batches, or two jobs.
LINGER_SECONDS = 2.0
# So that rewrites trickle on under a flood that does not end.
LONGEST_WAIT_SECONDS = 20.0

# For a text on which the provider fails while it answers the probe.
CHANCES = 3
LONGEST_DELAY_SECONDS = 300.0
# A job that another process finishes is never heard of again here.
SETBACKS_KEPT = 10_000


class ScoringBacklog:
    """Holds back a community's rewrites while its posts come faster than they are scored.

    The gate does this when the model is what is slow. With a fast provider the gate is idle, and
    rewrites would take the processor from the intake and from scoring instead.
    """

    def __init__(self, model_width: int) -> None:
        self._model_width = model_width
        self._scoring: Counter[Community] = Counter()
        self._until: dict[Community, float] = {}

    def note(self, community: Community) -> None:
        self._until[community] = time.monotonic() + LINGER_SECONDS

    @contextmanager
    def scoring(self, community: Community) -> Iterator[None]:
        """More scoring jobs than the model takes at once are a backlog."""
        self._scoring[community] += 1
        if self._scoring[community] > self._model_width:
            self.note(community)
        try:
            yield
        finally:
            self._scoring[community] -= 1

    async def wait_out(self, community: Community) -> None:
        latest = time.monotonic() + LONGEST_WAIT_SECONDS
        while True:
            left = min(latest, self._until.get(community, 0)) - time.monotonic()
            if left <= 0:
                return
            await asyncio.sleep(left)


@dataclass
class _Setbacks:
    strikes: int = 0
    delay_seconds: float = 0
    is_postponed: bool = False


class Worker:
    def __init__(
        self,
        runtime: Runtime,
        platforms: Mapping[str, Platform],
        tasks: Iterable[Task[Any]],
        scheduler: Scheduler,
    ) -> None:
        self.backlog = ScoringBacklog(runtime.gate.width)
        self._runtime = runtime
        self._models = runtime.models
        self._platforms = platforms
        self._scheduler = scheduler
        self._tasks = {task.name: task for task in tasks}
        self._setbacks: dict[str, _Setbacks] = {}
        self._capped_until: dict[Community, datetime] = {}
        self._announcing = asyncio.Lock()
        self._models.watch(self._announce_models)

    async def perform(self, job: Job) -> None:
        setbacks = self._setbacks.get(job.key) or _Setbacks()
        if setbacks.is_postponed:
            return
        try:
            await self._perform(job, is_last_chance=setbacks.strikes + 1 >= CHANCES)
        except ProviderError as error:
            self._postpone(job, setbacks, error)
        except BudgetError as error:
            await self._announce_budget(job.community, error)
        except PlatformError as error:
            log.warning("Job %s waits for a later sweep. %s", job.key, error)
        else:
            self._setbacks.pop(job.key, None)

    async def _perform(self, job: Job, *, is_last_chance: bool) -> None:
        models, task, database = self._models, self._tasks[job.task], self._runtime.database
        if task.can_wait:
            await self.backlog.wait_out(job.community)
        scores_by_model = self._runtime.settings.calculator is not CalculatorMode.ENCODER
        if job.stage is Stage.REWRITING or (job.stage is Stage.SCORING and scores_by_model):
            # Before the row is read, so that a post deleted during an outage is never sent.
            if not await models.available():
                return
            await models.budget.check(job.community, costs_money=models.current.model.costs_money)
        row = await database.read(task.table.find, job.community, job.row_id)
        if row is None or not task.is_due(row):
            return
        # A later step has a job of its own, and two must not pay for one answer.
        if job.stage is not Stage.DELIVERY and job != task.job_for(row):
            return
        work = ModelWork(self._runtime, waits_for_provider=True, is_last_chance=is_last_chance)
        platform = self._platforms[job.community.platform]
        with self.backlog.scoring(job.community) if job.stage is Stage.SCORING else nullcontext():
            if failure := await task.perform(
                JobContext(database, platform, self._scheduler, work), row
            ):
                log.warning("Job %s failed. %s", job.key, failure)

    def _postpone(self, job: Job, setbacks: _Setbacks, error: ProviderError) -> None:
        """The job gives up its place meanwhile, so that one text cannot hold up the rest."""
        first = self._models.pause_seconds
        if not first:
            return
        setbacks.strikes += isinstance(error, SuspectTextError)
        if self._models.may_fail_again or isinstance(error, SuspectTextError):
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

    async def _announce_models(self) -> None:
        """Any process may announce trouble any number of times. The table makes it one notice."""
        database = self._runtime.database
        try:
            async with self._announcing:
                if trouble := self._models.trouble:
                    await database.write(notices.announce_to_all, Topic.PROVIDER, trouble)
                else:
                    await database.write(notices.end, Topic.PROVIDER)
        except StorageError as error:
            log.warning("Moderators could not be told how the model is. %s", error)

    async def _announce_budget(self, community: Community, error: BudgetError) -> None:
        if self._capped_until.get(community) != error.until:
            self._capped_until[community] = error.until
            log.warning("Work for %s:%s pauses. %s", community.platform, community.id, error)
        await self._runtime.database.write(
            notices.announce, community, Topic.BUDGET, str(error), until=error.until
        )
