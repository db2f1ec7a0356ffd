"""Lists of channels, and what stands in the bot's way in one."""

import asyncio
from collections.abc import Sequence

from bot.chat.context import Context
from bot.chat.settings import wording
from core.card import ChannelLink, Paragraph, Span, paragraph
from core.platform import Channel

MOST_LINKED = 30
# Each look-up is up to three requests on Discord, which allows 50 a second.
_LOOK_UPS_AT_ONCE = 5


def links(channel_ids: Sequence[str]) -> list[Span]:
    spans: list[Span] = [s for id_ in channel_ids[:MOST_LINKED] for s in (ChannelLink(id_), " ")]
    if (more := len(channel_ids) - MOST_LINKED) > 0:
        return [*spans, wording.AND_MORE.format(count=more)]
    return spans[:-1]


def channel_summary(review: str | None, watched: Sequence[str]) -> tuple[Paragraph, Paragraph]:
    return (
        paragraph(
            ChannelLink(review) if review else wording.REVIEW_UNSET, heading=wording.REVIEW_CHANNEL
        ),
        paragraph(*(links(watched) or [wording.NOTHING_WATCHED]), heading=wording.WATCHED_CHANNELS),
    )


def channel_notes(notes: Sequence[tuple[str, str]], heading: str | None = None) -> Paragraph:
    """A line for each channel id and what there is to say of it."""
    spans: list[Span] = []
    for channel_id, note in notes[:MOST_LINKED]:
        spans += [ChannelLink(channel_id), note, "\n"]
    if (more := len(notes) - MOST_LINKED) > 0:
        return paragraph(*spans, wording.AND_MORE.format(count=more), heading=heading)
    return paragraph(*spans[:-1], heading=heading)


async def look_up(context: Context, channel_ids: Sequence[str]) -> dict[str, Channel | None]:
    slots = asyncio.Semaphore(_LOOK_UPS_AT_ONCE)

    async def one(channel_id: str) -> Channel | None:
        async with slots:
            return await context.platform.channel(context.community, channel_id)

    return dict(zip(channel_ids, await asyncio.gather(*map(one, channel_ids)), strict=True))


def review_fault(channel: Channel | None) -> str | None:
    if channel is None:
        return wording.REVIEW_UNSEEN
    if not channel.is_private:
        return wording.REVIEW_PUBLIC
    if channel.is_external:
        return wording.REVIEW_EXTERNAL
    return None if channel.bot_can_post else wording.REVIEW_UNWRITABLE
