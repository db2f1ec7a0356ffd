import asyncio

import pytest

from bot import wording
from bot.features.review import wording as review_wording
from storage.communities import audit
from tests.support.chats import showing
from tests.support.desk import age, choose, click, dismiss, fill_in, flag
from tests.support.provider import http_error
from tests.support.samples import ABUSIVE, CHAT, CIVIL, REWRITE, STRIDENT, STRIDENT_LEFT, eventually

pytestmark = pytest.mark.usefixtures("watching")


async def logged(chat, bot):
    entries = await bot.database.read(audit.latest, chat.community, 20)
    return [(entry.action, entry.actor_name, entry.detail) for entry in reversed(entries)]


@pytest.mark.shipped
async def test_a_case_is_confirmed_reopened_and_dismissed_across_a_restart(chat, bot):
    question = await chat.post(chat.admin, chat.general, CHAT)
    await chat.post(chat.alice, chat.general, STRIDENT, reply_to=question)
    card = await showing(chat.cards, REWRITE)
    assert CHAT in card and review_wording.CONFIRM_HINT in card

    await bot.restart()
    await showing(await chat.click(chat.admin, "Confirm"), "only records your verdict")
    await showing(chat.cards, "Confirmed by admin")
    assert not {"Confirm", "Dismiss"} & chat.cards.buttons().keys()
    await chat.click(chat.admin, "Reopen")
    await showing(await dismiss(chat), "Case 1 is dismissed")
    await fill_in(chat, "Give a reason", reason="quotation")
    await showing(chat.cards, "Dismissed by admin: quotation")

    [case] = await bot.cases()
    assert (case.status, case.dismiss_reason, len(chat.cards())) == ("dismissed", "quotation", 1)
    assert case.decided_at and case.reply_to_author_id == chat.id_of(chat.admin)
    assert await logged(chat, bot) == [
        ("confirmed", "admin", None),
        ("reopened", "admin", None),
        ("dismissed", "admin", None),
        ("gave a reason", "admin", "quotation"),
    ]


async def test_the_slower_of_two_moderators_is_told(chat, bot):
    bob = await chat.add_member("bob", sees_review=True)
    await flag(chat, bot, ABUSIVE)
    opened = await chat.click(
        bob, "Case 1", on=await chat.command(bob, "queue", channel=chat.review)
    )
    await opened.with_button("Dismiss")
    await showing(await chat.click(chat.admin, "Confirm"), "is confirmed")
    refusal = await showing(await chat.click(bob, "Dismiss", on=opened), "already decided")
    assert "Confirmed by admin" in refusal
    assert await logged(chat, bot) == [("confirmed", "admin", None)]


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_of_many_clicks_at_once_one_wins(chat, bot):
    moderators = [await chat.add_member(f"moderator{number}") for number in range(4)]
    await flag(chat, bot, ABUSIVE)
    card = await chat.cards.with_button("Confirm")
    with chat.slack.holding("chat.update"):
        views = await asyncio.gather(*(chat.press(one, card, "Confirm") for one in moderators))
    answers = [await showing(view, "Case 1 is") for view in views]
    assert sum("already decided" in answer for answer in answers) == 3
    assert len(await logged(chat, bot)) == 1


async def test_rewrite_again_replaces_the_rewrite(chat, bot, llm):
    await flag(chat, bot)
    llm.rewrite = second = "I think that the government's taxes are harming the country."
    await showing(await click(chat, "Rewrite again"), "on its way")
    assert REWRITE not in await showing(chat.cards, second)


async def test_the_queue_pages_worst_first_and_drops_fixed_and_deleted_posts(chat, bot, llm):
    llm.scores = {f"rank{n}": (7 + n / 4, 0) for n in range(1, 7)} | llm.scores
    posts = [await flag(chat, bot, f"The government is rank{n}") for n in range(1, 7)]
    await flag(chat, bot, ABUSIVE)

    first = await chat.command(chat.admin, "queue")
    await showing(first, "Open cases: 7")
    assert list(first.buttons()) == [*(f"Case {n}" for n in (7, 6, 5, 4, 3)), "Next"]
    second = await chat.click(chat.admin, "Next", on=first)
    await showing(second, "Page 2 of 2")
    opened = await chat.click(chat.admin, "Case 2", on=second)
    await showing(await chat.click(chat.admin, "Confirm", on=opened), "Case 2 is confirmed")

    await chat.edit(chat.alice, posts[5], CIVIL)
    await chat.delete(chat.alice, posts[4])
    await bot.idle()
    await showing(await chat.command(chat.admin, "queue"), "Open cases: 4")
    for change in (review_wording.POST_CLEARED, review_wording.POST_DELETED):
        await showing(await chat.click(chat.admin, "Confirm", containing=change), "is confirmed")


