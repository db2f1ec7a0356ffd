"""Which queue a job waits in, and how many may wait or run there."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from bot.jobs.tasks import Job, Stage
from core.chat.message import Community
from core.compass import Quadrant

COMMUNITIES_DELIVERED_AT_ONCE = 8


# The rest of a backlog stays in our tables.
JOBS_IN_A_LANE = 128


class Lane(NamedTuple):
    """One community's part of a stage's queue."""

    stage: Stage
    community: Community

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(job.stage, job.community)

    @property
    def name(self) -> str:
        return f"{self.stage}:{self.community.platform}:{self.community.id}"

    @property
    def partition(self) -> str | None:
        is_partitioned = self.stage is not Stage.INTERACTIVE
        return f"{self.community.platform}:{self.community.id}" if is_partitioned else None


@dataclass
class Layout:
    model_width: int
    is_shared: bool
    processes: int = 1

    def queue(self, stage: Stage, platform: str) -> str:
        # A process must take no job for a platform that it has no token for.
        return f"{stage}:{platform}" if self.is_shared else stage.value

    def concurrency(self, stage: Stage) -> tuple[int, int | None]:
        """How many jobs one process runs at once: in all, and for one community."""
        # One job more than the gate admits, so that the model never waits for a job to start.
        width = self.model_width + 1
        return {
            Stage.INTERACTIVE: (width, None),
            Stage.SCORING: (2 * width, width),
            Stage.READING: (2 * width, width),
            Stage.REWRITING: (2 * self._rewrites, self._rewrites),
            Stage.DELIVERY: (COMMUNITIES_DELIVERED_AT_ONCE, 1),
        }[stage]

    def capacity(self, stage: Stage) -> int | None:
        """How many of a lane's jobs may wait or run."""
        if stage is Stage.INTERACTIVE:
            return None
        if stage is Stage.REWRITING:
            # Only one waits, so that a worse case that comes later is next.
            return self._rewrites * self.processes + 1
        _, at_once = self.concurrency(stage)
        return max(JOBS_IN_A_LANE, 2 * (at_once or 0) * self.processes)

    def low_mark(self, stage: Stage) -> int:
        """A full lane is filled again when it is down to this."""
        capacity = self.capacity(stage) or 0
        return capacity - 1 if stage is Stage.REWRITING else capacity // 2

    @property
    def _rewrites(self) -> int:
        # A rewrite asks for its opinions all at once, and more would queue past the gate.
        return max(1, self.model_width // len(Quadrant))
