"""Tells the review channel of an appeal, since a changed card makes no sound."""

from contextlib import suppress

from bot.chat.review.case_cards import appeal_notice
from core.errors import RefusedError
from core.platform import Platform
from storage import cards, communities
from storage.database import Database
from storage.tables import AppealState, Case


async def announce_appeal(database: Database, platform: Platform, case: Case) -> None:
    channel_id = await database.read(communities.review_channel, case.community)
    if channel_id and case.appeal_state is AppealState.OPEN and case.appealed_at:
        key, earlier = f"appeal-{case.id}-{int(case.appealed_at.timestamp())}", None
        # An earlier try may have arrived.
        with suppress(RefusedError):
            earlier = await platform.find(case.community, channel_id, key=key)
        if earlier is None:
            await platform.send(case.community, channel_id, appeal_notice(case), key=key)
    await database.write(cards.appeal_told, case)
