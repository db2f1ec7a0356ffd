"""`/polquad setup`: the review channel, the watched channels, and the notice to pin."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import Session

from bot.chat.context import Context, NotAllowedError
from bot.chat.delivery import send_unless_there
from bot.chat.routes import Control, control_id
from bot.chat.sections import OPT_IN, OPT_OUT, PRIVACY, channel_notes
from bot.features.settings import forms, wording
from bot.features.settings.edits import STAMP_MARK, stamp_of
from bot.features.settings.fields import IdList
from core.chat.card import (
    Answers,
    Button,
    Card,
    ChannelLink,
    Choice,
    Field,
    Form,
    Option,
    Picker,
    Picks,
    Section,
    paragraph,
)
from core.chat.message import Community
from core.chat.platform import Channel, Platform
from core.chat.policy import Sensitivity
from core.errors import RefusedError
from storage import communities
from storage.cases import cards
from storage.communities import configuration
from storage.tables import ChannelSettings

# The next ones appear as these are confirmed.
CONFIRMATIONS_AT_ONCE = 10
_WATCHED = IdList(
    "watched", wording.WATCHED_CHANNELS, Picks.CHANNELS, wording.WATCHED_CHANNELS_HINT
)
# Asked at the first set-up only. After that it is a setting like any other.
_TRASH_TALK = Choice(
    "trash_talk",
    wording.TRASH_TALK,
    (Option("no", *wording.TRASH_TALK_NO), Option("yes", *wording.TRASH_TALK_YES)),
    initial="no",
    required=False,
    hint=wording.TRASH_TALK_HINT,
)
# Each look-up is up to three requests on Discord, which allows 50 a second.
_LOOK_UPS_AT_ONCE = 5

NOTICE = Card(
    wording.NOTICE_TITLE,
    (paragraph(wording.NOTICE_BODY), paragraph(wording.NOTICE_OFFER)),
    footer=wording.NOTICE_FOOTER,
    buttons=(OPT_IN, OPT_OUT, PRIVACY),
)


async def open_form(context: Context, _: str) -> None:
    stamp = await context.database.read(_stamp, context)
    review = await context.database.read(communities.review_channel, context.community)
    picker = Picker(
        "review",
        wording.REVIEW_CHANNEL,
        Picks.TEXT_CHANNELS,
        initial=(review,) if review else (),
        hint=wording.REVIEW_CHANNEL_HINT,
    )
    asked_once = () if review else (_TRASH_TALK,)
    controls: tuple[Field, ...] = (picker, *_WATCHED.fields(await _picked(context)), *asked_once)
    form_id = control_id(Control.SETUP, f"channels{STAMP_MARK}{stamp}")
    await context.open(Form(form_id, wording.SETUP_TITLE, controls))


def _stamp(session: Session, context: Context) -> str:
    review = communities.review_channel(session, context.community)
    picked = _picked_in(session, context.community)
    return stamp_of(context.database, Answers({"review": (review or "",), "watched": (*picked,)}))


async def submit(context: Context, subject: str, answers: Answers) -> None:
    community, review = context.community, answers.one("review")
    if review is None:
        await context.reply(Card(wording.SETUP_NOT_SAVED, (paragraph(wording.REVIEW_MISSING),)))
        return
    if fault := review_fault(await context.platform.channel(community, review)):
        await context.reply(Card(wording.SETUP_NOT_SAVED, (paragraph(ChannelLink(review), fault),)))
        return
    before = await _picked(context)
    seen = await look_up(context.platform, context.community, _WATCHED.read(answers, before))
    unconfirmed = {id_ for id_ in seen if _needs_confirmation(seen[id_], before.get(id_))}

    def save(session: Session) -> None:
        if subject.partition(STAMP_MARK)[2] not in ("", _stamp(session, context)):
            raise NotAllowedError(wording.NOT_SAVED.format(reason=wording.SETUP_CONFLICT))
        configuration.choose_channels(
            session, community, review, seen, unconfirmed=unconfirmed, actor=context.member
        )
        if answers.one(_TRASH_TALK.name) == "yes":
            quieter = {"flags_attack": Sensitivity.DIGEST}
            configuration.change(session, community, quieter, actor=context.member)
        cards.resume(session, community)

    await context.database.write(save)
    await _show_saved(context, seen)


async def confirm_channel(context: Context, subject: str) -> None:
    """The button says what was confirmed, so one for a private channel cannot share it."""
    channel_id, _, kind = subject.partition(":")
    await context.database.write(
        configuration.confirm_channel,
        context.community,
        channel_id,
        is_shared=kind == "shared",
        actor=context.member,
    )
    await _show_saved(context, {})


async def drop_unconfirmed(context: Context, _: str) -> None:
    await context.database.write(configuration.drop_unconfirmed, context.community)
    await _show_saved(context, {})


async def _picked(context: Context) -> dict[str, ChannelSettings]:
    return await context.database.read(_picked_in, context.community)


def _picked_in(session: Session, community: Community) -> dict[str, ChannelSettings]:
    rows = communities.channels(session, community)
    return {row.channel_id: row for row in rows if row.watched or row.awaits_confirmation}


def _needs_confirmation(channel: Channel | None, row: ChannelSettings | None) -> bool:
    if channel and channel.is_external:
        return not (row and row.shared_allowed)
    # A channel that the bot cannot see is most likely private.
    return not (row and row.watched) and (channel is None or channel.is_private)


async def _show_saved(context: Context, seen: dict[str, Channel | None]) -> None:
    review = await context.database.read(communities.review_channel, context.community)
    picked = await _picked(context)
    seen = seen | await look_up(
        context.platform, context.community, [id_ for id_ in picked if id_ not in seen]
    )
    watched = [id_ for id_, row in picked.items() if row.watched]
    waiting = [id_ for id_, row in picked.items() if not row.watched][:CONFIRMATIONS_AT_ONCE]

    sections: list[Section] = [*forms.channel_summary(review, watched)]
    buttons = []
    if closed := [id_ for id_ in watched if not await _enter(context, id_, seen[id_])]:
        notes = [(id_, wording.WATCHED_UNREADABLE) for id_ in closed]
        sections.append(channel_notes(notes, wording.STILL_TO_DO))
    if waiting:
        notes = [(id_, _warning(seen[id_])) for id_ in waiting]
        sections.append(channel_notes(notes, wording.NOT_WATCHED_YET))
        buttons += [_confirm_button(id_, seen[id_]) for id_ in waiting]
        buttons.append(Button(control_id(Control.DROP_CHANNELS), wording.WATCH_NONE))
    if watched:
        buttons.append(Button(control_id(Control.NOTICE), wording.POST_NOTICE))
    footer = wording.SETUP_FOOTER if watched else None
    await context.reply(Card(wording.SETUP_SAVED, tuple(sections), footer, (*buttons, forms.BACK)))


async def _enter(context: Context, channel_id: str, channel: Channel | None) -> bool:
    """Whether the bot can read the channel, once it has joined where it may."""
    if channel and not channel.bot_can_read:
        with suppress(RefusedError):
            await context.platform.join(context.community, channel_id)
        channel = await context.platform.channel(context.community, channel_id)
    return channel is not None and channel.bot_can_read


def _warning(channel: Channel | None) -> str:
    return wording.IS_SHARED if channel and channel.is_external else wording.IS_PRIVATE


def _confirm_button(channel_id: str, channel: Channel | None) -> Button:
    kind = "shared" if channel and channel.is_external else "private"
    label = wording.WATCH.format(channel=f"#{channel.name}" if channel else channel_id)
    return Button(control_id(Control.CONFIRM_CHANNEL, f"{channel_id}:{kind}"), label)


async def look_up(
    platform: Platform, community: Community, channel_ids: Sequence[str]
) -> dict[str, Channel | None]:
    slots = asyncio.Semaphore(_LOOK_UPS_AT_ONCE)

    async def one(channel_id: str) -> Channel | None:
        async with slots:
            return await platform.channel(community, channel_id)

    return dict(zip(channel_ids, await asyncio.gather(*map(one, channel_ids)), strict=True))


def review_fault(channel: Channel | None) -> str | None:
    if channel is None:
        return wording.REVIEW_UNSEEN
    if not channel.is_private:
        return wording.REVIEW_PUBLIC
    if channel.is_external:
        return wording.REVIEW_EXTERNAL
    return None if channel.bot_can_post else wording.REVIEW_UNWRITABLE


async def open_notice(context: Context, _: str) -> None:
    # Nothing is preselected: a public post should be chosen, and a forum cannot take one.
    picker = Picker(
        "channels", wording.NOTICE_CHANNELS, Picks.TEXT_CHANNELS, True, hint=wording.NOTICE_HINT
    )
    form = Form(control_id(Control.NOTICE), wording.NOTICE_FORM, (picker,), wording.NOTICE_SUBMIT)
    await context.open(form)


async def post_notice(context: Context, _: str, answers: Answers) -> None:
    watched = await context.database.read(communities.watched_channels, context.community)
    notes = [
        (id_, await _post_in(context, id_) if id_ in watched else wording.NOTICE_UNWATCHED)
        for id_ in answers.all("channels")
    ]
    card = Card(wording.NOTICE_RESULT, (channel_notes(notes),), buttons=(forms.BACK,))
    await context.reply(card)


async def _post_in(context: Context, channel_id: str) -> str:
    try:
        await send_unless_there(
            context.platform, context.community, channel_id, NOTICE, key="notice"
        )
    except RefusedError:
        return wording.NOTICE_REFUSED
    return wording.NOTICE_POSTED
