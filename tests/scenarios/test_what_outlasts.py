"""What a case's end must leave, and what it must take with it."""

from datetime import timedelta

import pytest

from core.clock import now
from storage.privacy.expiry import expire
from tests.support.chats import showing
from tests.support.desk import age, choose, fill_in, flag
from tests.support.samples import ABUSIVE, THREAT, stored_bytes

pytestmark = [
    pytest.mark.usefixtures("watching"),
    pytest.mark.parametrize("chat", ["slack"], indirect=True),
]


async def report(chat, member, post, reason):
    asked = await chat.message_action(member, post, "report")
    await showing(await chat.click(member, reason, on=asked), "The moderators have")


async def test_a_late_sanction_leaves_time_to_appeal(chat, bot):
    await choose(chat, bot, actions=True)
    await flag(chat, bot, THREAT)
    await age(chat, bot, 1, days=40)
    await showing(await fill_in(chat, "Warn"), "was warned")
    await expire(bot.database, now() + timedelta(days=6))
    appeal = await chat.click(chat.alice, "This is wrong", on=chat.directs(chat.alice))
    await showing(appeal, "with the moderators")
    await expire(bot.database, now() + timedelta(days=8))
    assert (await bot.cases())[0].is_anonymous


async def test_no_reply_keeps_the_words_of_somebody_at_risk(chat, bot, home):
    post = await flag(chat, bot, "Enjoy lunch, everyone. Somebody feed my cat.")
    await report(chat, chat.admin, post, "Somebody at risk")
    await chat.post(await chat.add_member("rex"), chat.general, ABUSIVE, reply_to=post)
    await bot.idle()
    assert "my cat" in (await bot.cases())[1].reply_to_text
    await showing(await chat.click(chat.admin, "I have reached out"), "is closed")
    await expire(bot.database, now() + timedelta(minutes=11))
    await bot.idle()
    assert b"my cat" not in stored_bytes(home) and (await bot.cases())[1].text == ABUSIVE
