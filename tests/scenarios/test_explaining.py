import json
import re

import pytest

from bot.app.retry import retry_all
from bot.features.neutralize import wording as neutralize_wording
from bot.features.privacy import wording as privacy_wording
from bot.features.privacy.download import FILENAME
from bot.features.review import wording as review_wording
from core.scoring.reasons import Reason
from storage import cases
from storage.privacy import erase_member
from storage.tables import ExplanationState, RewriteState
from tests.support.chats import showing
from tests.support.desk import choose, flag, take_messages
from tests.support.provider import REFUSAL, http_error
from tests.support.samples import ABUSIVE, CHAT, REWRITE, STRIDENT, STRIDENT_LEFT, eventually
from tests.support.slack_server.reading import nodes

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

LINE = 'It insults ("traitors") and raises alarm ("destroy").'
PLAIN_FACT = "It reads as a report of something heated"


def is_explaining(request):
    return request.kind == "explain"


def highlights(chat, view):
    """The bold parts of the quotes in the newest message."""
    message = view.messages()[-1]
    if chat.name == "discord":
        [embed] = message.embeds
        markdown = "\n".join([embed.description or "", *(field.value for field in embed.fields)])
        quoted = "\n".join(line for line in markdown.splitlines() if line.startswith("> "))
        return re.findall(r"\*\*(.+?)\*\*", quoted)
    quotes = [node for node in nodes(message.payload) if node.get("type") == "rich_text_quote"]
    return [part["text"] for quote in quotes for part in quote["elements"] if "style" in part]


async def nudging(chat, bot):
    await choose(chat, bot, channel=chat.general, mode="nudge")
    await take_messages(chat, bot, chat.alice)
    return chat.directs(chat.alice)


async def test_the_card_comes_at_once_and_the_nudge_waits_for_the_line(chat, bot, hold):
    directs, explaining = await nudging(chat, bot), hold(is_explaining)
    await chat.post(chat.alice, chat.general, STRIDENT)
    assert review_wording.EXPLANATION_WAITING in await showing(chat.cards, REWRITE)
    assert (await bot.cases())[0].suggestion_state is None

    await bot.restart()
    explaining.set()
    await showing(directs, LINE)
    await showing(chat.cards, LINE)
    for view in (chat.cards, directs):
        assert len(view()) == 1 and highlights(chat, view) == ["traitors", "destroy"]


async def test_a_plain_fact_is_marked_and_not_nudged_until_an_edit_slants_it(chat, bot, llm):
    directs = await nudging(chat, bot)
    llm.explaining["checker"] = "fact"
    llm.scores["Friday"] = (9, 3)
    post = await flag(chat, bot, "The government votes on the tax on Friday.")
    [card] = chat.cards()
    assert all(part in card for part in (PLAIN_FACT, review_wording.NEVER_NUDGED, REWRITE))
    assert highlights(chat, chat.cards) == directs() == []
    await showing(await chat.command(chat.admin, "queue"), "plain fact")

    await chat.edit(chat.alice, post, STRIDENT_LEFT)
    await showing(directs, "accuses in charged terms")
    assert PLAIN_FACT not in await showing(chat.cards, "accuses in charged terms")
    assert highlights(chat, chat.cards) == ["Greedy", "crooks", "robbing"]


@on_slack
async def test_an_explanation_of_the_text_before_an_edit_is_discarded(chat, bot, llm, hold):
    first = hold(lambda request: request.agent == "checker" and "traitors" in request.text)
    post = await chat.post(chat.alice, chat.general, STRIDENT)
    await eventually(lambda: any(request.agent == "checker" for request in llm.requests))
    await chat.edit(chat.alice, post, CHAT)
    await showing(chat.cards, review_wording.POST_CLEARED)
    first.set()

    async def is_paid_for():
        return (await bot.cases())[0].calls >= len(llm.requests)

    await eventually(is_paid_for)
    assert (await bot.cases())[0].explanation is None


