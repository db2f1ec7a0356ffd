"""Keeps exactly one card in the review channel for a case or a digest."""

from core.card import Card
from core.errors import GoneError, RefusedError
from core.message import MessageRef
from core.platform import Platform
from storage import cards, communities
from storage.database import Database
from storage.tables import Case, Digest


async def show(
    database: Database, platform: Platform, row: Case | Digest, card: Card, *, may_send: bool
) -> None:
    """Update the row's card, or else send it."""
    if existing := await _existing(database, platform, row):
        await _update(database, platform, existing, card)
    elif may_send:
        await _send(database, platform, row, card)


async def _update(database: Database, platform: Platform, existing: MessageRef, card: Card) -> None:
    try:
        await platform.update(existing, card)
    except GoneError:
        # A card that a moderator has deleted stays deleted.
        return
    except RefusedError:
        # Slack says the same of a deleted channel as of a hidden one. A former one is given up.
        review_id = await database.read(communities.review_channel, existing.community)
        if existing.channel_id == review_id or await platform.channel(
            existing.community, existing.channel_id
        ):
            raise


async def _existing(
    database: Database, platform: Platform, row: Case | Digest
) -> MessageRef | None:
    channel_id, card_id = row.card_channel_id, row.card_id
    if channel_id and card_id is None:
        try:
            card_id = await platform.find(row.community, channel_id, key=_key(row))
        except RefusedError:
            # A review channel that has been replaced may be out of sight for good.
            if channel_id == await database.read(communities.review_channel, row.community):
                raise
        if card_id:
            await database.write(cards.locate, row, channel_id, card_id)
    return MessageRef(row.community, channel_id, card_id) if channel_id and card_id else None


async def _send(database: Database, platform: Platform, row: Case | Digest, card: Card) -> None:
    channel_id = await database.read(communities.review_channel, row.community)
    if channel_id is None:
        raise RefusedError("There is no review channel. Run /polquad setup.")
    await database.write(cards.locate, row, channel_id, None)
    try:
        card_id = await platform.send(row.community, channel_id, card, key=_key(row))
    except RefusedError:
        await database.write(cards.locate, row, None, None)
        raise
    await database.write(cards.locate, row, channel_id, card_id)


def _key(row: Case | Digest) -> str:
    kind = "digest-" if isinstance(row, Digest) else ""
    # The time tells it apart from a card left by an earlier database.
    return f"{kind}{row.id}-{int(row.opened_at.timestamp())}"