async def test_a_dismissal_does_not_cover_a_later_edit(chat, bot):
    post = await flag(chat, bot)
    await showing(await dismiss(chat), "is dismissed")
    await chat.edit(chat.alice, post, STRIDENT_LEFT)
    await chat.cards.with_button("Confirm", STRIDENT_LEFT)
    assert (await logged(chat, bot))[-1] == ("reopened", None, "the post was edited")


async def test_an_undecided_case_lapses_and_can_still_be_decided(chat, bot):
    await choose(chat, bot, lapse_hours=10)
    await flag(chat, bot)
    await age(chat, bot, 1, hours=9)
    await bot.idle()
    assert (await bot.cases())[0].status == "open"

    await age(chat, bot, 1, days=20)
    await showing(chat.cards, review_wording.LAPSED)
    await showing(await chat.command(chat.admin, "queue"), review_wording.QUEUE_EMPTY)
    await showing(await chat.click(chat.admin, "Confirm"), "is confirmed")
    await chat.click(chat.admin, "Reopen", containing="Confirmed by")
    await showing(chat.cards, "flagged post")
    await bot.idle()
    assert (await bot.cases())[0].status == "open"


async def test_a_channels_threshold_and_hidden_positions_are_honoured(chat, bot):
    await choose(chat, bot, hide_positions=True)
    await choose(chat, bot, channel=chat.general, threshold=3.0)
    post = await flag(chat, bot, CIVIL)
    queue = await chat.command(chat.admin, "queue")
    seen = [
        await showing(chat.cards, CIVIL),
        await showing(queue, CIVIL),
        await showing(await chat.click(chat.admin, "Case 1", on=queue), "alice"),
        await showing(await chat.message_action(chat.admin, post, "neutralize"), wording.BEFORE),
    ]
    assert all("4.0" in text and "Right" not in text and "(x" not in text for text in seen)


async def test_a_member_sends_in_a_post_whatever_its_score(chat, bot):
    await choose(chat, bot, mode="nudge")
    post = await flag(chat, bot, CIVIL)
    bob = await chat.add_member("bob")
    for _ in range(5):
        await showing(await chat.message_action(bob, post, "report"), "moderators have this post")
    await showing(await chat.message_action(bob, post, "report"), "reached the limit")
    await bot.idle()
    [card], [case] = chat.cards(), await bot.cases()
    assert (
        review_wording.REPORTED in card and "4.0" in card and "alice" in card and "bob" not in card
    )
    assert (case.origin, case.suggestion_state) == ("report", None)

    await showing(await dismiss(chat), "is dismissed")
    await showing(await chat.message_action(chat.admin, post, "report"), "have this post")
    assert (await bot.cases())[0].status == "dismissed"


async def test_a_report_is_shown_while_the_model_is_down(chat, bot, llm):
    post = await chat.post(chat.alice, chat.general, CHAT)
    llm.fault = http_error(401)
    await chat.message_action(chat.admin, post, "report")
    assert review_wording.NOT_SCORED in await showing(chat.cards, review_wording.SCORE_WAITING)
    llm.fault = None
    await eventually(lambda: review_wording.NOT_SCORED not in chat.cards()[0])


async def test_an_unwatched_private_channel_cannot_be_reported_from(chat, bot):
    closed = await chat.add_channel("closed", private=True)
    post = await chat.post(chat.admin, closed, STRIDENT)
    refusal = await chat.message_action(chat.admin, post, "report", channel=closed)
    await showing(refusal, "only from public or watched channels")
    assert await bot.cases() == []


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_forward_is_read_and_a_pin_is_not_an_edit(chat, bot):
    forward = await chat.alice.forward(
        await chat.post(chat.admin, chat.other, ABUSIVE), chat.general
    )
    await showing(chat.cards, ABUSIVE)
    await chat.sim.client.get_channel(chat.general.id).get_partial_message(forward.id).pin()
    await chat.sim.env.settle()
    await bot.idle()
    assert [case.revision for case in await bot.cases()] == [1]


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_private_thread_in_an_unwatched_channel_cannot_be_reported_from(chat, bot):
    private = await chat.sim.client.get_channel(chat.other.id).create_thread(name="private")
    await private.add_user(chat.admin)
    [thread] = chat.other.threads
    post = await chat.post(chat.admin, thread, STRIDENT)
    refusal = await chat.message_action(chat.admin, post, "report", channel=thread)
    await showing(refusal, "only from public or watched channels")


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_a_channel_that_has_become_shared_cannot_be_reported_from(chat, bot):
    post = await chat.post(chat.alice, chat.general, CHAT)
    chat.slack.workspace.channels[chat.general].info["is_ext_shared"] = True
    refusal = await chat.message_action(chat.admin, post, "report")
    await showing(refusal, "only from public or watched channels")
