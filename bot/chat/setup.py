"""`/polquad setup`: the review channel and the watched channels."""

from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import Session

from bot import wording
from bot.chat.access import require_admin
from bot.chat.context import Context
from bot.chat.controls import Action, control_id
from core.card import Answers, Card, ChannelLink, Form, Picker, Picks, Section, Span, paragraph
from core.errors import RefusedError
from core.message import Community
from core.platform import Channel
from storage import cards, communities

REVIEW_FIELD = "review"
WATCHED_FIELD = "watched"


async def open_form(context: Context, _: str) -> None:
    require_admin(context)
    review = await context.database.read(communities.review_channel, context.community)
    watched = await context.database.read(communities.watched_channels, context.community)
    fields = (
        Picker(
            REVIEW_FIELD,
            wording.REVIEW_CHANNEL,
            Picks.TEXT_CHANNELS,
            initial=(review,) if review else (),
            hint=wording.REVIEW_CHANNEL_HINT,
        ),
        Picker(
            WATCHED_FIELD,
            wording.WATCHED_CHANNELS,
            Picks.CHANNELS,
            many=True,
            initial=tuple(watched),
            required=False,
            hint=wording.WATCHED_CHANNELS_HINT,
        ),
    )
    form = Form(control_id(Action.SETUP, "channels"), wording.SETUP_TITLE, fields)
    await context.interaction.responder.open(form)


async def submit(context: Context, _: str, answers: Answers) -> None:
    require_admin(context)
    review, watched = answers.one(REVIEW_FIELD), answers.all(WATCHED_FIELD)
    if review is None:
        await context.reply(Card(wording.SETUP_NOT_SAVED, (paragraph(wording.REVIEW_MISSING),)))
        return
    if fault := _review_fault(await context.platform.channel(context.community, review)):
        await context.reply(Card(wording.SETUP_NOT_SAVED, (paragraph(ChannelLink(review), fault),)))
        return
    await context.database.write(_save, context.community, review, watched)
    unreadable = [channel for channel in watched if not await _enter(context, channel)]
    await context.reply(_saved_card(review, watched, unreadable))


def _review_fault(channel: Channel | None) -> str | None:
    if channel is None:
        return wording.REVIEW_UNSEEN
    if not channel.is_private:
        return wording.REVIEW_PUBLIC
    if channel.is_external:
        return wording.REVIEW_EXTERNAL
    return None if channel.bot_can_post else wording.REVIEW_UNWRITABLE


def _save(session: Session, community: Community, review: str, watched: Sequence[str]) -> None:
    communities.set_up(session, community, review, watched)
    cards.resume(session, community)


async def _enter(context: Context, channel_id: str) -> bool:
    """Whether the bot can read the channel, once it has joined where it may."""
    with suppress(RefusedError):
        await context.platform.join(context.community, channel_id)
    channel = await context.platform.channel(context.community, channel_id)
    return channel is not None and channel.bot_can_read


def _saved_card(review: str, watched: Sequence[str], unreadable: Sequence[str]) -> Card:
    links: list[Span] = [span for channel in watched for span in (ChannelLink(channel), " ")]
    sections: list[Section] = [
        paragraph(ChannelLink(review), heading=wording.REVIEW_CHANNEL),
        paragraph(*(links[:-1] or [wording.NOTHING_WATCHED]), heading=wording.WATCHED_CHANNELS),
    ]
    sections += [
        paragraph(ChannelLink(channel), wording.WATCHED_UNREADABLE, heading=wording.STILL_TO_DO)
        for channel in unreadable
    ]
    return Card(wording.SETUP_SAVED, tuple(sections))
