"""What a feature declares so that its jobs are run, and found again after a restart."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Generic, Protocol, TypeVar

from sqlmodel import Session

from bot.jobs.attempts import ModelWork
from core.chat.message import Community
from core.chat.platform import Platform
from storage.db.database import Database
from storage.tables import Numbered

Row = TypeVar("Row", bound=Numbered)

# The priority of a job that no backlog may keep waiting.
URGENT = 0

# For each task and community. The next sweep takes the rest.
JOBS_PER_SWEEP = 500


class Stage(StrEnum):
    """Each has a queue of its own."""

    INTERACTIVE = "interactive"
    SCORING = "scoring"
    # What the encoder can settle alone. Scoring, in contrast, waits out an outage.
    READING = "reading"
    REWRITING = "rewriting"
    DELIVERY = "delivery"


@dataclass(frozen=True)
class Job:
    """It names a row and a task. It holds no text, and running it twice does no harm."""

    stage: Stage
    community: Community
    row_id: int
    step: int = 0
    task: str = ""
    # Within its community's share of the queue, the lowest starts first.
    priority: int = field(default=1, compare=False)

    @property
    def key(self) -> str:
        place = f"{self.community.platform}:{self.community.id}"
        return f"{self.task}:{place}:{self.row_id}:{self.step}"


class Scheduler(Protocol):
    def schedule(self, rows: Iterable[Numbered | None]) -> None:
        """Queue what these rows are due. A case or a notice that is changed needs no call."""

    async def enqueue(self, jobs: Iterable[Job]) -> None:
        """Queue each job unless one with its key is already waiting or running."""

    async def sweep(self, communities: Iterable[Community]) -> None:
        """Offer everything that is unfinished, whatever came of it before."""


@dataclass(frozen=True)
class JobContext:
    """What a job is given. `platform` is that of the job's community."""

    database: Database
    platform: Platform
    scheduler: Scheduler
    work: ModelWork


@dataclass(frozen=True)
class Task(Generic[Row]):
    """A kind of job, for the rows of one table."""

    name: str
    stage: Stage
    table: type[Row]
    # The one definition of "unfinished". It is asked of a row, and of the table for a query.
    is_due: Callable[[Row], bool]
    # Returns a failure to log. After a `ProviderError` the job comes back by itself.
    perform: Callable[[JobContext, Row], Awaitable[str | None]]
    # Tells a row's jobs apart, so that one that is running does not keep out the next.
    step: Callable[[Row], int] = lambda _: 0
    priority: Callable[[Row], int] = lambda _: 1
    order: Sequence[Any] = ()
    at_once: int = JOBS_PER_SWEEP
    # Whether it gives way while its community's posts come faster than they are scored.
    can_wait: bool = False

    def job_for(self, row: Row) -> Job:
        step, priority = self.step(row), self.priority(row)
        return Job(self.stage, row.community, row.id, step, self.name, priority)

    def unfinished(self, session: Session, community: Community) -> list[Job]:
        table: Any = self.table
        rows = table.first(session, community, self.at_once, self.is_due(table), order=self.order)
        return list(map(self.job_for, rows))
