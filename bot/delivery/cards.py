"""Keeps exactly one card for each case in the review channel."""

from contextlib import suppress
from datetime import timedelta

from bot.chat.case_cards import case_card
from core.errors import GoneError, PlatformError, RefusedError
from core.message import Community, MessageRef
from core.platform import Platform
from storage import cards, cases, communities
from storage.columns import now
from storage.database import Database
from storage.tables import Case

# Discord bans an address that is refused too often.
WAIT_AFTER_REFUSAL = timedelta(minutes=10)


async def deliver_card(
    database: Database, platform: Platform, community: Community, case_id: int
) -> None:
    """Callers must not deliver one case twice at once."""
    case = await database.read(cases.get, community, case_id)
    if case is None or case.version <= case.shown_version:
        return
    try:
        if card := await _existing_card(database, platform, case):
            # A card that a moderator has deleted stays deleted.
            with suppress(GoneError):
                await platform.update(card, case_card(case))
        else:
            await _send(database, platform, case)
    except RefusedError:
        await database.write(cards.postpone, community, case.id, now() + WAIT_AFTER_REFUSAL)
        raise
    await database.write(cards.shown, community, case.id, case.version)


async def _existing_card(database: Database, platform: Platform, case: Case) -> MessageRef | None:
    channel_id, card_id = case.card_channel_id, case.card_id
    if channel_id and card_id is None:
        try:
            card_id = await platform.find(case.community, channel_id, key=_key(case))
        except RefusedError:
            # A review channel that has been replaced may be out of sight for good.
            if channel_id == await database.read(communities.review_channel, case.community):
                raise
        if card_id:
            await database.write(cards.sent, case.community, case.id, card_id)
    return MessageRef(case.community, channel_id, card_id) if channel_id and card_id else None


async def _send(database: Database, platform: Platform, case: Case) -> None:
    community = case.community
    channel_id = await database.read(communities.review_channel, community)
    if channel_id is None:
        raise RefusedError("There is no review channel. Run /polquad setup.")
    await _look_up_author_and_link(platform, case)
    await database.write(cards.describe, community, case.id, case.author_name, case.link)
    await database.write(cards.intend, community, case.id, channel_id)
    try:
        card_id = await platform.send(community, channel_id, case_card(case), key=_key(case))
    except RefusedError:
        await database.write(cards.withdraw_intent, community, case.id)
        raise
    await database.write(cards.sent, community, case.id, card_id)


async def _look_up_author_and_link(platform: Platform, case: Case) -> None:
    """The card goes out without either if need be."""
    if case.author_id and case.author_name in (None, "", case.author_id):
        with suppress(PlatformError):
            if author := await platform.member(case.community, case.author_id):
                case.author_name = author.name
    with suppress(PlatformError):
        case.link = case.link or await platform.link(case.ref)


def _key(case: Case) -> str:
    # The time tells it apart from a card left by an earlier database.
    return f"{case.id}-{int(case.opened_at.timestamp())}"
