"""The reports behind `polquad report`."""

from collections.abc import Sequence

from bot.report.figures import Report
from bot.report.gather import gather
from bot.report.period import Span, period_at
from bot.report.wording import short_id
from core.errors import InputError
from core.message import Community
from storage import communities
from storage.columns import now
from storage.database import Database


async def stored_reports(database: Database, span: Span, chosen_id: str | None) -> list[Report]:
    """One for each community, each in its own time zone."""
    known = [settings.community for settings in await database.read(communities.known)]
    reports = []
    for community in known if chosen_id is None else _chosen(known, chosen_id):
        policy = await database.read(communities.policy_for, community)
        reports.append(await gather(database, community, period_at(span, now(), policy)))
    return reports


def _chosen(known: Sequence[Community], chosen_id: str) -> list[Community]:
    if chosen := [each for each in known if chosen_id in (each.id, short_id(each))]:
        return chosen
    stored = ", ".join(community.id for community in known) or "none"
    raise InputError(f"There is no community {chosen_id!r}. Those stored are: {stored}.")
