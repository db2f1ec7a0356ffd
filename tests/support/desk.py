"""Short cuts for scenarios about cases."""

from datetime import timedelta

from storage import cases
from storage.communities import members
from storage.communities.members import OptIn
from tests.support import rows
from tests.support.samples import STRIDENT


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


async def fill_in(chat, label, *, by=None, on=None, containing="", **answers):
    """Click a button, and send the form that it opens."""
    member = by or chat.admin
    form = await chat.click_for_form(member, label, on=on, containing=containing)
    return await chat.submit(member, form, **answers)


async def suggest(chat, **answers):
    form = await chat.click_for_form(chat.admin, "Send suggestion")
    return await chat.submit(chat.admin, form, **answers)
