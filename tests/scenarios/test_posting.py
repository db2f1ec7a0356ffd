from datetime import timedelta

import pytest

from bot.features.neutralize import routes, wording
from bot.features.neutralize.routes import POSTS as POST_LIMIT
from storage.tables import PostingState
from tests.support.chats import show_the_filters, showing
from tests.support.desk import choose
from tests.support.provider import http_error
from tests.support.samples import ABUSIVE, CHAT, CIVIL, REWRITE, STRIDENT, STRIDENT_LEFT

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


async def edited(chat, answer, text):
    form = await chat.click_for_form(chat.alice, "Edit", on=answer)
    preview = await chat.submit(chat.alice, form, text=text)
    await showing(preview, text)
    return preview


async def posting(chat, answer, state):
    replies = await chat.click(chat.alice, "Post", on=answer)
    await showing(replies, wording.POSTINGS[state])
    return replies


@pytest.mark.shipped
async def test_a_rewrite_is_posted_for_its_member_once(chat, bot):
    answer = await chat.neutralize(chat.alice, STRIDENT)
    first_card = await answer.with_button("Post")
    same_answer = await chat.command(chat.alice, "last")
    await showing(same_answer, REWRITE)
    assert (await posting(chat, same_answer, PostingState.POSTED)).buttons().keys() == {"Why?"}
    await showing(await chat.press(chat.alice, first_card, "Post"), "Posted.")
    await bot.idle()
    [post] = chat.posts(chat.general)()
    assert "Posted for alice" in post and REWRITE in post


@on_slack
async def test_a_rewrite_of_a_threads_first_post_goes_to_the_thread(chat, bot):
    first = await chat.post(chat.alice, chat.general, STRIDENT)
    await chat.post(chat.admin, chat.general, CHAT, reply_to=first)
    answer = await chat.message_action(chat.alice, first, "neutralize")
    await posting(chat, answer, PostingState.POSTED)
    assert [it.payload["thread_ts"] for it in chat.posts(chat.general).messages()] == [first.ts]


async def test_an_edit_is_rescored_before_it_is_posted(chat, bot):
    await show_the_filters(chat)
    answer = await chat.neutralize(chat.alice, STRIDENT)
    for text in (STRIDENT_LEFT, ABUSIVE):
        answer = await posting(chat, await edited(chat, answer, text), PostingState.FLAGGED)
    assert chat.posts(chat.general)() == []

    stale = await answer.with_button("Post")
    await edited(chat, await chat.command(chat.alice, "last"), f"{CIVIL} @everyone")
    current = await chat.press(chat.alice, stale, "Post")
    await showing(current, wording.DRAFT_CHANGED)
    assert chat.posts(chat.general)() == []
    await posting(chat, current, PostingState.POSTED)
    assert CIVIL in chat.posts(chat.general)()[0]


async def test_a_member_who_may_no_longer_write_cannot_post(chat, bot):
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, REWRITE)
    if chat.name == "slack":
        chat.slack.workspace.channels[chat.general].member_ids = {chat.admin}
    else:
        with chat.sim.env.time_context():
            guild = chat.sim.client.get_guild(chat.sim.guild.id)
            await (await guild.fetch_member(chat.alice.id)).timeout(timedelta(hours=1))
    await posting(chat, answer, PostingState.FORBIDDEN)
    assert chat.posts(chat.general)() == []


@on_slack
async def test_unchecked_text_is_not_posted_and_an_uncertain_post_is_not_repeated(chat, bot, llm):
    preview = await edited(chat, await chat.neutralize(chat.alice, STRIDENT), CIVIL)
    llm.fault = http_error(401)
    again = await posting(chat, preview, PostingState.UNCHECKED)
    llm.fault = None
    await bot.idle()
    assert chat.posts(chat.general)() == []

    chat.slack.fail_next("chat.postMessage", "lost_answer")
    await posting(chat, again, PostingState.UNCERTAIN)
    await bot.restart()
    await bot.idle()
    assert len(chat.posts(chat.general)()) == 1


async def test_each_member_has_a_rate_limit(chat, bot):
    for _ in range(routes.REWRITES.uses):
        await showing(await chat.neutralize(chat.alice, CHAT), "Not political")
    await showing(await chat.neutralize(chat.alice, CHAT), "reached the limit")
    await showing(await chat.neutralize(chat.admin, CHAT), "Not political")


async def test_post_has_a_rate_limit_that_failures_use_up(chat, bot):
    answer = await edited(chat, await chat.neutralize(chat.alice, STRIDENT), STRIDENT_LEFT)
    for _ in range(POST_LIMIT.uses):
        answer = await posting(chat, answer, PostingState.FLAGGED)
        await bot.idle()
    answer = await edited(chat, answer, CIVIL)
    await showing(await chat.click(chat.alice, "Post", on=answer), "reached the limit")
    await bot.idle()
    assert chat.posts(chat.general)() == []


@pytest.mark.usefixtures("watching")
@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_thread_has_its_channels_threshold(chat, bot):
    await choose(chat, bot, channel=chat.general, threshold=3)
    start = await chat.post(chat.alice, chat.general, CHAT)
    await chat.sim.client.get_channel(chat.general.id).create_thread(name="topic", message=start)
    [thread] = chat.general.threads
    post = await chat.post(chat.alice, thread, STRIDENT)
    answer = await chat.message_action(chat.alice, post, "neutralize", channel=thread)
    await posting(chat, await edited(chat, answer, CIVIL), PostingState.FLAGGED)


@pytest.mark.shipped
async def test_with_no_rewrite_the_member_sees_what_to_change_and_edits(chat, bot, llm):
    await show_the_filters(chat)
    await bot.restart(calculator="encoder")
    llm.rewrite = lambda asked: "Those socialist traitors are idiots."
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, wording.TO_CHANGE)
    assert set(answer.buttons()) == {wording.EDIT, wording.ASK_WHY}
    await posting(chat, await edited(chat, answer, CIVIL), PostingState.POSTED)
    assert CIVIL in chat.posts(chat.general)()[0]
