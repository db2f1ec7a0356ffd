"""A moderator's week, through nothing but what people can do in chat, on the shipped calculator."""

import pytest

from bot import wording
from bot.features.authors.wording import APPEALS
from bot.features.privacy import wording as privacy_wording
from bot.features.review.wording import CLOSED
from bot.features.settings import wording as settings_wording
from core.chat.policy import Page
from storage.tables import AppealState
from tests.support.chats import showing
from tests.support.samples import CHAT, REWRITE, STRIDENT, STRIDENT_LEFT, stored_bytes

EDITED = f"{STRIDENT} Wake up!"
SUGGESTION = "Perhaps say that these taxes seem unwise."


@pytest.mark.shipped
async def test_a_moderators_week(chat, bot, home):
    admin, alice = chat.admin, chat.alice
    mo, bob = await chat.add_member("morgan", sees_review=True), await chat.add_member("bob")

    # Set-up: channels, a notice, a moderator.
    form = await chat.open_form(admin, "setup")
    card = await chat.submit(admin, form, review=chat.review, watched=[chat.general])
    form = await chat.click_for_form(admin, settings_wording.POST_NOTICE, on=card)
    card = await chat.submit(admin, form, channels=[chat.general])
    card = await chat.click(admin, settings_wording.ALL_SETTINGS, on=card)
    form = await chat.click_for_form(admin, Page.MODERATORS, on=card)
    await showing(await chat.submit(admin, form, members=[mo]), "Admins, and 1 member")
    opted_in = await chat.click(alice, wording.OPT_IN, on=chat.posts(chat.general))
    await showing(opted_in, privacy_wording.MESSAGES_ON)

    # Two flags, and an edit that updates its case.
    await chat.post(bob, chat.general, CHAT)
    post = await chat.post(alice, chat.general, STRIDENT)
    await showing(chat.cards, REWRITE)
    await chat.post(bob, chat.general, STRIDENT_LEFT)
    await chat.edit(alice, post, EDITED)
    await showing(chat.cards, EDITED)
    await bot.idle()
    assert len(chat.cards()) == 2
    await showing(await chat.command(mo, "queue"), "Open cases: 2")

    # A decision, a suggestion and an appeal.
    await showing(await chat.click(mo, "Confirm", containing="Case 2"), "is confirmed")
    form = await chat.click_for_form(mo, "Send suggestion", containing="Case 1")
    await showing(await chat.submit(mo, form, text=SUGGESTION), "by direct message")
    directs = chat.directs(alice)
    await chat.click(alice, "This is wrong", on=directs, containing=SUGGESTION)
    await showing(chat.cards, "Case 1: appealed")

    # The old card still works after a restart.
    await bot.restart()
    await showing(await chat.click(mo, "Dismiss", containing="Case 1"), "is dismissed")
    await showing(directs, APPEALS[AppealState.UPHELD])
    log = await showing(await chat.command(mo, "audit"), settings_wording.AUDIT_TITLE)
    assert all(entry in log for entry in ("Confirmed", "Appealed", "Dismissed", "morgan"))
    preview = await showing(await chat.command(mo, "preview 10"), settings_wording.DISMISSED_CASES)
    assert preview.count("1 of 1 would not have been flagged") == 2

    # The report reads the same after an erasure. The notice is its fourth message.
    report = await showing(await chat.command(mo, "report all"), "2 of 4 messages were flagged")
    card = await chat.click(alice, privacy_wording.ERASE, on=await chat.command(alice, "privacy"))
    await showing(
        await chat.click(alice, privacy_wording.ERASE_NOW, on=card), privacy_wording.ERASED_TITLE
    )
    await bot.idle()
    assert CLOSED in chat.cards()[0] and STRIDENT_LEFT in chat.cards()[1]
    for words in ("traitors", SUGGESTION, "alice"):
        assert words.encode() not in stored_bytes(home)
        assert words not in "".join(chat.cards() + directs())
    assert await showing(await chat.command(mo, "report all"), "were flagged") == report
