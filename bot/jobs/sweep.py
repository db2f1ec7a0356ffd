"""Finds unfinished rows. Restarts, pauses and failed sends all recover through this."""

from collections.abc import Collection

from sqlmodel import Session

from bot.jobs.job import Job, Scheduler, answering, delivery, rewriting, scoring
from core.message import Community
from storage import cards, cases, communities, pending, requests
from storage.database import Database

# For each stage and community. The next sweep takes the rest.
JOBS_PER_SWEEP = 500


async def sweep(database: Database, scheduler: Scheduler, platforms: Collection[str]) -> None:
    for settings in await database.read(communities.known):
        if settings.platform in platforms and settings.removed_at is None:
            await scheduler.enqueue(await database.read(unfinished, settings.community))


def unfinished(session: Session, community: Community) -> list[Job]:
    return [
        *map(answering, requests.outstanding(session, community, JOBS_PER_SWEEP)),
        *map(delivery, cards.outdated(session, community, JOBS_PER_SWEEP)),
        *map(scoring, pending.unscored(session, community, JOBS_PER_SWEEP)),
        *map(rewriting, cases.needing_rewrite(session, community, JOBS_PER_SWEEP)),
    ]
