"""What an incident shows that is not stored: who is being attacked, and the calm posts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session

from bot.chat.context import Moderator
from bot.chat.moderating import may_read
from bot.chat.names import describe, names_in
from bot.features.incidents import wording
from core.chat.card import MemberLink
from core.chat.message import Community, Message
from core.chat.platform import Platform
from core.errors import PlatformError
from core.text.mentions import Kind, Mention
from storage import cases
from storage.cases import incidents
from storage.db.database import Database
from storage.intake import receipts
from storage.tables import Case, Outcome

# Before the first flag, and after the last.
_MARGIN = timedelta(minutes=2)
_CONVERSATIONS_READ = 5
_POSTS_READ = 200


@dataclass(frozen=True)
class Attacked:
    # None for somebody who may be at risk, whom no incident names.
    member: MemberLink | None
    by: tuple[str, ...]


@dataclass(frozen=True)
class Timeline:
    # Oldest first.
    posts: Sequence[Case | Message]
    # Why calm posts are missing, if any are.
    gaps: tuple[str, ...] = ()


async def who_is_attacked(
    database: Database, platform: Platform | None, inside: Sequence[Case]
) -> list[Attacked]:
    found = []
    names = {case.author_id: case.author_name for case in inside if case.author_name}
    for target, authors in incidents.pile_ons(inside).items():
        community, member = inside[0].community, None
        if not await database.read(incidents.may_be_at_risk, community, target):
            known = await names_in(platform, community, f"<@{target}>") if platform else {}
            member = MemberLink(target, known.get(Mention(Kind.MEMBER, target), target))
        found.append(Attacked(member, tuple(names.get(each, each) for each in authors)))
    return found


async def with_calm_posts(moderator: Moderator, inside: Sequence[Case]) -> Timeline:
    platform, community = moderator.platform, moderator.community
    if platform is None or not inside:
        return Timeline(inside, (wording.CALM_NEEDS_CHAT,) * (platform is None))
    times = [case.sent_at for case in inside]
    start, end = min(times) - _MARGIN, max(times) + _MARGIN
    places = list(dict.fromkeys((case.channel_id, case.thread_id) for case in inside))
    posts, gaps = [], [wording.CALM_CUT] * (len(places) > _CONVERSATIONS_READ)
    for channel_id, thread_id in places[:_CONVERSATIONS_READ]:
        try:
            if not await may_read(moderator, platform, channel_id):
                gaps.append(wording.CALM_IS_PRIVATE)
                continue
            found = await platform.between(
                community, channel_id, start, end, limit=_POSTS_READ, thread_id=thread_id
            )
        except PlatformError:
            gaps.append(wording.CALM_UNREADABLE)
        else:
            posts += found
            gaps += [wording.CALM_CUT] * (len(found) == _POSTS_READ)
    for case in inside[:_POSTS_READ]:
        if case.author_id and not case.author_name:
            await describe(moderator.database, platform, case)
    calm = await moderator.database.read(_calm, community, posts)
    everything: list[Case | Message] = [*inside, *calm]
    everything.sort(key=lambda post: (post.sent_at, post.ref.id))
    return Timeline(everything, tuple(dict.fromkeys(gaps)))


def _calm(session: Session, community: Community, posts: Sequence[Message]) -> list[Message]:
    """A receipt still knows a flagged post whose words have gone, such as a cry for help."""
    by_ref = {post.ref: post for post in posts if post.text and not post.author.is_bot}
    seen = receipts.find_all(session, community, by_ref)
    flagged = {
        ref
        for ref, receipt in seen.items()
        if receipt.outcome is Outcome.FLAGGED or receipt.is_closed
    }
    return [
        post
        for ref, post in by_ref.items()
        if ref not in flagged and cases.for_message(session, ref) is None
    ]
