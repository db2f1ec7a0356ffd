"""Sends nothing twice, whatever crashes or times out, and keeps one card for a row."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from sqlmodel import Session

from bot.chat.names import with_names
from core.chat.card import Card
from core.chat.message import Community, MessageRef
from core.chat.platform import Platform
from core.clock import now
from core.errors import GoneError, RefusedError
from storage import communities
from storage.communities import members
from storage.communities.members import OptIn
from storage.db.database import Database, unfenced
from storage.tables import LIFTED_BY, Case, Pointer, Posted, Versioned

Claim = TypeVar("Claim")
Sent = TypeVar("Sent")

# Discord bans an address that is refused too often.
WAIT_AFTER_REFUSAL = timedelta(minutes=10)


async def at_most_once(
    database: Database,
    *,
    claim: Callable[[Session], Claim | None],
    send: Callable[[Claim], Awaitable[Sent]],
    sent: Callable[[Session, Claim, Sent], object] | None = None,
    refused: Callable[[Session, Claim], object] | None = None,
) -> None:
    """Commit the intent, then send, then record what came of it. A claim of None sends nothing.

    The platform's errors are raised. After any but a refusal the send's fate is not known, so the
    claim stands and nothing is recorded.
    """
    claimed = await database.write(claim)
    if claimed is None:
        return
    try:
        result = await send(claimed)
    except RefusedError:
        if refused:
            await database.write(refused, claimed)
        raise
    if sent:
        await database.write(sent, claimed, result)


async def keep_card(
    database: Database, platform: Platform, row: Posted, card: Card, *, may_send: bool = True
) -> None:
    """Update the row's card in the review channel, or else send it."""
    card = await with_names(platform, row.community, card)
    if existing := await find_card(database, platform, row):
        await _update(database, platform, existing, card)
    elif may_send:
        await send_card(database, platform, row, card)


async def show_version(
    database: Database, platform: Platform, row: Versioned, card: Card, *, may_send: bool = True
) -> None:
    """As `keep_card`, and record what was shown. A card that is refused is tried again later."""
    try:
        await keep_card(database, platform, row, card, may_send=may_send)
    except RefusedError:
        await database.write(row.record_delivery, card_retry_at=now() + WAIT_AFTER_REFUSAL)
        raise
    await database.write(row.record_delivery, shown_version=row.version, card_retry_at=None)


async def tell_author_of(
    database: Database,
    platform: Platform,
    about: Case | Pointer,
    card: Card,
    *,
    whispered: Card | None = None,
) -> MessageRef | None:
    """By direct message, which is returned, if they take those. Or else beside their post."""
    community, is_shut_out = about.community, False
    if isinstance(about, Pointer):
        member_id, channel_id = about.member_id, about.channel_id
    else:
        # The post's Discord thread may have been deleted.
        member_id, channel_id = about.author_id or "", about.home_channel_id
        is_shut_out = any(each.act in LIFTED_BY for each in about.sanctions_given)
    choice = await database.read(members.opt_in, community, member_id)
    # A member who is timed out or banned can press no button there, so only an opt-out counts.
    if members.takes_messages(community, choice) or (is_shut_out and choice is OptIn.UNSET):
        with suppress(RefusedError):
            return await platform.send_direct(community, member_id, card)
    post = MessageRef(community, channel_id, about.message_id)
    await platform.whisper(post, member_id, whispered or card, thread_id=about.thread_id)
    return None


async def find_card(database: Database, platform: Platform, row: Posted) -> MessageRef | None:
    """A card carries its row's key, so a send whose fate is not known can be looked for."""
    channel_id, card_id = row.card_channel_id, row.card_id
    if channel_id and card_id is None:
        try:
            card_id = await platform.find(row.community, channel_id, key=row.card_key)
        except RefusedError:
            # A review channel that has been replaced may be out of sight for good.
            if channel_id == await database.read(communities.review_channel, row.community):
                raise
        if card_id:
            await database.write(row.record_delivery, card_id=card_id)
    return MessageRef(row.community, channel_id, card_id) if channel_id and card_id else None


async def send_card(database: Database, platform: Platform, row: Posted, card: Card) -> None:
    """The channel is recorded first, so that a send whose fate is not known is looked for."""
    channel_id = await database.read(communities.review_channel, row.community)
    if channel_id is None:
        raise RefusedError("There is no review channel. Run /polquad setup.")
    await database.write(row.record_delivery, card_channel_id=channel_id)
    try:
        card_id = await platform.send(row.community, channel_id, card, key=row.card_key)
    except RefusedError:
        await database.write(row.record_delivery, card_channel_id=None)
        raise
    with unfenced():
        is_the_only_one = await database.write(row.record_card, card_id)
    if not is_the_only_one:
        await platform.withdraw(MessageRef(row.community, channel_id, card_id))


async def send_unless_there(
    platform: Platform, community: Community, channel_id: str, card: Card, *, key: str
) -> None:
    """For a card that is never updated, and so has no row to say where it is."""
    earlier = None
    with suppress(RefusedError):
        earlier = await platform.find(community, channel_id, key=key)
    if earlier is None:
        await platform.send(community, channel_id, card, key=key)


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
