import pytest

from bot import wording
from bot.features.review import wording as review_wording
from core.compass import Quadrant
from tests.support.chats import showing
from tests.support.provider import REFUSAL, http_error
from tests.support.samples import (
    ABUSIVE,
    CHAT,
    CIVIL,
    OPINION,
    REWRITE,
    STRIDENT,
    STRIDENT_LEFT,
    eventually,
    stored_bytes,
)

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


async def test_a_flag_is_shown_at_once_and_gains_its_rewrite(chat, bot, llm, hold):
    writing = hold(lambda request: request.kind == "write")
    post = await chat.post(chat.alice, chat.general, STRIDENT)
    card = await showing(chat.cards, review_wording.REWRITE_WAITING)
    for expected in (STRIDENT, "alice", wording.OPEN_POST, "9.5"):
        assert expected in card
    assert "Authoritarian Right" not in card

    await chat.redeliver(post)
    writing.set()
    card = await showing(chat.cards, REWRITE)
    assert wording.REWRITTEN in card and OPINION not in card
    more = await chat.click(chat.admin, review_wording.MORE)
    opinions = await chat.click(chat.admin, review_wording.PERSPECTIVES, on=more)
    perspectives = await showing(opinions, OPINION)
    assert all(quadrant.label in perspectives for quadrant in Quadrant)

    await chat.redeliver(post)
    await bot.idle()
    [case] = await bot.cases()
    assert len(chat.cards()) == 1
    assert (case.status, case.rewrite_state, case.model) == ("open", "rewritten", llm.model)
    assert case.prompt_version and len(case.result.attempts) == 1
    assert (case.calls, case.input_tokens) == (len(llm.requests), 100 * len(llm.requests))


async def test_other_posts_leave_only_counts(chat, bot, llm, home):
    await chat.post(chat.alice, chat.general, CHAT)
    await chat.post_as_bot(chat.general, STRIDENT)
    assert not llm.requests
    await chat.post(chat.alice, chat.general, CIVIL)
    await bot.idle()
    assert await bot.counts() == {"screened": 1, "skipped": 1, "scored": 1}
    assert chat.cards() == []

    await bot.database.flush_log()
    stored = stored_bytes(home)
    for private in (CHAT, CIVIL, STRIDENT, chat.id_of(chat.alice)):
        assert private.encode() not in stored


async def test_abuse_gets_a_card_and_no_rewrite(chat, bot, llm):
    await chat.post(chat.alice, chat.general, ABUSIVE)
    await showing(chat.cards, "Case 1: abusive post")
    await bot.idle()
    assert {request.kind for request in llm.requests} == {"score"}


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_reply_is_scored_with_the_post_that_it_answers(chat, bot, llm):
    question = await chat.post(chat.admin, chat.general, CHAT)
    await chat.post(chat.alice, chat.general, CIVIL, reply_to=question)
    await bot.idle()
    assert CHAT in llm.requests[-1].text and llm.requests[-1].post == CIVIL


async def test_edits_and_deletion_change_the_same_card(chat, bot, hold):
    first_rewrite = hold(lambda request: request.kind == "write" and "traitors" in request.text)
    post = await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, STRIDENT)

    await chat.edit(chat.alice, post, CHAT)
    await showing(chat.cards, review_wording.POST_CLEARED)
    first_rewrite.set()
    await chat.edit(chat.alice, post, STRIDENT_LEFT)
    card = await showing(chat.cards, REWRITE)
    assert STRIDENT_LEFT in card

    await chat.delete(chat.alice, post)
    await showing(chat.cards, review_wording.POST_DELETED)
    [case] = await bot.cases()
    assert (case.revision, case.result.original.position.x, len(chat.cards())) == (3, -9, 1)
    assert await bot.counts() == {"flagged": 1}


async def test_a_restart_finishes_interrupted_work(chat, bot, llm, hold, home):
    writing = hold(lambda request: request.kind == "write")
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, review_wording.REWRITE_WAITING)
    await eventually(lambda: any(request.kind == "write" for request in llm.requests))
    assert not any(b"traitors" in path.read_bytes() for path in home.glob("jobs.db*"))
    await bot.restart()
    writing.set()
    await showing(chat.cards, REWRITE)
    assert len(chat.cards()) == 1


@on_slack
async def test_a_failed_rewrite_leaves_the_flag(chat, bot, llm, monkeypatch):
    monkeypatch.setattr("adapters.models.hosted.model._backoff", lambda _: 0)
    llm.fault = lambda request: (
        REFUSAL if request.kind == "write" or CIVIL in request.text else None
    )
    await chat.post(chat.alice, chat.general, CIVIL)
    await chat.post(chat.alice, chat.general, STRIDENT)
    assert STRIDENT in await showing(chat.cards, review_wording.REWRITE_FAILED)
    await bot.idle()
    assert await bot.counts() == {"flagged": 1, "failed": 1}


@on_slack
async def test_a_provider_fault_delays_work_without_failing_it(chat, bot, llm, caplog):
    llm.fault = http_error(401)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await eventually(lambda: len(llm.requests) >= 2)
    assert await bot.counts() == {"waiting": 1}
    llm.fault = None
    await showing(chat.cards, REWRITE)
    assert "pauses" in caplog.text and "traitors" not in caplog.text


@on_slack
@pytest.mark.parametrize("fault", ["lost_answer", "outage"])
async def test_an_uncertain_send_ends_in_one_card(chat, bot, fault):
    chat.slack.fail_next("chat.postMessage", fault)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, REWRITE)
    await bot.idle()
    assert len(chat.cards()) == 1 and "conversations.history" in chat.slack.calls


@on_slack
async def test_a_refused_card_waits_and_is_sent_after_a_new_setup(chat, bot):
    chat.slack.workspace.channels[chat.review].has_bot = False
    await chat.post(chat.alice, chat.general, ABUSIVE)
    await bot.idle()
    assert chat.slack.calls.count("chat.postMessage") == 1

    chat.review = chat.slack.add_channel("new-review", private=True)
    await chat.submit(chat.admin, await chat.open_form(chat.admin, "setup"), review=chat.review)
    await showing(chat.cards, ABUSIVE)
