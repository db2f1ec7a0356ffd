import pytest

from bot.features.neutralize import wording as neutralize_wording
from bot.features.review import wording as review_wording
from bot.features.settings.notices import ENDED_TITLES, TITLES
from core.scoring.calculator import ANCHOR
from storage.tables import Topic
from tests.support.chats import showing
from tests.support.limits import counted, notices_in, on_slack
from tests.support.provider import BROKEN_JSON, http_error
from tests.support.samples import CIVIL, REWRITE, STRIDENT, STRIDENT_LEFT, eventually

pytestmark = pytest.mark.usefixtures("watching")
OUT, BACK = TITLES[Topic.PROVIDER], ENDED_TITLES[Topic.PROVIDER]


async def test_an_outage_is_one_card_through_a_restart_and_a_relapse(chat, bot, llm):
    llm.fault = http_error(401)
    await chat.post(chat.alice, chat.general, STRIDENT)
    assert "no valid API key" in await showing(chat.cards, OUT)
    await showing(await chat.command(chat.admin, "status"), "no valid API key")

    await bot.restart()
    asked = len(llm.requests)
    await eventually(lambda: len(llm.requests) >= asked + 3)
    llm.fault = None
    await showing(chat.cards, BACK)
    await showing(chat.cards, REWRITE)
    await bot.idle()

    llm.fault = http_error(401)
    await chat.post(chat.alice, chat.general, CIVIL)
    await showing(chat.cards, OUT)
    llm.fault = None
    await counted(bot, chat.community, flagged=1, scored=1)
    await bot.idle()
    [notice] = notices_in(chat.cards(), Topic.PROVIDER)
    assert BACK in notice


@on_slack
async def test_an_outage_that_ends_while_the_bot_is_stopped_is_closed(chat, bot, llm):
    chat.slack.fail_next("chat.postMessage", "lost_answer")
    llm.fault = BROKEN_JSON
    post = await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, OUT)
    await chat.delete(chat.alice, post)
    await bot.stop()
    llm.fault = None
    llm.requests.clear()
    await bot.start(chat)
    await showing(chat.cards, BACK)
    assert len(chat.cards()) == 1
    assert {request.post for request in llm.requests} == {ANCHOR}


@on_slack
@pytest.mark.parametrize("status", [400, 500])
async def test_a_text_that_always_draws_a_fault_fails_alone(chat, bot, llm, status):
    def is_poison(request):
        return CIVIL in request.text or (request.kind == "write" and "crooks" in request.text)

    llm.fault = lambda request: http_error(status) if is_poison(request) else None
    await bot.restart(concurrency=1)
    for text in (CIVIL, STRIDENT_LEFT, STRIDENT):
        await chat.post(chat.alice, chat.general, text)
    await showing(chat.cards, REWRITE)
    assert STRIDENT_LEFT in await showing(chat.cards, review_wording.REWRITE_FAILED)
    await showing(await chat.neutralize(chat.alice, CIVIL), neutralize_wording.REQUEST_FAILED)
    await counted(bot, chat.community, flagged=2, failed=1)
    assert not notices_in(chat.cards(), Topic.PROVIDER)


@on_slack
async def test_a_text_that_always_draws_a_429_waits_alone_and_never_fails(chat, bot, llm):
    llm.fault = lambda request: http_error(429) if CIVIL in request.text else None
    await chat.post(chat.alice, chat.general, CIVIL)
    await eventually(lambda: sum(CIVIL in request.text for request in llm.requests) > 9)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, REWRITE)
    assert await bot.counts() == {"flagged": 1, "waiting": 1}
    assert not notices_in(chat.cards(), Topic.PROVIDER)


@on_slack
@pytest.mark.parametrize(
    ("name", "recorded"),
    [("openai/spare", "openai/spare"), ("openai/loopback", "openai/loopback (fallback)")],
)
async def test_the_fallback_scores_on_its_own_scale_until_the_first_is_back(
    chat, bot, llm, spare, name, recorded
):
    await bot.restart(fallback_model=name, fallback_api_base=spare.url)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, REWRITE)
    assert not spare.requests

    llm.fault = http_error(503)
    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    assert f"{recorded} is doing its work" in await showing(chat.cards, OUT)
    # The first model has this text in its cache, at (9, 3).
    await showing(await chat.neutralize(chat.alice, STRIDENT), "x +8.0, y +0.0")
    await counted(bot, chat.community, flagged=2)

    llm.fault = None
    await showing(chat.cards, BACK)
    await chat.post(chat.alice, chat.general, f"{STRIDENT} Again!")
    await bot.idle()
    scored = [(case.model, case.x) for case in await bot.cases()]
    assert scored == [(llm.model, 9), (recorded, -8), (llm.model, 9)]
    assert len(notices_in(chat.cards(), Topic.PROVIDER)) == 1


@on_slack
async def test_a_rewrite_that_changes_model_starts_over_on_the_new_scale(chat, bot, llm, spare):
    await bot.restart(fallback_model="openai/spare", fallback_api_base=spare.url)

    def fails_from_the_first_rewrite_on(request):
        if request.kind == "choose":
            llm.fault = http_error(401)
        return http_error(401) if request.kind == "choose" else None

    llm.fault = fails_from_the_first_rewrite_on
    await chat.post(chat.alice, chat.general, STRIDENT)
    card = await showing(chat.cards, REWRITE)
    [case] = await bot.cases()
    assert (case.model, case.x, case.result.original.position.x) == (llm.model, 9, 8)
    assert review_wording.OTHER_MODEL.format(model="openai/spare") in card
    assert case.result.best.score.position.x == 0.5 and case.rewrite_x is None


@on_slack
async def test_work_waits_while_both_are_out_and_takes_the_first_to_return(chat, bot, llm, spare):
    await bot.restart(fallback_model="openai/spare", fallback_api_base=spare.url)
    llm.fault, spare.fault = http_error(500), http_error(404)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, "POLQUAD_FALLBACK_MODEL")
    replies = await chat.neutralize(chat.alice, STRIDENT_LEFT)
    await showing(replies, neutralize_wording.DELAYED)
    assert await bot.counts() == {"waiting": 1}
    spare.fault = None
    await showing(replies, REWRITE)
    await showing(chat.cards, REWRITE)
    assert len(notices_in(chat.cards(), Topic.PROVIDER)) == 1
