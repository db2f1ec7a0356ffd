import pytest

from bot import wording
from storage import communities
from tests.support.chats import showing
from tests.support.samples import REWRITE, STRIDENT, STRIDENT_LEFT


async def test_nothing_is_watched_until_an_admin_sets_it_up(chat, bot):
    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    assert not await bot.counts()
    await showing(await chat.command(chat.alice, "setup"), wording.ADMINS_ONLY)

    form = await chat.open_form(chat.admin, "setup")
    saved = await chat.submit(chat.admin, form, review=chat.review, watched=[chat.other])
    assert wording.STILL_TO_DO not in await showing(saved, wording.SETUP_SAVED)

    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    await chat.post(chat.alice, chat.other, STRIDENT)
    assert STRIDENT in await showing(chat.cards, REWRITE)
    assert await bot.counts() == {"flagged": 1}


async def test_a_public_review_channel_is_refused(chat, bot):
    form = await chat.open_form(chat.admin, "setup")
    refusal = await chat.submit(chat.admin, form, review=chat.general, watched=[chat.general])
    await showing(refusal, "open to everyone")
    assert await bot.database.read(communities.watched_channels, chat.community) == []


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_channels_that_the_bot_must_be_invited_to_are_named(chat):
    closed = chat.slack.add_channel("closed", private=True, has_bot=False)
    form = await chat.open_form(chat.admin, "setup")
    await showing(await chat.submit(chat.admin, form, review=closed), wording.SETUP_NOT_SAVED)

    form = await chat.open_form(chat.admin, "setup")
    saved = await chat.submit(chat.admin, form, review=chat.review, watched=[closed])
    await showing(saved, "closed to me")


async def test_help_lists_every_command(chat, bot):
    text = await showing(await chat.command(chat.alice, "help"), "/neutralize")
    assert all(f"/polquad {spec.name}" in text for spec in bot.subcommands)
