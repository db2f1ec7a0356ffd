"""Notices that a community removed the bot while it was not listening."""

import asyncio
import logging

from core.errors import PlatformError
from core.platform import Platform
from storage import communities
from storage.database import Database
from storage.lifetimes import REMOVAL_GRACE
from storage.outage import UnavailableError

log = logging.getLogger(__name__)

CHECK_SECONDS = 60.0


async def keep_noticing_removals(database: Database, platform: Platform) -> None:
    while True:
        await asyncio.sleep(CHECK_SECONDS)
        try:
            await notice_removals(database, platform)
        except UnavailableError as error:
            database.outage.report(error)
        except PlatformError as error:
            log.warning("The check for removals has to wait. %s", error)
        except Exception:
            log.exception("The check for removals failed, and will be tried again.")


async def notice_removals(database: Database, platform: Platform) -> None:
    for known in await database.read(communities.known):
        is_present = known.platform == platform.name and known.removed_at is None
        if is_present and await platform.has_left(known.community):
            await database.write(communities.set_presence, known.community, present=False)
            log.warning(
                "The bot is no longer in %s:%s. Its data is erased in %d days unless it is back.",
                *(known.platform, known.community_id, REMOVAL_GRACE.days),
            )
