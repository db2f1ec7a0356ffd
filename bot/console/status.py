"""The status, as `/polquad status` gives it, and the audit log."""

from aiohttp import web

from bot.chat.routes import row_id
from bot.console.visit import Route, Visit
from bot.features.settings.status import status_card
from storage import communities
from storage.communities import audit

PAGE_SIZE = 30


async def show(visit: Visit) -> web.Response:
    read, community = visit.database.read, visit.community
    before_id = row_id(visit.asked("before"))
    entries = await read(audit.latest, community, PAGE_SIZE + 1, before_id=before_id)
    watched = await read(communities.watched_channels, community)
    mentioned = [*watched, *filter(None, (entry.channel_id for entry in entries))]
    return visit.render(
        "status.html",
        card=await status_card(visit.moderator, visit.site.runtime.settings),
        entries=entries[:PAGE_SIZE],
        has_more=len(entries) > PAGE_SIZE,
        before_id=before_id,
        channels=await visit.channel_names(mentioned),
    )


ROUTES: tuple[Route, ...] = (("GET", "status", show),)
