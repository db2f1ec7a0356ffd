"""Brings a case's card, and its digest, up to date."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from sqlmodel import Session

from bot.chat.review.case_cards import case_card
from bot.chat.review.digest_cards import digest_card
from bot.delivery import single_card
from bot.delivery.appeals import announce_appeal
from core.errors import PlatformError, RefusedError
from core.message import Community
from core.platform import Platform
from storage import cards, cases, communities, digests
from storage.columns import now
from storage.database import Database
from storage.tables import Case

log = logging.getLogger(__name__)

# Discord bans an address that is refused too often, so only one card is tried at every sweep.
WAIT_AFTER_REFUSAL = timedelta(minutes=10)
WAIT_OF_THE_FIRST = timedelta(seconds=20)


async def deliver_card(
    database: Database, platform: Platform, community: Community, case_id: int
) -> None:
    """Callers must not deliver two of a community's cases at once."""
    case = await database.read(cases.get, community, case_id)
    if case is None or case.version <= case.shown_version:
        return
    if case.card_retry_at and case.card_retry_at > now():
        return
    members = (
        await database.read(digests.cases_in, community, case.digest_id) if case.digest_id else []
    )
    # One drawing of a digest serves all the cases that have no other card.
    served = [case, *(other for other in members if not other.has_card and other.id != case.id)]
    try:
        # First, because the card may be in a former review channel that refuses updates.
        if case.owes_appeal_notice:
            await announce_appeal(database, platform, case)
        if case.has_card:
            await _show_case(database, platform, case)
        if case.digest_id:
            await _show_digest(database, platform, community, case.digest_id, members)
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


def _postpone(session: Session, case: Case, served: Sequence[Case]) -> None:
    first = cards.first_postponed(session, case.community)
    cards.postpone(session, served, now() + WAIT_AFTER_REFUSAL)
    if first is None or case.id <= first.id:
        cards.postpone(session, [case], now() + WAIT_OF_THE_FIRST)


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


async def _show_case(database: Database, platform: Platform, case: Case) -> None:
    if case.card_id is None and not case.is_anonymous:
        await describe(database, platform, case)
    policy = await database.read(communities.policy_for, case.community, case.home_channel_id)
    card = case_card(case, hide_positions=policy.hide_positions)
    await single_card.show(database, platform, case, card, may_send=not case.is_anonymous)


async def _show_digest(
    database: Database,
    platform: Platform,
    community: Community,
    digest_id: int,
    members: Sequence[Case],
) -> None:
    if digest := await database.read(digests.get, community, digest_id):
        card, is_needed = digest_card(digest, members), any(case.is_queued for case in members)
        await single_card.show(database, platform, digest, card, may_send=is_needed)