@pytest.mark.parametrize("fault", [REFUSAL, http_error(500, retry_after=0)], ids=["no", "500"])
async def test_a_failure_keeps_the_flag_and_the_rewrite_and_is_retried(chat, bot, llm, fault):
    directs = await nudging(chat, bot)
    llm.fault = lambda request: fault if is_explaining(request) else None
    await flag(chat, bot)
    [card] = chat.cards()
    assert all(part in card for part in (STRIDENT, REWRITE, review_wording.EXPLANATION_FAILED))
    assert directs() == []

    llm.fault = None
    if fault is REFUSAL:
        assert await retry_all(bot.settings, as_json=False)
    else:
        await chat.click(chat.admin, review_wording.REWRITE_AGAIN)
    await showing(chat.cards, LINE)
    await showing(directs, LINE)


async def test_disguised_phrases_are_highlighted_at_the_end_of_a_long_post(chat, bot, llm):
    llm.explaining["checker"] = lambda request: "opinion" if "traitors" in request.post else "fact"
    calm = " ".join(f"The government passed bill {number}." for number in range(40))
    await flag(chat, bot, f"{calm} The _tr\u0430itors_ will `destroy` us, @everyone!")
    card = await showing(chat.cards, LINE)
    assert highlights(chat, chat.cards) == ["tr\u0430itors", "destroy"]
    assert "bill 39." in card


async def test_abuse_gets_its_line_from_no_model(chat, bot, llm):
    await flag(chat, bot, ABUSIVE)
    await showing(chat.cards, Reason.ABUSE.rule.wording.why)
    assert not any(map(is_explaining, llm.requests))


@on_slack
async def test_an_older_or_deferred_case_is_explained_with_its_next_rewrite(chat, bot):
    await flag(chat, bot)

    def unexplain(session, state, rewrite_state):
        case = cases.get(session, chat.community, 1)
        case.explanation, case.explanation_state, case.rewrite_state = None, state, rewrite_state

    for state, rewrite_state, button in (
        (None, RewriteState.REWRITTEN, review_wording.REWRITE_AGAIN),
        (ExplanationState.WAITING, RewriteState.DEFERRED, review_wording.REWRITE_FIRST),
    ):
        await bot.database.write(unexplain, state, rewrite_state)
        await bot.idle()
        [card] = chat.cards()
        assert STRIDENT in card and LINE not in card
        assert (review_wording.EXPLANATION_ON_REQUEST in card) == bool(state)
        await chat.click(chat.admin, button)
        await showing(chat.cards, LINE)
        await bot.idle()


async def test_why_explains_an_answer_and_can_be_asked_again_after_a_failure(chat, bot, llm):
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, REWRITE)
    assert not any(map(is_explaining, llm.requests))

    llm.fault = lambda request: REFUSAL if is_explaining(request) else None
    failed = await chat.click(chat.alice, "Why?", on=answer)
    assert REWRITE in await showing(failed, neutralize_wording.UNEXPLAINED[ExplanationState.FAILED])

    llm.fault = None
    explained = await chat.click(chat.alice, "Why?", on=failed)
    assert REWRITE in await showing(explained, LINE)
    assert highlights(chat, explained) == ["traitors", "destroy"]
    assert list(explained.buttons()) == ["Edit", "Post", *neutralize_wording.TRY_AGAIN.values()]
    await showing(await chat.command(chat.alice, "last"), LINE)


@on_slack
async def test_why_stops_at_a_spent_budget(chat, bot, llm):
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, REWRITE)
    await bot.idle()
    await bot.restart(daily_tokens=1)
    await showing(await chat.click(chat.alice, "Why?", on=answer), neutralize_wording.OVER_BUDGET)
    assert not any(map(is_explaining, llm.requests))


@on_slack
async def test_an_explanation_is_in_the_download_and_is_erased(chat, bot):
    await flag(chat, bot)
    replies = await chat.click(
        chat.alice, privacy_wording.DOWNLOAD, on=await chat.command(chat.alice, "privacy")
    )
    await showing(replies, privacy_wording.DOWNLOAD_TITLE)
    [case] = json.loads(chat.files_given(chat.alice, replies)[FILENAME])["cases"]
    assert case["explanation"]["phrases"] == ["traitors", "destroy"]

    await bot.database.write(erase_member, chat.community, chat.id_of(chat.alice))
    await bot.idle()
    assert (await bot.cases())[0].explanation is None and LINE not in chat.cards()[0]
