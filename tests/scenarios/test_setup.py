import pytest

from bot import wording
from bot.features.privacy import wording as privacy_wording
from bot.features.settings import wording as settings_wording
from storage import communities
from storage.communities import members
from tests.support.chats import showing
from tests.support.rows import set_channels
from tests.support.samples import REWRITE, STRIDENT, STRIDENT_LEFT

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


async def set_up(chat, **answers):
    form = await chat.open_form(chat.admin, "setup")
    return await chat.submit(chat.admin, form, **{"review": chat.review, **answers})


async def watched(chat, bot):
    return set(await bot.database.read(communities.watched_channels, chat.community))


async def test_nothing_is_watched_until_an_admin_sets_it_up(chat, bot):
    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    assert not await bot.counts()
    await showing(await chat.command(chat.alice, "setup"), wording.ADMINS_ONLY)

    saved = await set_up(chat, watched=[chat.other])
    assert settings_wording.STILL_TO_DO not in await showing(saved, settings_wording.SETUP_SAVED)

    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    await chat.post(chat.alice, chat.other, STRIDENT)
    assert STRIDENT in await showing(chat.cards, REWRITE)
    assert await bot.counts() == {"flagged": 1}


async def test_a_public_review_channel_is_refused(chat, bot):
    refusal = await set_up(chat, review=chat.general, watched=[chat.general])
    await showing(refusal, "open to everyone")
    assert not await watched(chat, bot)


async def test_a_private_channel_is_watched_only_once_confirmed(chat, bot):
    staff, board = [await chat.add_channel(name, private=True) for name in ("staff", "board")]
    saved = await set_up(chat, watched=[chat.general, staff, board])
    await showing(saved, "Reviewers will see its flagged posts")
    await chat.post(chat.admin, staff, STRIDENT)
    assert not await bot.counts()

    confirmed = await chat.click(chat.admin, "Watch #staff", on=saved)
    await showing(confirmed, settings_wording.SETUP_SAVED)
    assert "Watch #staff" not in confirmed.buttons()
    await showing(await chat.click(chat.admin, settings_wording.WATCH_NONE, on=confirmed), "saved")
    assert await watched(chat, bot) == {chat.id_of(chat.general), chat.id_of(staff)}

    again = await set_up(chat)
    assert settings_wording.NOT_WATCHED_YET not in await showing(
        again, settings_wording.SETUP_SAVED
    )
    await chat.post(chat.admin, staff, STRIDENT)
    await showing(chat.cards, STRIDENT)


@on_slack
async def test_channels_that_the_bot_must_be_invited_to_are_named(chat):
    closed = chat.slack.add_channel("closed", private=True, has_bot=False)
    await showing(await set_up(chat, review=closed), settings_wording.SETUP_NOT_SAVED)

    saved = await set_up(chat, watched=[closed])
    await showing(await chat.click(chat.admin, f"Watch {closed}", on=saved), "closed to me")


@on_slack
async def test_a_channel_that_becomes_shared_is_off_until_chosen_again(chat, bot):
    await showing(await set_up(chat, watched=[chat.general]), settings_wording.SETUP_SAVED)
    chat.slack.workspace.channels[chat.general].info["is_ext_shared"] = True
    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    assert await bot.counts() == {"skipped": 1}
    await showing(await chat.command(chat.admin, "status"), "is now shared")

    saved = await set_up(chat)
    await showing(saved, "shared with another organisation")
    assert not await watched(chat, bot)
    await showing(
        await chat.click(chat.admin, "Watch #general", on=saved), settings_wording.SETUP_SAVED
    )
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, STRIDENT)


async def test_a_list_too_long_for_a_picker_is_never_cut_short(chat, bot):
    channels = [await chat.add_channel(f"room-{number}") for number in range(27)]
    ids = {chat.id_of(channel) for channel in channels}
    opened_early = await chat.open_form(chat.admin, "setup")
    await bot.database.write(set_channels, chat.community, chat.id_of(chat.review), ids)
    saved = await chat.submit(chat.admin, opened_early, review=chat.review, watched=[chat.other])
    await showing(saved, settings_wording.SETUP_CONFLICT)

    saved = await set_up(chat, watched_add=[chat.general], watched_remove=[channels[0]])
    await showing(saved, settings_wording.SETUP_SAVED)
    assert await watched(chat, bot) == {*ids, chat.id_of(chat.general)} - {chat.id_of(channels[0])}


async def test_the_notice_is_posted_once_and_its_button_opts_in(chat, bot):
    for _ in range(2):
        saved = await set_up(chat, watched=[chat.general])
        form = await chat.click_for_form(chat.admin, settings_wording.POST_NOTICE, on=saved)
        posted = await chat.submit(chat.admin, form, channels=[chat.general, chat.other])
        assert settings_wording.NOTICE_UNWATCHED in await showing(posted, "Please pin it")
    notices = chat.posts(chat.general)
    assert not chat.posts(chat.other)()

    answer = await chat.click(chat.alice, wording.OPT_IN, on=notices)
    await showing(answer, privacy_wording.MESSAGES_ON)
    assert await bot.database.read(members.opt_in, chat.community, chat.id_of(chat.alice)) == "in"
    [notice] = notices()
    assert settings_wording.NOTICE_TITLE in notice


async def test_help_lists_every_command(chat, bot):
    text = await showing(await chat.command(chat.alice, "help"), "/neutralize")
    assert all(f"/polquad {spec.name}" in text for spec in bot.subcommands)
