"""A job names a row and a stage. It holds no text, and running it twice does no harm."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from core.compass import MAX_MAGNITUDE
from core.message import Community
from storage.tables import Case, PendingPost, Request

REPORT_SCORING = "report_scoring"
EXPLAINING = "explaining"
AUTHOR_DELIVERY = "author_delivery"


class Stage(StrEnum):
    """Each has a queue of its own."""

    INTERACTIVE = "interactive"
    SCORING = "scoring"
    REWRITING = "rewriting"
    DELIVERY = "delivery"


@dataclass(frozen=True)
class Job:
    stage: Stage
    community: Community
    row_id: int
    revision: int = 0
    attempt: int = 0
    # The name of its `Task`, when that is not the stage's own.
    task: str = ""
    # Within its community's share of the queue, the lowest starts first.
    priority: int = field(default=1, compare=False)

    @property
    def can_wait(self) -> bool:
        """An explanation, or a rewrite that nobody asked for."""
        is_rewrite = self.stage is Stage.REWRITING and not self.task
        return self.task == EXPLAINING or (is_rewrite and self.priority > 1)

    @property
    def key(self) -> str:
        place = f"{self.community.platform}:{self.community.id}"
        return f"{self.task or self.stage}:{place}:{self.row_id}:{self.revision}:{self.attempt}"


class Scheduler(Protocol):
    async def enqueue(self, jobs: Iterable[Job]) -> None:
        """Queue each job unless one with its key is already waiting or running."""


def answering(request: Request) -> Job:
    return Job(Stage.INTERACTIVE, request.community, request.id)


def scoring(post: PendingPost) -> Job:
    return Job(Stage.SCORING, post.community, post.id, post.revision)


def rewriting(case: Case) -> Job:
    """Those that moderators asked for go first, and then the worst."""
    mildness = 2 + max(0, round(100 * (MAX_MAGNITUDE - case.magnitude)))
    return Job(
        Stage.REWRITING,
        case.community,
        case.id,
        case.revision,
        case.rewrite_attempt,
        priority=1 if case.is_rewrite_requested else mildness,
    )


def explaining(case: Case) -> Job:
    """Quicker than a rewrite, so ahead of all that nobody asked for."""
    return Job(Stage.REWRITING, case.community, case.id, case.revision, 0, EXPLAINING)


def delivery(case: Case) -> Job:
    return Job(Stage.DELIVERY, case.community, case.id, case.revision, case.version)


def report_scoring(case: Case) -> Job:
    return Job(Stage.SCORING, case.community, case.id, 0, case.rewrite_attempt, REPORT_SCORING)


def author_delivery(case: Case) -> Job:
    return Job(Stage.DELIVERY, case.community, case.id, 0, case.version, AUTHOR_DELIVERY)


def due_for(case: Case) -> list[Job]:
    """What to enqueue after any change to a case."""
    jobs = (
        (delivery, case.version > case.shown_version),
        (author_delivery, case.owes_author),
        (report_scoring, case.needs_score),
        (explaining, case.needs_explanation),
        (rewriting, case.needs_rewrite),
    )
    return [job(case) for job, is_due in jobs if is_due]
