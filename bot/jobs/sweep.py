"""Finds unfinished rows. Restarts, pauses and failed sends all recover through this."""

from collections.abc import Collection

from sqlmodel import Session

from bot.jobs.job import Job, Scheduler
from bot.jobs.tasks import TASKS
from core.message import Community
from storage import communities
from storage.database import Database


async def sweep(database: Database, scheduler: Scheduler, platforms: Collection[str]) -> None:
    for settings in await database.read(communities.known):
        if settings.platform in platforms and settings.removed_at is None:
            await scheduler.enqueue(await database.read(unfinished, settings.community))


def unfinished(session: Session, community: Community) -> list[Job]:
    return [job for task in TASKS for job in task.unfinished(session, community)]
