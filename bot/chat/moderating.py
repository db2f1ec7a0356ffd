"""The rules for whatever a moderator decides or does, from a card or from the console."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress

from sqlmodel import Session

from bot import wording
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.undoing import receipt_since
from core.chat.message import Community, Member, MessageRef
from core.chat.platform import Platform, Power
from core.errors import PlatformError, RefusedError
from storage import communities
from storage.cases import actions, decisions
from storage.cases.actions import Intent
from storage.communities import audit
from storage.db.database import Database
from storage.tables import Case, DismissReason, ReviewStatus

_AUDIT_ENTRIES_READ = 200
_CANDIDATES_ASKED = 20


async def moderates(
    database: Database, platform: Platform, community: Community, member: Member
) -> bool:
    """For a member who is not acting from inside the review channel, which would prove it."""
    policy = await database.read(communities.policy_for, community)
    if member.is_bot or member.is_admin or policy.moderators:
        return not member.is_bot and (member.is_admin or member in policy.moderators)
    review_id = await database.read(communities.review_channel, community)
    return review_id is not None and await platform.can_post(community, review_id, member.id)


async def is_open_to_reviewers(
    database: Database, platform: Platform, post: MessageRef, home_channel_id: str
) -> bool:
    """A private or shared channel's text reaches reviewers only if an admin chose to watch it."""
    home = await database.read(communities.channel, post.community, home_channel_id)
    # Not the home channel: a thread can be private in a public one.
    channel = await platform.channel(post.community, post.channel_id)
    if home and home.watched:
        return bool(home.shared_allowed) or not (channel and channel.is_external)
    return channel is not None and not channel.is_private and not channel.is_external


async def may_read(moderator: Moderator, platform: Platform, channel_id: str) -> bool:
    """An admin has let reviewers see a private channel's flagged posts, and no others."""
    channel = await platform.channel(moderator.community, channel_id)
    if moderator.member is None or channel is None or not channel.is_private:
        return True
    return await platform.can_post(moderator.community, channel_id, moderator.member.id)


async def must_stand_aside(moderator: Moderator, author_ids: Collection[str | None]) -> bool:
    """Whether one of these authors is the moderator, and another moderator exists."""
    community, database, platform = moderator.community, moderator.database, moderator.platform
    if moderator.member is None or platform is None or moderator.member.id not in author_ids:
        return False
    policy = await database.read(communities.policy_for, community)
    # Discord lists a role's members only to a bot with a privileged intent.
    if policy.moderator_groups:
        return True
    entries = await database.read(audit.latest, community, _AUDIT_ENTRIES_READ)
    candidates = [*policy.moderator_members, *filter(None, (each.actor_id for each in entries))]
    if review_id := await database.read(communities.review_channel, community):
        with suppress(RefusedError):
            candidates += await platform.staff(community, review_id)
    others = [each for each in dict.fromkeys(candidates) if each != moderator.member.id]
    for member_id in others[:_CANDIDATES_ASKED]:
        other = await platform.member(community, member_id)
        if other and await moderates(database, platform, community, other):
            return True
    return False


async def require_impartial(moderator: Moderator, case: Case) -> None:
    if await must_stand_aside(moderator, [case.author_id]):
        raise NotAllowedError(wording.OWN_POST.format(id=case.id))


async def decide_many(
    moderator: Moderator,
    find: Callable[[Session], Sequence[Case]],
    verdict: ReviewStatus,
    reason: DismissReason | None = None,
) -> tuple[int, str]:
    """How many were decided, and the receipt for Undo.

    Grave cases, appeals and a moderator's own posts are never decided at a stroke.
    """
    member = moderator.member
    authors = {case.author_id for case in await moderator.database.read(find)}
    own = {member.id} if member and await must_stand_aside(moderator, authors) else set()

    def decide(session: Session) -> tuple[int, str]:
        last_id = audit.last_id(session, moderator.community)
        count = sum(
            decisions.decide(session, case, verdict, reason, member)
            for case in find(session)
            if case.may_be_decided_with_others and case.author_id not in own
        )
        return count, receipt_since(session, moderator.community, last_id)

    return await moderator.database.write(decide)


async def require_power(
    moderator: Moderator, channel_id: str, power: Power | None, *, over_id: str | None = None
) -> Platform:
    """Actions must be on, and both the moderator and the bot able to do this one."""
    community, platform = moderator.community, moderator.platform
    if not (await moderator.database.read(communities.policy_for, community)).actions:
        raise NotAllowedError(wording.ACTIONS_OFF)
    if platform is None or moderator.member is None:
        raise NotAllowedError(wording.ACTION_NEEDS_CHAT)
    if power is None:
        return platform
    if power not in platform.powers:
        raise NotAllowedError(wording.NOT_ON_PLATFORM.format(power=power))
    lacks = {moderator.member.id: wording.MODERATOR_LACKS, None: wording.BOT_LACKS}
    try:
        for who, message in lacks.items():
            if not await platform.has_power(
                community, channel_id, power, member_id=who, over_id=over_id
            ):
                raise NotAllowedError(message.format(power=power))
    except PlatformError as error:
        raise NotAllowedError(wording.ACTION_REFUSED.format(reason=error)) from None
    return platform


async def missing_powers(platform: Platform, community: Community, channel_id: str) -> str:
    """What the platform offers and the bot may not do in this channel, in words."""
    offered = (power for power in Power if power in platform.powers)
    return " or ".join(
        [it for it in offered if not await platform.has_power(community, channel_id, it)]
    )


async def act_once(
    moderator: Moderator,
    *,
    intend: Callable[[Session], Intent],
    act: Callable[[], Awaitable[object]],
    done: Callable[[Session], object] = lambda _: None,
    refused: Callable[[Session], object] = lambda _: None,
) -> None:
    """`intend` raises when it has been done already. It stands if the outcome is not known."""

    def record_done(session: Session) -> None:
        actions.record_done(session, intent)
        done(session)

    def record_refusal(session: Session) -> None:
        actions.record_refusal(session, intent)
        refused(session)

    intent = await moderator.database.write(intend)
    try:
        await act()
    except RefusedError as error:
        await moderator.database.write(record_refusal)
        raise NotAllowedError(wording.ACTION_REFUSED.format(reason=error)) from None
    except PlatformError as error:
        raise NotAllowedError(wording.ACTION_UNCERTAIN.format(reason=error)) from None
    await moderator.database.write(record_done)
