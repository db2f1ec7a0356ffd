"""`/polquad setup`: the review channel and the watched channels."""

from contextlib import suppress

from sqlmodel import Session

from bot.chat.context import Context
from bot.chat.controls import control_id
from bot.chat.settings import overview, wording
from bot.chat.settings.actions import Action
from bot.chat.settings.channel_links import channel_notes, channel_summary, look_up, review_fault
from bot.chat.settings.fields import IdList
from core.card import Answers, Button, Card, ChannelLink, Form, Picker, Picks, Section, paragraph
from core.errors import RefusedError
from core.platform import Channel
from storage import cards, choices, communities
from storage.tables import ChannelSettings

# The next ones appear as these are confirmed.
CONFIRMATIONS_AT_ONCE = 10
_WATCHED = IdList(
    "watched", wording.WATCHED_CHANNELS, Picks.CHANNELS, wording.WATCHED_CHANNELS_HINT
)


async def open_form(context: Context, _: str) -> None:
    review = await context.database.read(communities.review_channel, context.community)
    picker = Picker(
        "review",
        wording.REVIEW_CHANNEL,
        Picks.TEXT_CHANNELS,
        initial=(review,) if review else (),
        hint=wording.REVIEW_CHANNEL_HINT,
    )
    controls = (picker, *_WATCHED.fields(await _picked(context)))
    form = Form(control_id(Action.SETUP, "channels"), wording.SETUP_TITLE, controls)
    await context.interaction.responder.open(form)


async def submit(context: Context, _: str, answers: Answers) -> None:
    community, review = context.community, answers.one("review")
    if review is None:
        await context.reply(Card(wording.SETUP_NOT_SAVED, (paragraph(wording.REVIEW_MISSING),)))
        return
    if fault := review_fault(await context.platform.channel(community, review)):
        await context.reply(Card(wording.SETUP_NOT_SAVED, (paragraph(ChannelLink(review), fault),)))
        return
    before = await _picked(context)
    seen = await look_up(context, _WATCHED.read(answers, before))
    unconfirmed = {id_ for id_ in seen if _needs_confirmation(seen[id_], before.get(id_))}

    def save(session: Session) -> None:
        choices.choose_channels(
            session, community, review, seen, unconfirmed=unconfirmed, actor=context.member
        )
        cards.resume(session, community)

    await context.database.write(save)
    await _show_saved(context, seen)


async def confirm_channel(context: Context, subject: str) -> None:
    """The button says what was confirmed, so one for a private channel cannot share it."""
    channel_id, _, kind = subject.partition(":")
    await context.database.write(
        choices.confirm_channel,
        context.community,
        channel_id,
        is_shared=kind == "shared",
        actor=context.member,
    )
    await _show_saved(context, {})


async def drop_unconfirmed(context: Context, _: str) -> None:
    await context.database.write(choices.drop_unconfirmed, context.community)
    await _show_saved(context, {})


async def _picked(context: Context) -> dict[str, ChannelSettings]:
    rows = await context.database.read(communities.channels, context.community)
    return {row.channel_id: row for row in rows if row.watched or row.awaits_confirmation}


def _needs_confirmation(channel: Channel | None, row: ChannelSettings | None) -> bool:
    if channel and channel.is_external:
        return not (row and row.shared_allowed)
    # A channel that the bot cannot see is most likely private.
    return not (row and row.watched) and (channel is None or channel.is_private)


async def _show_saved(context: Context, seen: dict[str, Channel | None]) -> None:
    review = await context.database.read(communities.review_channel, context.community)
    picked = await _picked(context)
    seen = seen | await look_up(context, [id_ for id_ in picked if id_ not in seen])
    watched = [id_ for id_, row in picked.items() if row.watched]
    waiting = [id_ for id_, row in picked.items() if not row.watched][:CONFIRMATIONS_AT_ONCE]

    sections: list[Section] = [*channel_summary(review, watched)]
    buttons = []
    if closed := [id_ for id_ in watched if not await _enter(context, id_, seen[id_])]:
        notes = [(id_, wording.WATCHED_UNREADABLE) for id_ in closed]
        sections.append(channel_notes(notes, wording.STILL_TO_DO))
    if waiting:
        notes = [(id_, _warning(seen[id_])) for id_ in waiting]
        sections.append(channel_notes(notes, wording.NOT_WATCHED_YET))
        buttons += [_confirm_button(id_, seen[id_]) for id_ in waiting]
        buttons.append(Button(control_id(Action.DROP_CHANNELS), wording.WATCH_NONE))
    if watched:
        buttons.append(Button(control_id(Action.NOTICE), wording.POST_NOTICE))
    footer = wording.SETUP_FOOTER if watched else None
    await context.reply(
        Card(wording.SETUP_SAVED, tuple(sections), footer, (*buttons, overview.BACK))
    )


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
    return Button(control_id(Action.CONFIRM_CHANNEL, f"{channel_id}:{kind}"), label)
