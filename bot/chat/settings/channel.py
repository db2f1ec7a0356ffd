"""One channel's own settings. A form cannot open another, so a card stands between the two."""

from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import control_id
from bot.chat.settings import fields, overview, thresholds, wording
from bot.chat.settings.actions import Action
from core.card import Answers, Button, Card, ChannelLink, Facts, Form, Picker, Picks, paragraph
from storage import choices, communities
from storage.tables import ChannelSettings


async def open_picker(context: Context, _: str) -> None:
    picker = Picker("channel", wording.CHANNEL, Picks.CHANNELS)
    form = Form(
        control_id(Action.PICK_CHANNEL), wording.ONE_CHANNEL, (picker,), wording.CHANNEL_SUBMIT
    )
    await context.interaction.responder.open(form)


async def show_picked(context: Context, _: str, answers: Answers) -> None:
    channel_id = answers.one("channel") or ""
    await _require_known(context, channel_id)
    await _show(context, channel_id, wording.CHANNEL_TITLE)


async def open_form(context: Context, channel_id: str) -> None:
    own, parent = await _own(context, channel_id), await context.policy()
    controls = (
        *thresholds.fields(own.threshold, wording.COMMUNITYS.format(value=f"{parent.threshold:g}")),
        fields.mode_field(own.mode, inherit_label=wording.COMMUNITYS.format(value=parent.mode)),
        fields.CARDS_PER_HOUR.field(own.cards_per_hour, parent.cards_per_hour),
    )
    form = Form(control_id(Action.CHANNEL, channel_id), wording.CHANNEL_TITLE, controls)
    await context.interaction.responder.open(form)


async def save(context: Context, channel_id: str, answers: Answers) -> None:
    await _require_known(context, channel_id)
    values = {
        "threshold": thresholds.read(answers),
        "mode": fields.read_mode(answers),
        "cards_per_hour": fields.CARDS_PER_HOUR.read(answers),
    }
    await context.database.write(
        choices.change, context.community, values, actor=context.member, channel_id=channel_id
    )
    await _show(context, channel_id, wording.SAVED)


async def _show(context: Context, channel_id: str, title: str) -> None:
    own, policy = await _own(context, channel_id), await context.policy(channel_id)

    def marked(value: str, own_value: object) -> str:
        return wording.INHERITED.format(value=value) if own_value is None else value

    facts = (
        (wording.CHANNEL, ChannelLink(channel_id)),
        (wording.THRESHOLD, marked(f"{policy.threshold:g}", own.threshold)),
        (wording.MODE, marked(policy.mode.title(), own.mode)),
        (wording.CARDS_PER_HOUR, marked(str(policy.cards_per_hour), own.cards_per_hour)),
    )
    notes = () if own.watched else (paragraph(wording.CHANNEL_UNWATCHED),)
    sections = (Facts(facts), *notes, *overview.reach_warning(context, policy.threshold))
    change = Button(control_id(Action.CHANNEL, channel_id), wording.CHANGE)
    await context.reply(Card(title, sections, buttons=(change, overview.BACK)))


async def _own(context: Context, channel_id: str) -> ChannelSettings:
    community = context.community
    row = await context.database.read(communities.channel, community, channel_id)
    return row or ChannelSettings(
        platform=community.platform, community_id=community.id, channel_id=channel_id
    )


async def _require_known(context: Context, channel_id: str) -> None:
    if await context.database.read(communities.channel, context.community, channel_id):
        return
    if not channel_id or await context.platform.channel(context.community, channel_id) is None:
        raise NotAllowedError(wording.CHANNEL_UNKNOWN)
