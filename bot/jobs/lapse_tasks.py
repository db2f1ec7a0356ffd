"""The job that lets undecided cases lapse."""

from sqlmodel import Session

from bot.jobs.job import Job, Stage, due_for
from bot.jobs.task import JOBS_PER_SWEEP, Task, Workbench
from core.message import Community
from storage import communities, decisions
from storage.tables import Case

_NAME = "lapse"


async def _perform(bench: Workbench, job: Job) -> None:
    lapsed = await bench.database.write(_lapse_overdue, job.community)
    await bench.scheduler.enqueue(due for case in lapsed for due in due_for(case))


def _lapse_overdue(session: Session, community: Community) -> list[Case]:
    overdue = _overdue(session, community, JOBS_PER_SWEEP)
    for case in overdue:
        decisions.lapse(session, case)
    return overdue


def _unfinished(session: Session, community: Community) -> list[Job]:
    is_due = _overdue(session, community, 1)
    return [Job(Stage.DELIVERY, community, 0, task=_NAME)] if is_due else []


def _overdue(session: Session, community: Community, limit: int) -> list[Case]:
    hours = communities.policy_for(session, community).lapse_hours
    return decisions.overdue(session, community, hours, limit)


TASKS = (Task(_NAME, _perform, _unfinished),)
