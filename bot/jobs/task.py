"""What a feature declares so that its jobs are run, and found again after a restart."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from sqlmodel import Session

from bot.jobs.job import Job, Scheduler
from bot.pipeline.attempt import ModelWork
from core.message import Community
from core.platform import Platform
from storage.database import Database

log = logging.getLogger(__name__)

# For each task and community. The next sweep takes the rest.
JOBS_PER_SWEEP = 500


@dataclass(frozen=True)
class Workbench:
    """What a job is given. `platform` is that of the job's community."""

    database: Database
    platform: Platform
    scheduler: Scheduler
    models: ModelWork


@dataclass(frozen=True)
class Task:
    """A kind of job: `Job(stage, community, row_id, task=name)` runs it on that stage's queue."""

    name: str
    # After a `ProviderError` the job comes back by itself. After others it waits for a sweep.
    perform: Callable[[Workbench, Job], Awaitable[None]]
    # The jobs that the tables show to be unfinished. Every sweep enqueues them.
    unfinished: Callable[[Session, Community], Iterable[Job]]


def log_failure(job: Job, failure: str | None) -> None:
    if failure:
        log.warning("Job %s failed. %s", job.key, failure)
