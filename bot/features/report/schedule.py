"""When weekly reports are posted.

APScheduler starts each round, and the tables say what is owed. No timer belongs to a community,
so a clock change, a restart or a new report day can neither repeat a week nor lose one.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from sqlmodel import Session

from bot.chat.delivery import at_most_once, find_card, send_card
from bot.features.report import wording
from bot.features.report.cards import files_for, summary_card
from bot.features.report.figures import WEEK, latest_due, week_from
from bot.features.report.gather import gather
from core.chat.platform import Platform
from core.clock import now
from core.errors import PlatformError, RefusedError
from storage import communities, reporting
from storage.db.database import Database
from storage.db.outage import SupersededError, UnavailableError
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
    for settings in await database.read(communities.present, platforms):
        if channel_id := settings.review_channel_id:
            for posting in await database.read(_owed, settings, at):
                await _try_posting(database, platforms[settings.platform], posting, channel_id, at)


def _owed(session: Session, settings: CommunitySettings, at: datetime) -> list[WeeklyReport]:
    """Oldest first."""
    community = settings.community
    policy = communities.policy_for(session, community)
    latest = latest_due(at, policy)
    weeks = [week_from(latest.first - back * WEEK) for back in reversed(range(WEEKS_CAUGHT_UP))]
    begun = reporting.weekly_reports_since(session, community, weeks[0].first)
    owed = []
    for week in weeks:
        if posting := begun.get(week.first):
            if not posting.is_finished and (posting.retry_at or at) <= at:
                owed.append(posting)
        # An earlier week that the bot slept through has nothing to tell.
        elif settings.created_at < week.bounds(ZoneInfo(policy.time_zone))[1] and (
            week == latest or reporting.active_days(session, community, week.first, week.last)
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
        await database.write(lambda session: session.merge(posting))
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
        later = at + (WAIT_AFTER_REFUSAL if is_refused else WAIT_AFTER_FAILURE)
        await database.write(posting.record_delivery, retry_at=later)


async def post_report(
    database: Database, platform: Platform, posting: WeeklyReport, channel_id: str
) -> None:
    """The summary and then the files, from wherever `posting` has got to. Never two at once."""
    report = await gather(database, posting.community, week_from(posting.monday))
    files = await files_for(database, platform, report)
    if await find_card(database, platform, posting) is None:
        await send_card(database, platform, posting, summary_card(report, wording.CARD_FOOTER))

    def claim(session: Session) -> str:
        posting.record_delivery(session, is_finished=True)
        return channel_id

    await at_most_once(
        database,
        claim=claim,
        send=lambda channel_id: platform.upload(posting.community, channel_id, files),
        refused=lambda session, _: posting.record_delivery(session, is_finished=False),
    )
