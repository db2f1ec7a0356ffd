"""What lies around a case: the conversation, and its author. It is read anew, and never stored."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from bot import wording as shared
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.moderating import is_open_to_reviewers, may_read
from bot.chat.names import PATIENCE_SECONDS
from bot.features.review import wording
from core.chat.card import Quote
from core.chat.message import Member
from core.chat.platform import Platform
from core.clock import now
from core.errors import PlatformError
from storage.tables import Case

POSTS_BEFORE, POSTS_AFTER = 6, 4
_CHARACTERS = 400
_ROLES_LISTED = 5
_UNITS = {"year": 365 * 1440, "month": 30 * 1440, "day": 1440, "hour": 60, "minute": 1}


async def conversation(moderator: Moderator, case: Case) -> list[Quote]:
    """Oldest first. The case's post is highlighted, and as it was flagged even if it has gone."""
    if (platform := moderator.platform) is None:
        raise NotAllowedError(shared.ACTION_NEEDS_CHAT)
    try:
        if not await is_open_to_reviewers(
            moderator.database, platform, case.ref, case.home_channel_id
        ):
            raise NotAllowedError(wording.CONTEXT_OUT_OF_BOUNDS)
        if not await may_read(moderator, platform, case.channel_id):
            raise NotAllowedError(wording.CONTEXT_PRIVATE)
        around = await platform.around(
            case.ref, before=POSTS_BEFORE, after=POSTS_AFTER, thread_id=case.thread_id
        )
    except PlatformError as error:
        raise NotAllowedError(wording.CONTEXT_UNREAD.format(why=error)) from None
    before: list[Quote] = []
    after: list[Quote] = []
    is_past = False
    for post in around:
        gap = post.sent_at - case.sent_at
        is_past = is_past or post.ref == case.ref or gap > timedelta()
        if post.ref != case.ref:
            heading = wording.POSTED_AFTER if is_past else wording.POSTED_BEFORE
            heading = heading.format(name=post.author.name, time=roughly(abs(gap)))
            text = shared.excerpt(post.text, _CHARACTERS) or wording.EMPTIED
            (after if is_past else before).append(Quote(heading, text))
    heading = wording.THE_POST.format(name=case.author_name or shared.UNKNOWN_AUTHOR)
    words = shared.passage(case.text or "", case.causes, _CHARACTERS)
    return [*before, Quote(heading, words, ((0, len(words)),)), *after]


async def author_now(platform: Platform, case: Case) -> Member | None:
    if case.author_id:
        with suppress(PlatformError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await platform.member(case.community, case.author_id)
    return None


def facts_about(author: Member | None) -> Iterator[tuple[str, str]]:
    if author and (roles := author.group_names):
        more = len(roles) - _ROLES_LISTED
        rest = [shared.AND_MORE.format(count=more)] * (more > 0)
        yield wording.ROLES, ", ".join((*roles[:_ROLES_LISTED], *rest))
    if author and author.joined_at:
        yield wording.MEMBER_FOR, roughly(now() - author.joined_at)


def roughly(span: timedelta) -> str:
    minutes = span // timedelta(minutes=1)
    whole = (shared.counted(minutes // n, unit) for unit, n in _UNITS.items() if minutes >= n)
    return next(whole, wording.MOMENTS)
