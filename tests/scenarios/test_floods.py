import pytest

from storage.privacy import erase_member
from tests.support.chats import showing
from tests.support.desk import age, choose, click, fill_in, flag
from tests.support.samples import ABUSIVE, REWRITE, STRIDENT

pytestmark = pytest.mark.usefixtures("watching")


@pytest.mark.shipped
async def test_cards_past_the_hourly_cap_become_one_digest(chat, bot):
    await choose(chat, bot, cards_per_hour=2)
    for number in range(5):
        await flag(chat, bot, f"{STRIDENT} Take {number}.")
    *own, digest = chat.cards()
    assert len(own) == 2 and "Digest: 3 flagged posts" in digest and "Take 4" in digest

    listed = await chat.click(chat.admin, "Review one by one")
    await showing(listed, "Open cases on that card: 3")
    opened = await chat.click(chat.admin, "Case 3", on=listed)
    await showing(opened, "alice")
    await chat.click(chat.admin, "Confirm", on=opened)
    await showing(chat.cards, "Waiting for a decision: 2 of 3")

    form = await chat.click_for_form(chat.admin, "Dismiss all")
    await flag(chat, bot, f"{STRIDENT} Not yet seen.")
    await showing(await chat.submit(chat.admin, form, reason="other"), "Cases dismissed: 2")
    await showing(chat.cards, "Waiting for a decision: 1 of 4")
    statuses = [case.status for case in await bot.cases()]
    assert statuses == ["open", "open", "confirmed", "dismissed", "dismissed", "open"]

    await age(chat, bot, 1, minutes=61)
    await flag(chat, bot, f"{STRIDENT} An hour later.")
    assert "Case 7: flagged post" in chat.cards()[-1] and len(chat.cards()) == 4


async def test_copies_are_grouped_rewritten_once_and_dismissed_together(chat, bot):
    bob = await chat.add_member("bob")
    await flag(chat, bot)
    await flag(chat, bot, STRIDENT.upper().replace("TRAITORS", "traitors"), author=bob)
    await flag(chat, bot, f"{STRIDENT}  https://example.com/2", author=bob)
    first, digest = chat.cards()
    assert REWRITE in first and "3 copies" in digest and digest.count("traitors") == 1
    assert [case.rewrite for case in await bot.cases()] == [REWRITE, None, None]

    opened = await chat.click(chat.admin, "Case 2", on=await chat.command(chat.admin, "queue"))
    await showing(await click(chat, "Write a rewrite", on=opened), "on its way")
    await bot.idle()
    assert (await bot.cases())[1].rewrite == REWRITE

    await showing(await fill_in(chat, "Dismiss all", reason="civil"), "Cases dismissed: 3")
    await showing(chat.cards, "Case 1: dismissed")
    await showing(chat.cards, "Waiting for a decision: 0 of 3")
    assert chat.cards.buttons() == {}


async def test_erasure_takes_the_quotes_off_cards_and_digests(chat, bot):
    await flag(chat, bot, ABUSIVE)
    await flag(chat, bot, ABUSIVE)
    assert all("vermin" in card for card in chat.cards())
    await bot.database.write(erase_member, chat.community, chat.id_of(chat.alice))
    await bot.idle()
    closed, digest = chat.cards()
    assert "Case 1: closed" in closed
    assert not any(word in closed + digest for word in ("vermin", "alice"))


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_an_uncertain_send_ends_in_one_digest(chat, bot):
    await flag(chat, bot, ABUSIVE)
    chat.slack.fail_next("chat.postMessage", "lost_answer")
    await flag(chat, bot, ABUSIVE)
    await flag(chat, bot, ABUSIVE)
    assert len(chat.cards()) == 2 and "3 copies" in chat.cards()[1]
