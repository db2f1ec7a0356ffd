"""When weekly reports are posted.

APScheduler starts each round, and the tables say what is owed. No timer belongs to a community,
so a clock change, a restart or a new report day can neither repeat a week nor lose one.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from sqlmodel import Session

from bot.report.period import WEEK, end_of, latest_due, week_from
from bot.report.posting import post_report
from core.errors import PlatformError, RefusedError
from core.platform import Platform
from storage import communities, reporting, reporting_posts
from storage.columns import now
from storage.database import Database
from storage.outage import SupersededError, UnavailableError
from storage.tables import CommunitySettings, WeeklyReport

log = logging.getLogger(__name__)

WEEKS_CAUGHT_UP = 4
WAIT_AFTER_FAILURE = timedelta(minutes=10)
# A missing permission waits for an admin, and Discord bans an address that is refused too often.
WAIT_AFTER_REFUSAL = timedelta(hours=1)


@asynccontextmanager
async def weekly_reports(
    database: Database,
    platforms: Mapping[str, Platform],
    *,
    every_seconds: float,
    leading: Callable[[], AbstractAsyncContextManager[Collection[str]]] | None = None,
) -> AsyncIterator[None]:
    """Among several processes, `leading` names the platforms whose reports are this one's."""
    # Rounds run in a task of our own, so that they never overlap and stopping can wait for one.
    is_time = asyncio.Event()

    async def ring() -> None:
        is_time.set()

    async def keep_posting() -> None:
        while await is_time.wait():
            is_time.clear()
            try:
                async with leading() if leading else nullcontext(platforms) as ours:
                    await post_due(database, {name: platforms[name] for name in ours}, now())
            except UnavailableError as error:
                database.outage.report(error)
            except SupersededError:
                pass
            except Exception:
                log.exception("The weekly reports failed, and will be tried again.")

    scheduler = AsyncIOScheduler(timezone=UTC)
    # A round that is late, after a suspend for example, must still run.
    scheduler.add_job(ring, "interval", seconds=every_seconds, misfire_grace_time=None)
    # The first round catches up on downtime.
    is_time.set()
    scheduler.start()
    posting = asyncio.create_task(keep_posting())
    try:
        yield
    finally:
        scheduler.pause()
        posting.cancel()
        with suppress(asyncio.CancelledError):
            await posting
        scheduler.shutdown()


async def post_due(database: Database, platforms: Mapping[str, Platform], at: datetime) -> None:
    for settings in await database.read(communities.known):
        platform, channel_id = platforms.get(settings.platform), settings.review_channel_id
        if platform and channel_id and settings.removed_at is None:
            for posting in await database.read(_owed, settings, at):
                await _try_posting(database, platform, posting, channel_id, at)


def _owed(session: Session, settings: CommunitySettings, at: datetime) -> list[WeeklyReport]:
    """Oldest first."""
    community = settings.community
    policy = communities.policy_for(session, community)
    latest = latest_due(at, policy)
    weeks = [week_from(latest.first - back * WEEK) for back in reversed(range(WEEKS_CAUGHT_UP))]
    begun = reporting_posts.since(session, community, weeks[0].first)
    owed = []
    for week in weeks:
        if posting := begun.get(week.first):
            if not posting.is_finished and (posting.retry_at or at) <= at:
                owed.append(posting)
        # An earlier week that the bot slept through has nothing to tell.
        elif settings.created_at < end_of(week, policy) and (
            week == latest or reporting.counts(session, community, week.first, week.last, days=1)
        ):
            owed.append(
                WeeklyReport(
                    platform=community.platform, community_id=community.id, monday=week.first
                )
            )
    return owed


async def _try_posting(
    database: Database, platform: Platform, posting: WeeklyReport, channel_id: str, at: datetime
) -> None:
    """One community's failure must not keep the others from their reports."""
    try:
        await post_report(database, platform, posting, channel_id)
    except (UnavailableError, SupersededError):
        raise
    except Exception as error:
        log.warning(
            "The report for the week of %s in %s %s was not posted in full. %s",
            *(posting.monday, posting.platform, posting.community_id),
            error if isinstance(error, PlatformError) else "",
            exc_info=not isinstance(error, PlatformError),
        )
        is_refused = isinstance(error, RefusedError)
        posting.retry_at = at + (WAIT_AFTER_REFUSAL if is_refused else WAIT_AFTER_FAILURE)
        await database.write(reporting_posts.save, posting)
