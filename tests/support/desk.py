"""Short cuts for scenarios about cases."""

from datetime import timedelta

from storage import cases
from storage.communities import members
from storage.communities.members import OptIn
from tests.support import rows
from tests.support.samples import STRIDENT, eventually


async def flag(chat, bot, text=STRIDENT, *, author=None):
    """Post in #general, and wait until the bot has done all that it will."""
    post = await chat.post(author or chat.alice, chat.general, text)
    await bot.idle()
    return post


async def choose(chat, bot, *, channel=None, **settings):
    """Change the community's settings, or one channel's."""
    await bot.database.write(
        rows.choose, chat.community, channel and chat.id_of(channel), **settings
    )


async def take_messages(chat, bot, member, choice=OptIn.IN):
    await bot.database.write(members.set_opt_in, chat.community, chat.id_of(member), choice)


async def age(chat, bot, case_id, **period):
    """Move a case's past further back."""

    def change(session):
        case = cases.get(session, chat.community, case_id)
        for name in ("opened_at", "reopened_at", "appealed_at"):
            if moment := getattr(case, name):
                setattr(case, name, moment - timedelta(**period))

    await bot.database.write(change)


async def dismiss(chat, **where):
    return await chat.click(chat.admin, "Dismiss", **where)


async def click(chat, label, *, by=None, on=None, containing=""):
    """Click a button, going through More if the newest card with these words keeps it there."""
    member, view = by or chat.admin, on or chat.cards

    def newest():
        fitting = (each for each in reversed(view.messages()) if containing in chat.text_of(each))
        return next((it for it in fitting if {label, "More"} & chat.buttons_of(it).keys()), None)

    card = await eventually(newest)
    if label not in chat.buttons_of(card):
        card = await (await chat.press(member, card, "More")).with_button(label)
    return await chat.press(member, card, label)


async def fill_in(chat, label, *, by=None, on=None, containing="", **answers):
    """Click a button, and send the form that it opens."""
    member = by or chat.admin
    clicked = await click(chat, label, by=by, on=on, containing=containing)
    return await chat.submit(member, await chat.form_from(member, clicked), **answers)


async def suggest(chat, **answers):
    return await fill_in(chat, "Send suggestion", **answers)


def told(chat, member):
    """Where a member who has chosen nothing gets a warning."""
    return (chat.directs if chat.name == "slack" else chat.whispers)(member)
