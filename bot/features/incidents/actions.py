"""What a moderator can do about a whole incident. Chat and the console both come here."""

from datetime import timedelta
from functools import partial

from sqlmodel import Session

from bot import wording as shared
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.moderating import act_once, decide_many, require_power
from bot.chat.routes import row_id
from bot.chat.sections import compose, linked
from bot.chat.undoing import Done
from bot.features.incidents import wording
from core.chat.message import Community
from core.chat.platform import Platform, Power
from core.clock import now
from storage import communities
from storage.cases import actions, cards, changes, incidents, suggestions
from storage.cases.actions import Intent
from storage.communities import audit
from storage.tables import Act, Case, Digest, DismissReason, ReviewStatus

SLOW_SECONDS = (10, 30, 60, 300)
SLOW_MINUTES = (15, 30, 60, 240)


def find_incident(session: Session, community: Community, subject: str) -> Digest:
    incident = incidents.find(session, community, row_id(subject) or 0)
    if incident is None:
        raise NotAllowedError(wording.NO_INCIDENT)
    return incident


async def decide_seen(
    moderator: Moderator, subject: str, verdict: ReviewStatus, reason: DismissReason | None = None
) -> Done:
    """The subject is a digest's id, a dot, and the last case that the moderator saw in it."""
    digest_id, last_id = map(row_id, subject.partition(".")[::2])
    if digest_id is None or last_id is None:
        raise NotAllowedError(shared.UNKNOWN_CONTROL)

    def seen(session: Session) -> list[Case]:
        inside = cards.in_digest(session, moderator.community, digest_id)
        return [case for case in inside if case.id <= last_id]

    count, receipt = await decide_many(moderator, seen, verdict, reason)
    if not count:
        raise NotAllowedError(wording.NONE_TO_DECIDE)
    return Done(wording.NOW_DECIDED.format(verdict=verdict, count=count), receipt)


async def cool_down(moderator: Moderator, subject: str, text: str) -> str:
    community, platform, member = moderator.community, moderator.platform, moderator.member
    incident = await moderator.database.read(find_incident, community, subject)
    channel_id, key = incident.channel_id or "", f"cool-down-{incident.card_key}"
    if platform is None or member is None:
        raise NotAllowedError(shared.ACTION_NEEDS_CHAT)
    if not await platform.can_post(community, channel_id, member.id):
        raise NotAllowedError(wording.CANNOT_POST)
    policy = await moderator.database.read(communities.policy_for, community)
    card = compose(wording.COOL_DOWN_TITLE, text, linked(shared.RULES, policy.rules_link))

    def intend(session: Session) -> Intent:
        current = find_incident(session, community, subject)
        if current.action(Act.COOL_DOWN):
            raise NotAllowedError(shared.ALREADY_ACTED.format(act=Act.COOL_DOWN))
        return actions.intend(session, current, Act.COOL_DOWN, member)

    do = partial(platform.send, community, channel_id, card, key=key, thread_id=incident.thread_id)
    await act_once(moderator, intend=intend, act=do)
    return wording.NOW_COOLED_DOWN


async def slow_down(moderator: Moderator, subject: str, seconds: int, minutes: int) -> str:
    incident = await moderator.database.read(find_incident, moderator.community, subject)
    platform = await require_power(moderator, incident.channel_id or "", Power.SLOW_MODE)
    await turn_on_slow_mode(moderator, platform, incident, seconds, minutes)
    return wording.NOW_SLOWED.format(time=shared.span_of_time(minutes))


async def turn_on_slow_mode(
    moderator: Moderator, platform: Platform, incident: Digest, seconds: int, minutes: int
) -> None:
    """What undoes it is stored before it is set, so that no crash can leave it on."""
    community, member, time = moderator.community, moderator.member, shared.span_of_time(minutes)
    channel_id = incident.channel_id or ""
    before = await platform.slow_mode(community, channel_id)
    reason = (wording.SLOW_REASON if member else wording.SLOW_BY_ITSELF).format(
        id=incident.id, name=member and member.name
    )

    def intend(session: Session) -> Intent:
        current = find_incident(session, community, str(incident.id))
        if before >= seconds or incidents.is_slowed(session, current):
            raise NotAllowedError(wording.ALREADY_SLOW)
        current.slow_until = now() + timedelta(minutes=minutes)
        current.slow_seconds, current.slow_seconds_before = seconds, before
        return actions.intend(session, current, Act.SLOW_MODE, member, f"{seconds} s, for {time}")

    await act_once(
        moderator,
        intend=intend,
        act=lambda: platform.set_slow_mode(community, channel_id, seconds, reason=reason),
        refused=lambda session: incidents.forget_slow_mode(session, incident),
    )


async def suggest_to_all(moderator: Moderator, subject: str) -> str:
    community = moderator.community

    def offer(session: Session) -> int:
        chosen = incidents.worst_of_each_author(session, find_incident(session, community, subject))
        for case in chosen:
            if case.rewrite:
                suggestions.offer(case, case.rewrite, is_nudge=False)
            else:
                changes.request_rewrite(session, community, case.id)
                case.awaits_suggestion = True
            action = "asked for a suggestion"
            audit.record(session, community, action, actor=moderator.member, case_id=case.id)
        return len(chosen)

    if not (count := await moderator.database.write(offer)):
        raise NotAllowedError(wording.NOBODY_TO_SUGGEST_TO)
    return wording.NOW_SUGGESTING.format(authors=shared.counted(count, "member"))
