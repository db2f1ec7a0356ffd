import pytest

from bot import wording
from bot.features.neutralize import wording as neutralize_wording
from core.rewriting.result import Conclusion
from core.scoring.reasons import Reason
from tests.support.chats import showing
from tests.support.provider import HANG, REFUSAL, http_error
from tests.support.samples import (
    ABUSIVE,
    CHAT,
    OPINION,
    REWRITE,
    STRIDENT,
    eventually,
    is_opinion,
)

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


async def test_the_answer_is_private_and_kept_for_its_member_alone(chat, bot):
    answer = await showing(await chat.neutralize(chat.alice, STRIDENT), REWRITE)
    assert "Heat 9.5 of 14, Authoritarian Right (x +9.0, y +3.0)" in answer
    assert "Heat 0.5 of 14, Neutral (x +0.5, y +0.0)" in answer
    assert wording.REWRITTEN in answer and OPINION not in answer

    await showing(await chat.command(chat.alice, "last"), REWRITE)
    await showing(await chat.command(chat.admin, "last"), neutralize_wording.NO_REQUEST)
    assert chat.cards() == [] and await bot.cases() == []


async def test_the_message_action_offers_a_calmer_rewrite(chat, llm):
    llm.scores["harming"] = (3, 0)
    post = await chat.post(chat.admin, chat.general, STRIDENT)
    answer = await showing(await chat.message_action(chat.alice, post, "neutralize"), REWRITE)
    assert wording.REWRITTEN in answer


async def test_each_reason_for_no_rewrite_is_told_apart(chat, llm, monkeypatch):
    monkeypatch.setattr("adapters.models.hosted.model._backoff", lambda _: 0)
    llm.scores.update(harming=(10, 10), budget=(0.5, 0))
    llm.fault = lambda request: REFUSAL if "poison" in request.text else None
    for text, reason in [
        (CHAT, wording.NOT_POLITICAL),
        ("The budget is out today.", wording.NO_REWRITE[Conclusion.ALREADY_NEUTRAL]),
        (ABUSIVE, Reason.ABUSE.rule.wording.no_rewrite),
        (STRIDENT, wording.NO_REWRITE[Conclusion.NO_IMPROVEMENT]),
        ("poison", neutralize_wording.REQUEST_FAILED),
        ("https://example.com/only-a-link", neutralize_wording.NO_TEXT),
    ]:
        assert REWRITE not in await showing(await chat.neutralize(chat.alice, text), reason)


async def test_the_score_is_shown_before_the_rewrite_is_written(chat, llm):
    llm.fault = lambda request: HANG if request.kind == "write" else None
    shown = await showing(
        await chat.neutralize(chat.alice, STRIDENT), neutralize_wording.WOULD_BE_FLAGGED
    )
    assert "9.5" in shown


async def test_try_again_replaces_the_rewrite_or_else_keeps_it(chat, bot, llm):
    other = "The government's taxes are too high for our country."
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, neutralize_wording.CHANGED)
    stale = await answer.with_button("Post")

    answer = await chat.command(chat.alice, "last")
    answer = await chat.click(chat.alice, "Try again, stronger", on=answer)
    assert REWRITE in await showing(answer, neutralize_wording.NO_OTHER_WORDING)

    llm.rewrite = lambda request: OPINION if is_opinion(request) else other
    await showing(await chat.click(chat.alice, "Try again, lighter", on=answer), other)
    writes = [request for request in llm.requests if request.kind == "write"]
    assert "only the worst" in writes[-1].text
    await showing(await chat.press(chat.alice, stale, "Post"), neutralize_wording.DRAFT_CHANGED)
    await bot.idle()
    assert chat.posts(chat.general)() == []


async def test_a_bare_insult_gets_a_private_note(chat, llm):
    llm.rewrite = "NOTHING"
    answer = await chat.neutralize(chat.alice, "Socialist traitors!")
    await showing(answer, wording.NO_REWRITE[Conclusion.NO_POINT])


@on_slack
async def test_the_answer_survives_an_outage_within_the_reply_limit(chat, bot, llm):
    llm.fault = lambda request: http_error(401) if request.kind == "choose" else None
    replies = await chat.neutralize(chat.alice, STRIDENT)
    await showing(replies, neutralize_wording.DELAYED)
    await eventually(lambda: sum(request.kind == "choose" for request in llm.requests) >= 2)
    llm.fault = None
    await showing(replies, REWRITE)
    assert sum(len(reply.versions) for reply in chat.slack.replies(chat.alice)) == 5


@on_slack
async def test_last_has_the_answer_when_the_reply_has_expired(chat, bot, llm):
    llm.fault = http_error(401)
    replies = await chat.neutralize(chat.alice, STRIDENT)
    await showing(replies, neutralize_wording.DELAYED)
    chat.slack.skip_time(3600)
    llm.fault = None
    await bot.idle()
    assert not any(REWRITE in reply for reply in replies())
    await showing(await chat.command(chat.alice, "last"), REWRITE)


@on_slack
async def test_a_redelivered_command_is_answered_once(chat, bot):
    delivery = await chat.slack.command(chat.alice, chat.general, f"/neutralize {STRIDENT}")
    await chat.redeliver(delivery)
    await chat.slack.wait_for_reply(chat.alice, REWRITE)
    await bot.idle()
    texts = [reply.text for reply in chat.slack.replies(chat.alice)]
    assert sum(neutralize_wording.WORKING in text for text in texts) == 1
    assert sum(REWRITE in text for text in texts) == 1
