"""Keeps each case's card, and its digest, up to date in the review channel."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from sqlmodel import Session

from bot.chat.delivery import WAIT_AFTER_REFUSAL, keep_card, send_unless_there
from bot.features.review.cards import appeal_notice, case_card, digest_card
from bot.jobs.tasks import JobContext
from core.clock import now
from core.errors import PlatformError, RefusedError
from core.platform import Platform
from storage import communities
from storage.cases import cards
from storage.db.database import Database
from storage.tables import Case, Digest

log = logging.getLogger(__name__)

# After a refusal, one card is tried at every sweep and the rest follow it.
WAIT_OF_THE_FIRST = timedelta(seconds=20)


async def show_case(context: JobContext, case: Case) -> None:
    """Callers must not deliver two of a community's cases at once."""
    database, platform, community = context.database, context.platform, case.community
    members = (
        await database.read(cards.in_digest, community, case.digest_id) if case.digest_id else []
    )
    # One drawing of a digest serves all the cases that have no other card.
    served = [case, *(other for other in members if not other.has_card and other.id != case.id)]
    try:
        # First, because the card may be in a former review channel that refuses updates.
        if case.owes_appeal_notice:
            await _announce_appeal(database, platform, case)
        if case.has_card:
            await _show_card(database, platform, case)
        if case.digest_id and (
            digest := await database.read(Digest.find, community, case.digest_id)
        ):
            card, is_needed = digest_card(digest, members), any(each.is_queued for each in members)
            await keep_card(database, platform, digest, card, may_send=is_needed)
    except RefusedError as refusal:
        await database.write(_postpone, case, served)
        # The same for each of the community's cards, so that the log shows it once.
        fault = RefusedError(f"Cards for {community.platform}:{community.id} wait. {refusal}")
        log.warning("%s Check the review channel with /polquad status.", fault)
        return
    await database.write(cards.shown, served)
    if case.card_retry_at:
        log.info("Cards for %s:%s arrive again.", community.platform, community.id)
        await database.write(cards.resume, community)


async def describe(database: Database, platform: Platform, case: Case) -> None:
    """Give the case its author's name and its link. A card goes out without either if need be."""
    known = case.author_name, case.link
    if case.author_id and case.author_name in (None, "", case.author_id):
        with suppress(PlatformError):
            if author := await platform.member(case.community, case.author_id):
                case.author_name = author.name
    with suppress(PlatformError):
        case.link = case.link or await platform.link(case.ref)
    if (case.author_name, case.link) != known:
        await database.write(cards.describe, case.community, case.id, case.author_name, case.link)


async def _show_card(database: Database, platform: Platform, case: Case) -> None:
    if case.card_id is None and not case.is_anonymous:
        await describe(database, platform, case)
    policy = await database.read(communities.policy_for, case.community, case.home_channel_id)
    card = case_card(case, hide_positions=policy.hide_positions)
    await keep_card(database, platform, case, card, may_send=not case.is_anonymous)


async def _announce_appeal(database: Database, platform: Platform, case: Case) -> None:
    """A changed card makes no sound."""
    channel_id = await database.read(communities.review_channel, case.community)
    if channel_id and case.is_appealed and case.appealed_at:
        key = f"appeal-{case.id}-{int(case.appealed_at.timestamp())}"
        await send_unless_there(platform, case.community, channel_id, appeal_notice(case), key=key)
    await database.write(case.record_delivery, owes_appeal_notice=False)


def _postpone(session: Session, case: Case, served: Sequence[Case]) -> None:
    first = cards.first_postponed(session, case.community)
    cards.postpone(session, served, now() + WAIT_AFTER_REFUSAL)
    if first is None or case.id <= first.id:
        cards.postpone(session, [case], now() + WAIT_OF_THE_FIRST)
