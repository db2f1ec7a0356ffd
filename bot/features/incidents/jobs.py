"""Keeps an incident's or a digest's card current, ends the incident, and sees to slow mode."""

from contextlib import suppress

from bot.chat.context import Moderator, NotAllowedError
from bot.chat.delivery import WAIT_AFTER_REFUSAL, send_unless_there, show_version
from bot.chat.names import describe
from bot.features.incidents import wording
from bot.features.incidents.actions import turn_on_slow_mode
from bot.features.incidents.cards import (
    TEXTS_SHOWN,
    digest_card,
    incident_card,
    slow_mode_card,
    worst_texts,
)
from bot.features.incidents.reading import who_is_attacked
from bot.jobs.tasks import JobContext, Stage, Task
from core.chat.incidents import WINDOW
from core.chat.platform import Power
from core.chat.policy import Mode
from core.clock import now
from core.errors import RefusedError
from storage import communities
from storage.cases import cards, incidents
from storage.tables import Act, Digest

# What the bot sets by itself.
_SLOW_SECONDS, _SLOW_MINUTES = 30, 15


async def _show(context: JobContext, digest: Digest) -> None:
    database, platform, community = context.database, context.platform, digest.community
    cases = await database.read(cards.in_digest, community, digest.id)
    policy = await database.read(communities.policy_for, community, digest.home_channel_id)
    waiting = [case for case in cases if case.is_queued]
    listed = [copies[0] for copies in worst_texts(waiting)[:TEXTS_SHOWN]]
    firsts = {case.author_id: case for case in reversed(cases)}.values()
    for case in [*listed, *list(firsts)[: 2 * TEXTS_SHOWN]]:
        if case.author_id and not case.author_name:
            await describe(database, platform, case)
    if digest.is_incident:
        attacked = await who_is_attacked(database, platform, cases)
        card = incident_card(digest, cases, attacked, policy, platform.powers)
    else:
        card = digest_card(digest, cases)
    is_needed = bool(waiting) and policy.mode is not Mode.SHADOW
    await show_version(database, platform, digest, card, may_send=is_needed)


async def _check(context: JobContext, incident: Digest) -> None:
    await context.database.write(incidents.check, incident)


async def _slow_down(context: JobContext, incident: Digest) -> None:
    """Once for an incident. A restart between setting it and saying so only says so."""
    database, platform, community = context.database, context.platform, incident.community
    channel_id = incident.channel_id or ""
    # The catch-up after downtime finds incidents that are long over.
    is_going_on = incident.last_post_at and now() - incident.last_post_at < WINDOW
    may_slow = Power.SLOW_MODE in platform.powers and not incident.action(Act.SLOW_MODE)
    with suppress(NotAllowedError, RefusedError):
        if is_going_on and may_slow:
            itself = Moderator(community, database, None, platform)
            await turn_on_slow_mode(itself, platform, incident, _SLOW_SECONDS, _SLOW_MINUTES)
        slowed = await database.read(incidents.find, community, incident.id)
        if slowed and slowed.slow_until:
            notice, key = slow_mode_card(slowed), f"slow-mode-{slowed.card_key}"
            await send_unless_there(platform, community, channel_id, notice, key=key)
    await database.write(incidents.record_slow_mode_tried, incident)


async def _undo_slow_mode(context: JobContext, incident: Digest) -> None:
    """A value that somebody has since set by hand is left, so doing this twice does no harm."""
    platform, place = context.platform, (incident.community, incident.channel_id or "")
    try:
        if await platform.slow_mode(*place) == incident.slow_seconds:
            reason = wording.SLOW_OVER.format(id=incident.id)
            await platform.set_slow_mode(*place, incident.slow_seconds_before or 0, reason=reason)
    except RefusedError:
        await context.database.write(
            incidents.postpone_undoing, incident, now() + WAIT_AFTER_REFUSAL
        )
        raise
    await context.database.write(incidents.forget_slow_mode, incident)


TASKS = (
    Task(
        "slow_mode", Stage.DELIVERY, Digest, lambda it: it.needs_slow_mode_undone, _undo_slow_mode
    ),
    Task("slow_down", Stage.DELIVERY, Digest, lambda it: it.owes_slow_mode, _slow_down),
    Task("incident", Stage.DELIVERY, Digest, lambda it: it.needs_check, _check),
    Task("digest", Stage.DELIVERY, Digest, lambda it: it.needs_card, _show, lambda it: it.version),
)
