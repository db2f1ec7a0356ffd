"""Keeps each case's card up to date in the review channel."""

import logging
from dataclasses import replace
from datetime import timedelta

from sqlmodel import Session

from bot.chat.delivery import WAIT_AFTER_REFUSAL, keep_card, send_unless_there
from bot.chat.names import describe
from bot.features.review.background import author_now
from bot.features.review.cards import alarm, appeal_notice, case_card
from bot.features.review.controls import case_buttons
from bot.jobs.tasks import JobContext
from core.chat.card import Card
from core.chat.platform import Platform
from core.clock import now
from core.errors import RefusedError
from storage import communities
from storage.cases import cards
from storage.cases.history import history_beside
from storage.db.database import Database
from storage.tables import Case

log = logging.getLogger(__name__)

# After a refusal, one card is tried at every sweep and the rest follow it.
WAIT_OF_THE_FIRST = timedelta(seconds=20)


async def show_case(context: JobContext, case: Case) -> None:
    """Callers must not deliver two of a community's cases at once."""
    database, platform, community = context.database, context.platform, case.community
    try:
        # First, because the card may be in a former review channel that refuses updates.
        if case.owes_alarm or case.owes_appeal_notice:
            await _announce(database, platform, case)
        if case.has_card:
            await _show_card(database, platform, case)
    except RefusedError as refusal:
        await database.write(_postpone, case)
        # The same for each of the community's cards, so that the log shows it once.
        fault = RefusedError(f"Cards for {community.platform}:{community.id} wait. {refusal}")
        log.warning("%s Check the review channel with /polquad status.", fault)
        return
    await database.write(cards.shown, case)
    if case.card_retry_at:
        log.info("Cards for %s:%s arrive again.", community.platform, community.id)
        await database.write(cards.resume, community)


async def draw(
    database: Database, platform: Platform, case: Case, *, subject: str = "", every: bool = False
) -> Card:
    """`subject` is what its buttons carry, when a moderator has asked for it."""
    policy = await database.read(communities.policy_for, case.community, case.home_channel_id)
    buttons = case_buttons(case, policy, platform.powers, subject or str(case.id), every=every)
    author = await author_now(platform, case) if subject or case.awaits_decision else None
    history = await database.read(history_beside, case, policy)
    return case_card(case, policy, buttons, history=history, author=author)


async def _show_card(database: Database, platform: Platform, case: Case) -> None:
    if not (case.is_anonymous or (case.card_id and case.link)):
        await describe(database, platform, case)
    card = await draw(database, platform, case)
    if not case.owes_alarm:
        card = await _with_pings(database, case, card)
    await keep_card(database, platform, case, card, may_send=not case.is_anonymous)


async def _with_pings(database: Database, case: Case, card: Card) -> Card:
    if not (case.may_ping and case.is_open):
        return card
    policy = await database.read(communities.policy_for, case.community)
    return replace(card, pings=tuple(sorted(policy.threat_groups)))


async def _announce(database: Database, platform: Platform, case: Case) -> None:
    """A changed card makes no sound, so a new threat and an appeal each get a new message."""
    news = {}
    if case.owes_alarm and case.is_open and case.reasons:
        key = f"alarm-{case.card_key}-{case.revision}"
        news[key] = await _with_pings(database, case, alarm(case))
    if case.owes_appeal_notice and case.is_appealed and case.appealed_at:
        news[f"appeal-{case.id}-{int(case.appealed_at.timestamp())}"] = appeal_notice(case)
    if channel_id := await database.read(communities.review_channel, case.community):
        for key, card in news.items():
            await send_unless_there(platform, case.community, channel_id, card, key=key)
    owed = (name for name in ("owes_alarm", "owes_appeal_notice") if getattr(case, name))
    await database.write(case.record_delivery, **dict.fromkeys(owed, False))


def _postpone(session: Session, case: Case) -> None:
    first = cards.first_postponed(session, case.community)
    is_first = first is None or case.id <= first.id
    wait = WAIT_OF_THE_FIRST if is_first else WAIT_AFTER_REFUSAL
    case.record_delivery(session, card_retry_at=now() + wait)
