"""Posts the notice that tells a channel's members that it is watched."""

from bot.chat.context import Context
from bot.chat.controls import control_id
from bot.chat.settings import overview, wording
from bot.chat.settings.actions import Action
from bot.chat.settings.channel_links import channel_notes
from bot.privacy.cards import NOTICE
from core.card import Answers, Card, Form, Picker, Picks
from core.errors import RefusedError
from storage import communities


async def open_form(context: Context, _: str) -> None:
    # Nothing is preselected: a public post should be chosen, and a forum cannot take one.
    picker = Picker(
        "channels", wording.NOTICE_CHANNELS, Picks.TEXT_CHANNELS, True, hint=wording.NOTICE_HINT
    )
    form = Form(control_id(Action.NOTICE), wording.NOTICE_FORM, (picker,), wording.NOTICE_SUBMIT)
    await context.interaction.responder.open(form)


async def post(context: Context, _: str, answers: Answers) -> None:
    watched = await context.database.read(communities.watched_channels, context.community)
    notes = [
        (id_, await _post_in(context, id_) if id_ in watched else wording.NOTICE_UNWATCHED)
        for id_ in answers.all("channels")
    ]
    card = Card(wording.NOTICE_RESULT, (channel_notes(notes),), buttons=(overview.BACK,))
    await context.reply(card)


async def _post_in(context: Context, channel_id: str) -> str:
    platform, community = context.platform, context.community
    try:
        if await platform.find(community, channel_id, key="notice") is None:
            await platform.send(community, channel_id, NOTICE, key="notice")
    except RefusedError:
        return wording.NOTICE_REFUSED
    return wording.NOTICE_POSTED
