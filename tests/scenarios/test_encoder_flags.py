"""The default calculator in the running bot."""

import pytest

from core.scoring.trained_calculator import CalculatorMode
from storage.tables import Outcome, PostState
from tests.support.provider import http_error
from tests.support.samples import (
    CHAT,
    CIVIL,
    REWRITE,
    STRIDENT,
    THREAT,
    eventually,
    stored_bytes,
)

pytestmark = [pytest.mark.shipped, pytest.mark.usefixtures("watching")]

QUESTION = "What do you think of the Democratic party's voters?"
SNEER = "They are a bunch of brainless clowns."


async def test_a_flag_and_its_rewrite_need_no_scoring_call(chat, bot, llm):
    for text in (CHAT, CIVIL, STRIDENT):
        await chat.post(chat.alice, chat.general, text)
    await eventually(lambda: any(REWRITE in card for card in chat.cards()))
    counts = await bot.counts()
    assert [counts[each] for each in (Outcome.SCREENED, Outcome.SCORED, Outcome.FLAGGED)] == [1] * 3
    assert "score" not in {request.kind for request in llm.requests}


async def test_cards_come_through_an_outage_and_past_posts_that_wait_for_it(chat, bot, llm):
    llm.fault = http_error(503, retry_after=0)
    for number in range(3):
        await chat.post(chat.alice, chat.general, f"明天下午{number}点开会")
    await eventually(lambda: any("resume by themselves" in card for card in chat.cards()))
    for text in (STRIDENT, THREAT):
        await chat.post(chat.alice, chat.general, text)
        await eventually(lambda text=text: any(text in card for card in chat.cards()))
    assert [case.score.threat for case in await bot.cases()] == [False, True]
    assert (await bot.counts())[Outcome.WAITING] == 3


async def test_an_edit_clears_its_case_without_the_model(chat, bot, llm):
    llm.fault = http_error(503, retry_after=0)
    post = await chat.post(chat.alice, chat.general, STRIDENT)
    await eventually(bot.cases)
    await chat.edit(chat.alice, post, CHAT)

    async def is_cleared():
        return (await bot.cases())[0].post_state is PostState.CLEARED

    await eventually(is_cleared)


async def test_a_post_is_read_after_the_one_before_it_which_is_never_stored(chat, bot, home):
    await chat.post(chat.admin, chat.general, QUESTION)
    await chat.post(chat.alice, chat.general, SNEER)
    [case] = await eventually(bot.cases)
    await bot.idle()
    assert (case.text, case.reply_to_text) == (SNEER, None)
    assert b"Democratic party" not in stored_bytes(home)


async def test_a_reply_keeps_the_post_that_it_answers(chat, bot):
    question = await chat.post(chat.admin, chat.general, QUESTION)
    await chat.post(chat.alice, chat.general, SNEER, reply_to=question)
    [case] = await eventually(bot.cases)
    assert (case.reply_to_text, case.reply_to_author_id) == (QUESTION, chat.id_of(chat.admin))


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_the_model_sees_a_threads_root_and_its_last_reply(chat, bot, llm):
    await bot.restart(calculator=CalculatorMode.MODEL)
    root = await chat.post(chat.alice, chat.general, "The minister wants lunch vouchers.")
    await chat.post(chat.admin, chat.general, "What about the lunch lobby?", reply_to=root)
    await chat.post(chat.alice, chat.general, SNEER, reply_to=root)
    asked = await eventually(lambda: [each.text for each in llm.requests if SNEER in each.text])
    assert "vouchers" in asked[0] and "lunch lobby" in asked[0]
